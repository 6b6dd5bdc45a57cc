"""Inductive conformal prediction: learn on two thirds of the patients, rank among the rest."""

from collections.abc import Iterator

import numpy as np

from plaquecp.conformal.measure import Measure, Scorer, checked, own
from plaquecp.conformal.preparation import Preparation
from plaquecp.conformal.pvalues import tie_floor
from plaquecp.grouping import Cases
from plaquecp.hashing import mix, places

_FOLDS = 3
_ROWS_AT_ONCE = 512


class Inductive:
    """Prediction ranks among fold 0. Leave-one-out gives each fold that part in turn."""

    def __init__(
        self, cases: Cases, preparation: Preparation, measure: Measure, pooled: bool
    ) -> None:
        self.cases, self.preparation, self.measure, self.pooled = (
            cases,
            preparation,
            measure,
            pooled,
        )
        # Patients who agree in everything are spread over the folds like any others.
        keys = cases.patient_keys
        self._tickets = mix(keys + places(keys, keys).astype(np.uint64))
        self._fold = self._tickets % _FOLDS
        self.ranked = cases.chosen[self._fold == 0]
        """The plaques among which a new one is ranked."""
        self._scorer: Scorer | None = None
        self._calibration: dict[int, np.ndarray] = {}

    def __getstate__(self) -> dict:
        return self.__dict__ | {"_scorer": None}  # A closure; it is learned again when needed.

    def p_values(self, X: np.ndarray, depth: int) -> np.ndarray:
        """The p-values of new plaques, each the mean of `depth` pictures."""
        scorer = self._scorer = self._scorer or self._learn(0)
        y = self.cases.y[self.ranked]
        if depth not in self._calibration:
            self._calibration[depth] = own(scorer(self.cases.features(self.ranked, depth)), y)
        as_strange, peers = self._count(self._calibration[depth], y, scorer(X))
        return (as_strange + 1) / (peers + 1)

    def leave_one_out(self) -> np.ndarray:
        """Each plaque's p-values, its patient neither learned from nor ranked against."""
        cases, classes = self.cases, np.arange(self.preparation.n_classes)
        p = np.empty((len(cases.y), len(classes)))
        for fold, depth, plaques, scorer in self._tests():
            ranked = cases.chosen[self._fold == fold]
            standing = cases.chosen[cases.patient[plaques]]
            needed = np.unique(np.concatenate([ranked, standing, plaques]))
            scores = np.empty_like(p)
            scores[needed] = scorer(cases.features(needed, depth))
            y, tested = cases.y[ranked], scores[plaques]
            as_strange, peers = self._count(scores[ranked, y], y, tested)
            # Take the patient's own entry out of the counts.
            counted = (cases.y[standing, None] == classes) | self.pooled
            as_strange -= counted & (scores[standing, cases.y[standing], None] >= tie_floor(tested))
            p[plaques] = (as_strange + 1) / (peers - counted + 1)
        return p

    def plain_leave_one_out(self) -> np.ndarray:
        labels = np.empty_like(self.cases.y)
        for _, depth, plaques, scorer in self._tests():
            labels[plaques] = scorer(self.cases.features(plaques, depth)).argmin(axis=1)
        return labels

    def _tests(self) -> Iterator[tuple[int, int, np.ndarray, Scorer]]:
        """Plaques by fold and number of pictures, with a scorer that has not seen the fold."""
        cases = self.cases
        # Identical patients all get the answer of the first, so that their order does not matter.
        folds = (mix(cases.patient_keys) % _FOLDS)[cases.patient]
        for fold in np.unique(folds):
            scorer = self._learn(fold)
            for depth in np.unique(cases.pictures[folds == fold]):
                plaques = np.flatnonzero((folds == fold) & (cases.pictures == depth))
                yield fold, depth, plaques, scorer

    def _learn(self, fold: int) -> Scorer:
        cases, outside = self.cases, self._fold != fold
        plaques, tickets = cases.chosen[outside], self._tickets[outside]
        if not len(plaques):
            return lambda X: np.zeros((len(X), self.preparation.n_classes))
        # Past the measure's capacity the classes take turns, so that a rare one keeps its cases.
        order = np.lexsort((tickets, places(cases.y[plaques], tickets)))
        plaques = plaques[order[: self.measure.capacity]]
        bag, _, transform = self.preparation.bag(
            cases.features(plaques, int(cases.pictures.max())), cases.y[plaques]
        )
        score = self.measure.learn(bag)

        def scorer(X: np.ndarray) -> np.ndarray:
            blocks = np.split(X, range(_ROWS_AT_ONCE, len(X), _ROWS_AT_ONCE))
            return checked(np.vstack([score(transform(block)) for block in blocks]), self.measure)

        return scorer

    def _count(
        self, calibration: np.ndarray, y: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """How many peers are as strange as each of `scores`, and how many peers each class has."""
        peers = [np.sort(calibration[(y == c) | self.pooled]) for c in range(scores.shape[1])]
        sizes = np.array([len(ranking) for ranking in peers])
        milder = list(map(np.searchsorted, peers, tie_floor(scores).T))
        return sizes - np.transpose(milder), sizes
