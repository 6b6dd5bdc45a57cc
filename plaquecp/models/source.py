"""Whether new cases come from the source of a model's training cases.

All is worked out from the training rows, so it serves every saved model.
"""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from plaquecp.conformal.classifier import LARGEST
from plaquecp.hashing import mix, row_keys
from plaquecp.models.checks import ENOUGH_PATIENTS, TRAITS, Check, Difference
from plaquecp.models.training import Training
from plaquecp.stats.outliers import Spread, quantiles
from plaquecp.stats.shift import shifted

_FEWEST_NEW = 5
_FEWEST_KNOWN = 15
_MOST = 150
"""Patients of a batch, and of each class. More would cost time, and flag harmless differences."""
_RANGES = 4
"""A covariate is far out, whatever its distribution, this many ranges beyond the training cases."""
_MOSTLY = 0.8
_ROUNDING = 1e-3
"""Of a column's standard deviation."""


class Source:
    """A model's training cases, as far as they show where they came from."""

    def __init__(self, training: Training) -> None:
        predictors = training.predictors
        groups, names = np.array(predictors.groups), np.array(predictors.columns)
        numeric = np.isin(names, [c.name for c in predictors.covariates if not c.levels])
        features = groups != "covariates"
        # Pattern spectra are hundreds of sparse columns, which would drown the others.
        if (others := features & (groups != "spectra")).any():
            features = others
        self._columns = np.flatnonzero(features | numeric)
        self._names, self._covariate = names[self._columns].tolist(), numeric[self._columns]
        values = training.values[:, self._columns].clip(-LARGEST, LARGEST)
        self._least, self._greatest = np.fmin.reduce(values), np.fmax.reduce(values)
        chosen = _one_each(values, training.patients)
        labels = training.labels[chosen]
        chosen = np.concatenate([chosen[labels == label][:_MOST] for label in np.unique(labels)])
        self._known, self._labels = values[chosen], training.labels[chosen]

    def checks(
        self, values: np.ndarray, patients: np.ndarray, sites: np.ndarray, batch: np.ndarray
    ) -> list[Check]:
        """One for each row. The rows in `batch` are also judged together.

        A batch that differs is judged again site by site, and a site that passes is cleared.
        """
        values = values[:, self._columns].clip(-LARGEST, LARGEST)
        found = self._far(values)
        near = batch & ~np.isin(np.arange(len(values)), list(found))
        # A few wild cases must not condemn the rest, but most of a batch speaks for it.
        outnumbered = len(set(patients[near])) < ENOUGH_PATIENTS and 2 * near.sum() < batch.sum()
        judged = batch if outnumbered else near
        whole = self._together(values[judged], patients[judged])
        by_site = dict.fromkeys(sites.tolist(), whole)
        if whole.voids_promise and len(by_site) > 1:
            for site in by_site:
                own = judged & (sites == site)
                check = self._together(values[own], patients[own])
                by_site[site] = whole if check.kind == "unchecked" else check
        checks = []
        for row, site in enumerate(sites.tolist()):
            check = by_site[site] if batch[row] else Check("skipped")
            # Where even the nearer cases differ, their source explains the far ones too.
            explained = check.voids_promise and not outnumbered
            checks.append(check if explained else found.get(row, check))
        return checks

    def _far(self, values: np.ndarray) -> dict[int, Check]:
        """The rows that lie far outside the training cases."""
        beyond = self._beyond(values)
        alone = self._covariate & (beyond > _RANGES)
        deviations, together = np.zeros(values.shape), np.zeros(len(values), bool)
        for columns, spread in self._spreads:
            deviations[:, columns] = own = spread.deviations(values[:, columns])
            alone[:, columns] |= spread.far_alone(own) & (beyond[:, columns] > 0)
            together |= spread.far_together(own) & (beyond[:, columns] > 0).any(axis=1)
        notable = np.where(alone.any(axis=1), 3, 2)
        deviations[alone & self._covariate] = np.inf
        return {
            row: Check("far outside", self._differences(values[row], deviations[row], notable[row]))
            for row in np.flatnonzero(alone.any(axis=1) | together).tolist()
        }

    def _beyond(self, values: np.ndarray) -> np.ndarray:
        """How far values lie beyond the training range, in lengths of it; else 0."""
        gaps = np.fmax(np.fmax(values - self._greatest, self._least - values), 0)
        span = self._greatest - self._least
        return np.divide(gaps, span, out=np.zeros(gaps.shape), where=span > 0)

    def _together(self, values: np.ndarray, patients: np.ndarray) -> Check:
        if len(self._known) < _FEWEST_KNOWN:
            return Check("unchecked", few_in_training=True)
        if len(set(patients)) < _FEWEST_NEW:
            return Check("unchecked")
        new = values[_one_each(values, patients)[:_MOST]]
        # A column that is often filled in would look like another source.
        filled = np.isfinite(new).mean(axis=0) >= _MOSTLY
        filled &= np.isfinite(self._known).mean(axis=0) >= _MOSTLY
        if not filled.any():
            return Check("unchecked", few_in_training=True)
        known, new = (np.where(np.isnan(v), self._median, v) for v in (self._known, new))
        if not shifted(known[:, filled], self._labels, new[:, filled]):
            return Check("passed" if len(new) >= ENOUGH_PATIENTS else "unchecked")
        middle, deviations = np.median(new, axis=0), np.zeros(len(filled))
        for columns, spread in self._spreads:
            deviations[columns] = spread.deviations(middle[columns])
        return Check("other source", self._differences(middle, deviations, 0.6))

    def _differences(
        self, values: np.ndarray, deviations: np.ndarray, notable: float
    ) -> tuple[Difference, ...]:
        """The largest, in plain traits where some are `notable` standard deviations off."""
        sizes, traits = abs(deviations), {}
        for trait, columns in TRAITS.items():
            if shown := next((name for name in columns if name in self._names), None):
                traits[self._names.index(shown)] = trait
        order = np.argsort(-sizes, kind="stable").tolist()
        # A covariate that is a little off by chance must not hide features that are far off.
        telling = self._covariate & (sizes >= sizes.max() / 2)
        plain = [c for c in order if sizes[c] >= notable and (c in traits or telling[c])]
        if (beyond := self._beyond(values) * (sizes >= notable)).any():
            sizes = beyond
        largest = [c for c in np.argsort(-sizes)[:2].tolist() if sizes[c] > sizes.max() / 2]
        value, usual, least, greatest = np.array(
            [values, self._median, self._least, self._greatest]
        ).tolist()
        return tuple(
            Difference(self._names[c], value[c], usual[c], least[c], greatest[c], traits.get(c, ""))
            for c in plain[:3] or largest
        )

    @cached_property
    def _median(self) -> np.ndarray:
        return quantiles(self._known, [0.5])[0]

    @cached_property
    def _spreads(self) -> list[tuple[np.ndarray, Spread]]:
        """Of the features, and of the covariates. A handful of patients shows no spread."""
        if len(self._known) < _FEWEST_KNOWN:
            return []
        blocks = ~self._covariate, self._covariate
        return [(columns, Spread(self._known[:, columns])) for columns in blocks if columns.any()]


def among(rows: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Which rows equal a known one, in too many digits for chance. They may have been rounded."""
    found = np.isin(row_keys(rows), row_keys(known))
    for row in np.flatnonzero(found):
        values = rows[row][abs(rows[row]) < LARGEST]
        long = np.count_nonzero(values != values.round(6))
        found[row] = np.count_nonzero(values % 1) >= 5 or long >= 2
    if len(known) < _FEWEST_KNOWN:
        return found
    low, high = quantiles(known[:200], [0.16, 0.84])
    fractions = ((known[:200] % 1 > 0).mean(axis=0) > 0.9) & ~np.isnan(known).any(axis=0)
    if len(columns := np.flatnonzero(fractions & (high > low))) >= 5:
        columns = columns[:: max(1, len(columns) // 12)]
        steps = _ROUNDING * (high - low)[columns] / 2
        ours, theirs = (
            np.nan_to_num(v[:, columns].clip(-LARGEST, LARGEST) / steps, nan=LARGEST)
            for v in (known, rows)
        )
        found |= KDTree(ours).query(theirs, p=np.inf, distance_upper_bound=1)[0] < 1
    return found


def _one_each(values: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """A row of each patient, since their other scans are no new evidence. In no telling order."""
    keys = row_keys(np.ascontiguousarray(values))
    order = np.argsort(keys)
    chosen = order[np.unique(patients[order], return_index=True)[1]]
    return chosen[np.argsort(mix(keys[chosen]))]
