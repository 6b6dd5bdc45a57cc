"""Full conformal prediction with `ridge`, whose refits are updates in closed form.

Ranks and decorrelation use no labels, but they change every kernel when a case joins. In a larger
study they are therefore fitted on a reference: a fifth of the patients, who are learned from but
not ranked among. The others and the new case stay exchangeable, and each kernel is factored once.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np

from plaquecp.conformal.kernels import Kernels
from plaquecp.conformal.preparation import Transform
from plaquecp.conformal.procedure import Procedure
from plaquecp.conformal.pvalues import NEW, Peers, tie_floor
from plaquecp.conformal.ridge import Ridge, class_codes, runs, stack, strangeness
from plaquecp.learners.residuals import Residuals, lanes
from plaquecp.spreading import one_thread, spread

_PARTS = 5
_PLENTY = 80
"""A class with fewer patients than this cannot spare any from its ranking."""
_LEAST_REFERENCE = 64
"""The mean of its patients and its plaques. Fewer give too coarse a picture of the features."""
_VALUES_AT_ONCE = 32_000
"""Residuals per regression. So many stay in the cache."""

Joiner = Callable[[np.ndarray], np.ndarray]
"""From the rows of new cases to the residuals of `Residuals.joined`."""


class Updated(Procedure):
    """Learns from every plaque, and scores each with its whole patient left out."""

    name = "full"
    measure: Ridge

    def __post_init__(self) -> None:
        cases = self.cases
        tickets = cases.tickets[cases.patient]
        self._order = np.lexsort((cases.place, tickets))
        """The regressions take the plaques in this order, patient by patient."""
        self._starts = runs(tickets[self._order])
        self._y = cases.y[self._order]
        self._codes = class_codes(self.preparation.n_classes)
        self._at_once = max(_VALUES_AT_ONCE // (len(self._y) * self._codes.size), 1)
        self._joiner: tuple[int, Joiner] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_joiner": None}  # It is large, and made again when needed.

    @property
    def ranked(self) -> np.ndarray:
        return self._splits[0][0]

    def assess(self, X: np.ndarray, depth: int) -> np.ndarray:
        depth = min(depth, int(self.cases.pictures.max()))
        if self._splits[0][1] is None:
            work = partial(self._in_own_bag, self.cases.features(self._order, depth))
            return np.hstack(spread(work, list(X), "Predicting"))
        self._join(depth)  # First, lest the blocks be taken for slow.
        blocks = np.split(X, range(self._at_once, len(X), self._at_once))
        return np.hstack(spread(partial(self._joined, depth), blocks, "Predicting"))

    def held_out(self) -> np.ndarray:
        """A patient of the reference is tested with another fifth as the reference."""
        pictures, waiting, tests = self.cases.pictures, self.calibration.copy(), []
        for split, (_, reference) in enumerate(self._splits):
            tested = waiting.copy() if reference is None else waiting & ~reference
            waiting &= ~tested
            tests += [(split, tested & (pictures == each)) for each in np.unique(pictures[tested])]
        answers, results = self._blank(len(pictures)), spread(self._test, tests, "Testing")
        for (_, tested), found in zip(tests, results, strict=True):
            answers[:, tested] = found
        return answers

    def _test(self, test: tuple[int, np.ndarray]) -> np.ndarray:
        """By the number of a split, the answers for some plaques with equally many pictures."""
        cases, order, (split, tested) = self.cases, self._order, test
        ranked, reference = self._splits[split]
        answers, peers = self._blank(len(order)), self._peers(ranked)
        kernels, _ = self._kernels(cases.features(order, cases.pictures[tested][0]), reference)
        for members, residuals in self._rejoined(kernels, self._y, self._starts, tested[order]):
            plaques = order[members]
            answers[:, plaques] = self._answers(residuals, peers, cases.patient[plaques])
        return answers[:, tested]

    @cached_property
    def _splits(self) -> list[tuple[np.ndarray, np.ndarray | None]]:
        """The ranked plaques and the reference: for prediction, and for testing its reference.

        A class loses a random fifth of its patients or none, so the rest are like new ones.
        """
        cases, everyone = self.cases, self._peers(self.calibration)
        scarce = everyone.members[:, everyone.patients < _PLENTY].any(axis=1)
        splits: list[tuple[np.ndarray, np.ndarray | None]] = []
        for part in (0, 1):
            # Rows outside the calibration may be unlike new ones, and so make a poor reference.
            drawn = self.calibration & (cases.tickets % _PARTS == part)[cases.patient]
            ranked = self.calibration & (scarce | ~drawn)
            reference = drawn & ~np.isin(cases.patient, cases.patient[ranked])
            size = (len(np.unique(cases.patient[reference])) + reference.sum()) / 2
            if not self.measure.steady or size < _LEAST_REFERENCE:
                return [(self.calibration, None)]
            splits.append((ranked, reference))
        return splits

    def _kernels(self, X: np.ndarray, reference: np.ndarray | None) -> tuple[Kernels, Transform]:
        """The kernels of these rows, and the preparation of further rows."""
        index = None if reference is None else np.flatnonzero(reference[self._order])
        fitted = X if index is None else X[index]
        bag, position, transform = self.preparation.bag(fitted, np.zeros(len(fitted), int))
        prepared = bag.X[position] if index is None else transform(X)
        return Kernels(self.measure.edition, prepared, bag.groups, index), transform

    def _joined(self, depth: int, X: np.ndarray) -> np.ndarray:
        return self._answers(self._join(depth)(X), self.peers, np.full(len(X), NEW))

    def _join(self, depth: int) -> Joiner:
        if self._joiner is None or self._joiner[0] != depth:
            self._joiner = depth, self._factored(depth)
        return self._joiner[1]

    @one_thread()
    def _factored(self, depth: int) -> Joiner:
        reference = self._splits[0][1]
        kernels, transform = self._kernels(self.cases.features(self._order, depth), reference)
        models, targets = list(kernels.regressions()), self._codes[self._y]
        fits = [(model.dual(targets), model.blocks(self._starts)) for model in models]
        residuals = Residuals(self._starts, targets, *lanes(fits))

        def join(X: np.ndarray) -> np.ndarray:
            grams = zip(models, kernels.borders(transform(X)), strict=True)
            weights, variances = lanes([model.border(*gram) for model, gram in grams])
            return residuals.joined(weights, variances, self._codes)

        return join

    def _in_own_bag(self, known: np.ndarray, row: np.ndarray) -> np.ndarray:
        """The answer for one new plaque, with everything fitted anew on the bag that it joins."""
        kernels, _ = self._kernels(np.vstack([known, row]), None)
        y, starts = np.append(self._y, 0), np.append(self._starts, len(known) + 1)
        ((_, residuals),) = self._rejoined(kernels, y, starts, np.arange(len(y)) == len(known))
        return self._answers(np.delete(residuals, -2, axis=2), self.peers, np.array([NEW]))

    def _rejoined(
        self, kernels: Kernels, y: np.ndarray, starts: np.ndarray, wanted: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The plaques of the patients with a `wanted` one, in batches, with their `rejoined`."""
        patient = np.arange(len(starts) - 1).repeat(np.diff(starts))
        members, targets = np.flatnonzero(np.isin(patient, patient[wanted])), self._codes[y]
        fits, rows = [], np.empty((len(members), kernels.count, len(y)))
        for number, model in enumerate(kernels.regressions()):
            fits.append((model.dual(targets), model.blocks(starts)))
            rows[:, number] = model.rows(members)
        residuals = Residuals(starts, targets, *lanes(fits))
        batches = np.searchsorted(members, starts[patient[members]]) // self._at_once
        for start, stop in pairwise(runs(batches)):
            batch = members[start:stop]
            patients = np.unique(patient[batch])
            yield batch, residuals.rejoined(patients, rows[start:stop], self._codes)

    def _answers(self, residuals: np.ndarray, peers: Peers, patients: np.ndarray) -> np.ndarray:
        """Stack the regressions of each trial, and rank its last case, which is of `patients`."""
        cases, labels, members, targets, regressions = residuals.shape
        flat = residuals.reshape(cases * labels, -1, regressions)
        others = self.cases.patient[self._order] != patients[:, None]
        sizes = np.array([others.sum(axis=1) + 1, self.cases.n_patients + (patients == NEW)])
        weights = stack(flat, *targets * sizes.repeat(labels, axis=1))
        stacked = (flat @ weights[:, :, None]).reshape(cases, labels, members, targets)
        known = strangeness(self._codes[self._y] - stacked[:, :, :-1])
        known = known[:, :, np.arange(members - 1), self._y]
        new = strangeness(self._codes - stacked[:, :, -1]).diagonal(axis1=1, axis2=2)
        as_strange = (known >= tie_floor(new)[:, :, None]) & others[:, None]
        weight = np.einsum("clm,rml->rcl", as_strange, peers.weights[:, self._order])
        return np.array([peers.p_values(weight, patients), new])
