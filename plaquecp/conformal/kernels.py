"""The kernels of the default measure: several views of each group of features."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from plaquecp.conformal.preparation import Transform
from plaquecp.conformal.ranks import normal_scores
from plaquecp.learners.kernel_ridge import KernelRidge

_NOISE_FLOOR = 0.01
"""Decorrelating shrinks the directions that hold more than this share of a group's variance."""


class Family(NamedTuple):
    """Kernels of one form, on one view of the normal scores."""

    spans: tuple[int, ...]
    """Besides one kernel for all groups, there is one for every choice of so many."""
    penalties: tuple[float, ...]
    """Ratios of noise to signal. Each kernel is fitted with each."""
    width: float | None = None
    """The kernel is exp(-d² / width), or linear if None."""
    bent: bool = False
    """Split each feature into a low and a high soft step, so that its ends can act apart."""
    decorrelated: bool = False
    """Even out the principal axes, so that what many columns repeat does not count many times."""
    joint: bool = False
    """Take distances across the groups, which lets them interact. Otherwise their kernels add."""


EDITIONS = {
    1: (
        Family((1,), (0.1, 1), width=4),
        Family((2,), (0.1, 1)),
        Family((), (0.1, 1), width=2, joint=True),
    ),
    2: (
        Family((1, 2), (0.5,), width=4, decorrelated=True),
        Family((1, 2), (1,), bent=True),
        Family((1,), (0.1,), width=4, bent=True, decorrelated=True),
        Family((), (1,), width=1, joint=True),
        Family((), (1, 10)),  # All that a few noisy columns can support.
    ),
    3: (
        Family((1,), (0.5,), width=4, decorrelated=True),
        Family((1, 2), (1,), bent=True),
        Family((1,), (0.1,), width=4, bent=True, decorrelated=True),
        Family((), (1,), width=1, joint=True),
        Family((), (1, 10)),
    ),
}
"""A saved model names its edition and is refitted on loading, so never edit one: add the next."""
STEADY_FROM = 3
"""From this edition on, values that differ only by rounding noise share a rank."""


class Kernels:
    """An edition's kernels on the rows `X`, whose columns are numbered by their `groups`.

    Ranks, axes and scales come from the rows `reference`, or else from all.
    """

    def __init__(
        self, edition: int, X: np.ndarray, groups: np.ndarray, reference: np.ndarray | None = None
    ) -> None:
        self._steady, self._smooth = edition >= STEADY_FROM, reference is not None
        self._sorted = np.sort((X if reference is None else X[reference]).T)
        self._columns = [np.flatnonzero(groups == group) for group in np.unique(groups)]
        scores = self._scores(X)
        bases = {bent: [_Base(Z, bent, reference) for Z in scores] for bent in (False, True)}
        self._families = [_Fitted(each, bases[each.bent], reference) for each in EDITIONS[edition]]
        self.count = sum(len(family.terms) for family in self._families)
        """The number of regressions."""

    def regressions(self) -> Iterator[KernelRidge]:
        """One for each kernel and penalty."""
        for family in self._families:
            yield from family.regressions()

    def borders(self, X: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each regression, the kernel of the known rows with new ones, and theirs with self."""
        scores = self._scores(X)
        for family in self._families:
            yield from family.borders(scores)

    def predictor(self, duals: Iterable[np.ndarray]) -> Transform:
        """The sum of the regressions with these dual weights, less intercepts."""
        remaining = iter(duals)
        predictors = [family.predictor(remaining) for family in self._families]

        def predict(X: np.ndarray) -> np.ndarray:
            scores = self._scores(X)
            return reduce(np.add, (each(scores) for each in predictors))

        return predict

    def _scores(self, X: np.ndarray) -> list[np.ndarray]:
        Z = normal_scores(X, self._sorted, self._steady, self._smooth)
        return [Z[:, columns] for columns in self._columns]


class _Base:
    """A group's normal scores, bent or not, centered in the reference. Families share it."""

    def __init__(self, Z: np.ndarray, bent: bool, reference: np.ndarray | None) -> None:
        bend: Transform = _steps if bent else np.asarray
        rows = bend(Z)
        center = (rows if reference is None else rows[reference]).mean(axis=0)
        self.centered: Transform = lambda new: bend(new) - center
        self.rows = rows - center
        self.fitted = self.rows if reference is None else self.rows[reference]


class _Fitted:
    """A family's kernels. Every group has the same total variance."""

    def __init__(
        self, family: Family, groups: Sequence[_Base], reference: np.ndarray | None
    ) -> None:
        self._family, self._reference = family, reference
        self._views, members = zip(*(_view(family, base) for base in groups), strict=True)
        self._members = self._parts(members)
        self._squares = list(map(_squares, self._members))
        count = len(self._members)
        # A study with a reference is large: there each kernel is dear, and pairs add little.
        limit = count if reference is None else min(count, 2)
        spans = [span for span in family.spans if span < limit] + [count]
        sums = [parts for span in spans for parts in combinations(range(count), span)]
        self.terms = [(parts, penalty) for parts in sums for penalty in family.penalties]

    def regressions(self) -> Iterator[KernelRidge]:
        grams = [self._gram(part, rows) for part, rows in enumerate(self._members)]
        index = self._reference
        seen = grams if index is None else [gram[np.ix_(index, index)] for gram in grams]
        variances = np.array([gram.diagonal().mean() - gram.mean() for gram in seen])
        for parts, penalty in self.terms:
            variance = variances[list(parts)].sum()
            yield KernelRidge(_sum(grams, parts), penalty * (variance if variance > 1e-9 else 1))

    def borders(self, groups: Sequence[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        new = self._coordinates(groups)
        grams = [self._gram(part, rows).T for part, rows in enumerate(new)]
        own = [np.ones(len(rows)) if self._family.width else _squares(rows) for rows in new]
        return ((_sum(grams, parts), _sum(own, parts)) for parts, _ in self.terms)

    def predictor(
        self, duals: Iterator[np.ndarray]
    ) -> Callable[[Sequence[np.ndarray]], np.ndarray]:
        terms = [(parts, next(duals)) for parts, _ in self.terms]
        # Kernels add, so each part is computed once, and only if some regression has weight on it.
        totals = np.zeros((len(self._members), *terms[0][1].shape))
        for parts, dual in terms:
            totals[list(parts)] += dual

        def predict(groups: Sequence[np.ndarray]) -> np.ndarray:
            predictions = np.zeros((len(groups[0]), totals.shape[-1]))
            for part, rows in enumerate(self._coordinates(groups)):
                if self._family.width is None:
                    predictions += rows @ (self._members[part].T @ totals[part])
                elif totals[part].any():
                    predictions += self._gram(part, rows) @ totals[part]
            return predictions

        return predict

    def _coordinates(self, groups: Sequence[np.ndarray]) -> Sequence[np.ndarray]:
        return self._parts([view(Z) for view, Z in zip(self._views, groups, strict=True)])

    def _parts(self, groups: Sequence[np.ndarray]) -> Sequence[np.ndarray]:
        return [np.hstack(groups) / np.sqrt(len(groups))] if self._family.joint else groups

    def _gram(self, part: int, rows: np.ndarray) -> np.ndarray:
        gram, width = rows @ self._members[part].T, self._family.width
        if width is None:
            return gram
        gram *= 2 / width
        gram -= _squares(rows)[:, None] / width
        gram -= self._squares[part] / width
        return np.exp(gram, out=gram)


def _sum(terms: Sequence[np.ndarray], parts: Iterable[int]) -> np.ndarray:
    return reduce(np.add, (terms[part] for part in parts))


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def _view(family: Family, base: _Base) -> tuple[Transform, np.ndarray]:
    """A map to coordinates with mean 0 and total variance 1 in the reference; the base's own."""
    turn: Transform = np.asarray
    centered, fitted, scale = base.centered, base.fitted, 1.0
    whole = fitted is base.rows
    if _total(fitted) > 1e-12:
        if family.decorrelated:
            turn, fitted = _decorrelation(fitted) if whole else _shrinkage(fitted)
        scale = np.sqrt(_total(fitted) / len(fitted))
    return lambda rows: turn(centered(rows)) / scale, (fitted if whole else turn(base.rows)) / scale


def _total(X: np.ndarray) -> float:
    """The sum of squares. `np.vdot` would copy an array that is stored by columns."""
    flat = X.ravel("K")
    return float(flat @ flat)


def _shrinkage(X: np.ndarray) -> tuple[Transform, np.ndarray]:
    """As `_decorrelation`, but keeps the directions that a few rows `X` do not span."""
    if X.shape[1] <= len(X):
        return _decorrelation(X)
    variances, vectors = np.linalg.eigh(X @ X.T)
    floor = _NOISE_FLOOR * variances.sum()
    axes, roots = vectors.T @ X, np.sqrt(variances + floor)
    cuts = 1 / (roots * (roots + np.sqrt(floor)))  # Each axis keeps sqrt(floor) / root of itself.

    def turn(rows: np.ndarray) -> np.ndarray:
        return rows - (rows @ axes.T * cuts) @ axes

    return turn, turn(X)


def _decorrelation(X: np.ndarray) -> tuple[Transform, np.ndarray]:
    """Coordinates with the Mahalanobis distances of centered `X`, a floor added to its variances.

    Cholesky factors give them several times quicker than principal axes do.
    """
    total, wide = _total(X), X.shape[1] > len(X)
    # More columns than members: work in the space that the members span.
    spanned = _factor(X @ X.T, 1e-10 * total) if wide else X
    factor = _factor(spanned.T @ spanned, _NOISE_FLOOR * total)

    def turn(rows: np.ndarray) -> np.ndarray:
        return _divided(_divided(rows @ X.T, spanned) if wide else rows, factor)

    return turn, _divided(spanned, factor)


def _factor(products: np.ndarray, floor: float) -> np.ndarray:
    products.flat[:: len(products) + 1] += floor
    return cholesky(products.T, lower=True, overwrite_a=True, check_finite=False)


def _divided(rows: np.ndarray, factor: np.ndarray) -> np.ndarray:
    return solve_triangular(factor, rows.T, lower=True, check_finite=False).T


def _steps(Z: np.ndarray) -> np.ndarray:
    """Soft steps near the two quartiles."""
    steps = np.hstack([Z + 0.7, Z - 0.7])
    steps *= 1.5
    return np.tanh(steps, out=steps)
