"""Full conformal prediction: the new case joins the bag under each label in turn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from plaquecp.conformal.measure import Bag, Measure, checked
from plaquecp.conformal.preparation import Preparation
from plaquecp.conformal.pvalues import share_as_strange
from plaquecp.grouping import Cases

_SCORES_AT_ONCE = 4_000_000
_BAG_EACH = 64
"""So many further plaques get a bag each among 150 patients; fewer as a bag's cost grows."""


@dataclass(frozen=True, eq=False)
class Full:
    cases: Cases
    preparation: Preparation
    measure: Measure
    pooled: bool

    @property
    def ranked(self) -> np.ndarray:
        """The plaques among which a new one is ranked."""
        return self.cases.chosen

    def p_values(self, X: np.ndarray, depth: int) -> np.ndarray:
        """The p-values of new plaques, each the mean of `depth` pictures."""
        known = self.cases.features(self.cases.chosen, depth)
        y = np.append(self.cases.y[self.cases.chosen], 0)
        labels = np.arange(self.preparation.n_classes)
        p = np.empty((len(X), len(labels)))
        for i, row in enumerate(X):
            bag, position, _ = self.preparation.bag(np.vstack([known, row]), y)
            p[i] = self._try(bag, np.full(len(labels), position[-1]), labels)
        return p

    def leave_one_out(self) -> np.ndarray:
        """Each plaque's p-values, its patient held out."""
        p = np.empty((len(self.cases.y), self.preparation.n_classes))
        for plaques, bag, members in self._bags():
            rows, labels = np.indices((len(plaques), bag.n_classes)).reshape(2, -1)
            p[plaques] = self._try(bag, members[rows], labels).reshape(len(plaques), -1)
        return p

    def plain_leave_one_out(self) -> np.ndarray:
        labels = np.empty_like(self.cases.y)
        for plaques, bag, members in self._bags():
            labels[plaques] = self.measure.plain(bag, members)
        return labels

    def _bags(self) -> Iterator[tuple[np.ndarray, Bag, np.ndarray]]:
        """Bags of one plaque per patient, with the plaques that each tests and their positions.

        Holding a member out and adding it back as the new case gives the same bag, so one bag
        serves all chosen plaques. A patient's further plaque takes the place of the chosen one.
        In a large study all second plaques do so at once, then all third: any one plaque may
        stand for a patient, and the cost stays that of a few bags.
        """
        cases = self.cases
        turn = cases.place
        if np.count_nonzero(turn) * max(len(cases.chosen) / 150, 1) ** 2 <= _BAG_EACH:
            turn = np.where(turn > 0, np.arange(len(turn)) + 1, 0)
        for now, depth in sorted(set(zip(turn.tolist(), cases.pictures.tolist(), strict=True))):
            standing = cases.chosen.copy()
            standing[cases.patient[turn == now]] = np.flatnonzero(turn == now)
            bag, position, _ = self.preparation.bag(
                cases.features(standing, depth), cases.y[standing]
            )
            plaques = np.flatnonzero((turn == now) & (cases.pictures == depth))
            yield plaques, bag, position[cases.patient[plaques]]

    def _try(self, bag: Bag, members: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The p-value of each of `members` under the matching one of `labels`."""
        p = np.empty(len(members))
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
                peers = (bag.y == labels[part, None]) | self.pooled
                p[part] = share_as_strange(table, members[part], peers)
        return p
