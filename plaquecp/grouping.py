"""From rows to the units that are exchangeable: pictures make plaques, plaques make patients."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from plaquecp.errors import InputError
from plaquecp.hashing import deal, mix, places, row_keys, steady_keys

_UNKNOWN = {"", "None", "nan", "<NA>"}
_COINCIDENCE = 0.05
"""Identical rows are copies if fewer matches than this are expected by chance."""


class Plaques:
    """Rows gathered into plaques, whose pictures can be averaged."""

    def __init__(self, X: np.ndarray, keys: np.ndarray, of_row: np.ndarray) -> None:
        self.X = X
        self.of_row = of_row
        # A picture counts once in its plaque.
        _, rows = np.unique(keys + mix(of_row.astype(np.uint64)), return_index=True)
        place, self.keys = deal(keys[rows], of_row[rows])
        self.pictures = np.bincount(of_row[rows])
        self._rows = rows[np.lexsort((place, of_row[rows]))]
        self._start = np.cumsum(self.pictures) - self.pictures

    def features(self, plaques: np.ndarray, depth: int) -> np.ndarray:
        """The mean of up to `depth` pictures of each plaque, missing values aside."""
        total = self.X[self._rows[self._start[plaques]]]
        if depth == 1:
            return total
        count = (~np.isnan(total)).astype(np.int32)
        np.nan_to_num(total, copy=False)
        for place in range(1, min(depth, int(self.pictures.max()))):
            more = self.pictures[plaques] > place
            picture = self.X[self._rows[self._start[plaques[more]] + place]]
            count[more] += ~np.isnan(picture)
            total[more] += np.nan_to_num(picture)
        with np.errstate(invalid="ignore"):
            return total / count


class Cases(Plaques):
    """Labeled plaques and their patients. If `steady`, no draw depends on rounding noise."""

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        groups: Iterable | None,
        sides: Iterable | None,
        steady: bool = False,
    ) -> None:
        keys = steady_keys(X) if steady else row_keys(X)
        patient, plaque = identify(len(X), groups, sides)
        plaque = _pairs(plaque, y)
        self.copy_of = _originals(X, keys)
        if (self.copy_of != np.arange(len(X))).any():
            patient = _join(patient, self.copy_of)
            plaque = _join(plaque, _pairs(self.copy_of, y))
        super().__init__(X, keys, plaque)

        self.y = np.empty(len(self.keys), np.intp)
        self.y[plaque] = y
        self.patient = np.empty_like(self.y)
        self.patient[plaque] = patient
        self.place, owners = deal(self.keys + self.y.astype(np.uint64), self.patient)
        self.n_patients = len(owners)
        self.patient_keys = owners
        self.tickets = mix(owners + places(owners, owners).astype(np.uint64))
        """A number per patient, as if drawn at random: also where two agree in everything."""


def identify(
    rows: int, groups: Iterable | None, sides: Iterable | None
) -> tuple[np.ndarray, np.ndarray]:
    """Number each row's patient and plaque. Where either is unknown, the row is one of its own."""
    patient = _numbered(groups, rows, "groups")
    return patient, _pairs(patient, _numbered(sides, rows, "plaques"))


def _numbered(names: Iterable | None, rows: int, what: str) -> np.ndarray:
    if names is None:
        return np.arange(rows)
    column = np.asarray(names, dtype=object)
    if column.shape != (rows,):
        raise InputError(f"`{what}` needs one entry for each of the {rows} rows.")
    seen: dict[str | int, int] = {}
    texts = enumerate(str(name).strip() for name in column)
    return np.array([seen.setdefault(i if t in _UNKNOWN else t, len(seen)) for i, t in texts])


def _pairs(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Number the distinct pairs."""
    return np.unique(a * (b.max() + 1) + b, return_inverse=True)[1]


def _join(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Number the sets of rows that are connected by sharing a value of `a` or of `b`."""
    rows = len(a)
    links = coo_array((np.ones(rows), (a, rows + b)), shape=(2 * rows, 2 * rows))
    return np.unique(connected_components(links, directed=False)[1][a], return_inverse=True)[1]


def _originals(X: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """For each row, the first row of which it is a copy, or else itself.

    Different plaques can agree honestly: in an empty spectrum, or in a few coarse scores. Merging
    those would make a common kind of case look rare, which breaks the guarantee just as counting
    copies does. So a match must be too detailed for chance, with 0, 1 and blanks as no evidence.
    """
    _, first, kind, count = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    repeated = count > 1
    if not repeated.any():
        return np.arange(len(X))
    matches = np.full(repeated.sum(), float(len(first)))
    for column in X.T:
        known, values = np.sort(column[first]), column[first[repeated]]
        sharing = np.searchsorted(known, values, "right") - np.searchsorted(known, values)
        telling = ~np.isnan(values) & (values != 0) & (values != 1)
        matches[telling] *= sharing[telling] / len(first)
    repeated[repeated] = matches < _COINCIDENCE
    return np.where(repeated[kind], first[kind], np.arange(len(X)))
