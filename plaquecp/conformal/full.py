"""Full conformal prediction: the new case joins the bag under each label in turn."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from plaquecp.conformal.measure import Bag, checked
from plaquecp.conformal.procedure import Procedure
from plaquecp.conformal.pvalues import tie_floor
from plaquecp.spreading import spread

_SCORES_AT_ONCE = 4_000_000


class Full(Procedure):
    """For any measure, where each patient has one plaque."""

    name = "full"

    def assess(self, X: np.ndarray, depth: int) -> np.ndarray:
        known = self.cases.features(np.arange(len(self.cases.y)), depth)
        return np.hstack(spread(partial(self._in_own_bag, known), list(X), "Predicting"))

    def held_out(self) -> np.ndarray:
        answers = self._blank(len(self.cases.y))
        for plaques, bag, position in self._bags():
            ranked = self.ranked[np.argsort(position)]
            answers[:, plaques] = self._try(bag, position[plaques], ranked)
        return answers

    def plain_leave_one_out(self) -> np.ndarray:
        labels = np.zeros_like(self.cases.y)
        for plaques, bag, position in self._bags():
            labels[plaques] = self.measure.plain(bag, position[plaques])
        return labels

    def _in_own_bag(self, known: np.ndarray, row: np.ndarray) -> np.ndarray:
        y, ranked = np.append(self.cases.y, 0), np.append(self.ranked, True)
        bag, position, _ = self.preparation.bag(np.vstack([known, row]), y)
        return self._try(bag, position[-1:], ranked[np.argsort(position)])

    def _bags(self) -> Iterator[tuple[np.ndarray, Bag, np.ndarray]]:
        """Plaques with the same number of pictures, their bag, and every plaque's position in it.

        Holding a member out and adding it back as the new case gives the same bag.
        """
        cases = self.cases
        for depth in np.unique(cases.pictures[self.ranked]):
            X = cases.features(np.arange(len(cases.y)), depth)
            bag, position, _ = self.preparation.bag(X, cases.y)
            yield np.flatnonzero(self.ranked & (cases.pictures == depth)), bag, position

    def _try(self, bag: Bag, tested: np.ndarray, ranked: np.ndarray) -> np.ndarray:
        """The answers for the members `tested`, under every label, among the `ranked` members."""
        members, labels = tested.repeat(bag.n_classes), np.tile(range(bag.n_classes), len(tested))
        peers = ranked & ((bag.y == np.arange(bag.n_classes)[:, None]) | self.pooled)
        answers = np.empty((2, len(members)))
        step = max(_SCORES_AT_ONCE // len(bag.y), bag.n_classes)
        for block in np.split(np.arange(len(members)), range(step, len(members), step)):
            same = bag.y[members[block]] == labels[block]
            changed, unchanged = block[~same], block[same]
            # The trials that leave a label as it is are one and the same, and come last.
            trials = np.append(changed, unchanged[:1])
            scores = checked(
                self.measure.scores(bag, members[trials], labels[trials]), self.measure
            )
            last = np.broadcast_to(scores[-1], (len(unchanged), len(bag.y)))
            for part, table in ((changed, scores[: len(changed)]), (unchanged, last)):
                answers[:, part] = _rank(table, members[part], peers[labels[part]])
        return answers.reshape(2, len(tested), -1)


def _rank(scores: np.ndarray, cases: np.ndarray, peers: np.ndarray) -> np.ndarray:
    """For each row's case, the share of its `peers` and itself that score no lower; its score."""
    itself = np.arange(len(cases)), cases
    peers[itself] = True
    as_strange = (scores >= tie_floor(scores[itself])[:, None]) & peers
    return np.array([as_strange.sum(axis=1) / peers.sum(axis=1), scores[itself]])
