"""Ranking a case among a fold of the patients, by a measure that was learned from the others."""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain, combinations_with_replacement
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from plaquecp.conformal.measure import Scorer, checked, own
from plaquecp.conformal.procedure import Procedure
from plaquecp.conformal.pvalues import NEW, Peers, tie_floor
from plaquecp.hashing import places
from plaquecp.spreading import spread

_ROWS_AT_ONCE = 512


class _Folded(Procedure):
    fold: np.ndarray
    """Each plaque's fold. A patient lies in one."""

    def __post_init__(self) -> None:
        self._scorers: dict[int, Scorer] = {}
        self._known: dict[tuple[int, int], np.ndarray] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_scorers": {}}  # Closures; they are learned again when needed.

    def assess(self, X: np.ndarray, depth: int) -> np.ndarray:
        as_strange, scores = np.zeros((2, len(X), self.preparation.n_classes)), []
        for fold in np.unique(self.fold[self.ranked]).tolist() or [0]:
            if fold not in self._scorers:
                self._scorers[fold] = self._learn([fold])
            scorer = self._scorers[fold]
            ranked = np.flatnonzero(self.ranked & (self.fold == fold))
            if (fold, depth) not in self._known:
                known = scorer(self.cases.features(ranked, depth))
                self._known[fold, depth] = own(known, self.cases.y[ranked])
            scores.append(scorer(X))
            as_strange += _weigh(self.peers, ranked, self._known[fold, depth], scores[-1])
        return np.array([self.peers.p_values(as_strange, NEW), np.mean(scores, axis=0)])

    def _compare(
        self, peers: Peers, scorer: Scorer, tested: np.ndarray, ranked: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """How much of `ranked` is as strange as each of `tested`, its patient aside; its scores."""
        cases = self.cases
        as_strange = np.zeros((2, len(tested), self.preparation.n_classes))
        scores = np.zeros(as_strange.shape[1:])
        table = np.empty((len(cases.y), scores.shape[1]))
        for depth in np.unique(cases.pictures[tested]):
            alike = cases.pictures[tested] == depth
            needed = np.union1d(ranked, tested[alike])
            table[needed] = scorer(cases.features(needed, depth))
            known, new = table[ranked, cases.y[ranked]], table[tested[alike]]
            weight = _weigh(peers, ranked, known, new)
            case, mate = (self._owners[tested[alike]] @ self._owners[ranked].T).nonzero()
            counted = known[mate, None] >= tie_floor(new[case])
            for ranking, weights in zip(weight, peers.weights, strict=True):
                np.subtract.at(ranking, case, weights[ranked[mate]] * counted)
            as_strange[:, alike], scores[alike] = weight, new
        return as_strange, scores

    @cached_property
    def _owners(self) -> csr_array:
        """Plaques x patients."""
        patient = self.cases.patient
        return csr_array((np.ones(len(patient)), (np.arange(len(patient)), patient)))

    def _learn(self, without: Iterable[int]) -> Scorer:
        """The measure, learned from the patients outside some folds."""
        cases, n_classes = self.cases, self.preparation.n_classes
        tickets = cases.tickets[cases.patient]
        plaques = np.flatnonzero(~np.isin(self.fold, list(without)))
        if not len(plaques):
            return lambda X: np.zeros((len(X), n_classes))
        # Past the measure's capacity, patients and classes take turns: a rare one keeps its cases.
        plaques = plaques[np.lexsort((tickets[plaques], cases.place[plaques]))]
        turns = places(cases.y[plaques], np.arange(len(plaques)))
        plaques = plaques[np.lexsort((tickets[plaques], turns))[: self.measure.capacity]]
        bag, _, transform = self.preparation.bag(
            cases.features(plaques, int(cases.pictures.max())), cases.y[plaques], tickets[plaques]
        )
        score = self.measure.learn(bag)

        def scorer(X: np.ndarray) -> np.ndarray:
            if not len(X):
                return np.empty((0, n_classes))
            blocks = np.split(X, range(_ROWS_AT_ONCE, len(X), _ROWS_AT_ONCE))
            return checked(np.vstack([score(transform(block)) for block in blocks]), self.measure)

        return scorer


class Inductive(_Folded):
    """Learn on two thirds of the patients, and rank among the rest, which is fold 0.

    Held-out answers give each fold that part in turn.
    """

    name = "inductive"

    def __post_init__(self) -> None:
        super().__post_init__()
        cases = self.cases
        self.fold = (cases.tickets % 3).astype(int)[cases.patient]
        calibrating = np.unique(cases.patient[self.calibration])
        if 3 * len(calibrating) <= cases.n_patients:  # So few are all needed for ranking.
            self.fold = np.where(np.isin(cases.patient, calibrating), 0, 1)

    @property
    def ranked(self) -> np.ndarray:
        return self.calibration & (self.fold == 0)

    def held_out(self) -> np.ndarray:
        answers = self._blank(len(self.cases.y))
        folds = np.unique(self.fold[self.calibration]).tolist()
        for fold, found in zip(folds, spread(self._test, folds, "Testing"), strict=True):
            answers[:, self.calibration & (self.fold == fold)] = found
        return answers

    def _test(self, fold: int) -> np.ndarray:
        inside = self.calibration & (self.fold == fold)
        peers, plaques = self._peers(inside), np.flatnonzero(inside)
        as_strange, scores = self._compare(peers, self._learn([fold]), plaques, plaques)
        return np.array([peers.p_values(as_strange, self.cases.patient[plaques]), scores])


class Cross(_Folded):
    """Rank among every fold, each time by a measure learned from the others (Vovk, 2015).

    A measure may recognize a patient, so no plaque is scored by one that has seen its patient.
    """

    name = "cross"

    def __post_init__(self) -> None:
        super().__post_init__()
        cases = self.cases
        folds = 10 if len(cases.y) <= 1000 else 5  # Held-out answers cost a fit per pair of folds.
        self.fold = (np.argsort(np.argsort(cases.tickets)) % folds)[cases.patient]

    def held_out(self) -> np.ndarray:
        folds = np.unique(self.fold[self.ranked])
        as_strange = np.zeros((2, len(self.cases.y), self.preparation.n_classes))
        total = np.zeros(as_strange.shape[1:])
        pairs = list(combinations_with_replacement(folds, 2))
        for plaques, weight, scores in chain(*spread(self._test, pairs, "Testing")):
            as_strange[:, plaques] += weight
            total[plaques] += scores
        return np.array([self.peers.p_values(as_strange, self.cases.patient), total / len(folds)])

    def _test(self, pair: tuple[int, int]) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The plaques of each of two folds, and how they compare with the other's."""
        plaques = {fold: np.flatnonzero(self.ranked & (self.fold == fold)) for fold in pair}
        scorer = self._learn(pair)
        return [
            (plaques[tested], *self._compare(self.peers, scorer, plaques[tested], plaques[ranked]))
            for tested, ranked in {pair, pair[::-1]}
        ]


def _weigh(peers: Peers, ranked: np.ndarray, known: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The weight of the plaques `ranked`, which score `known`, as strange as each of `scores`."""
    order = np.argsort(known)
    weights = peers.weights[:, ranked[order[::-1]]]
    strangest = np.pad(weights.cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
    count = len(known) - np.searchsorted(known[order], tie_floor(scores))
    return strangest[:, count, np.arange(scores.shape[1])]
