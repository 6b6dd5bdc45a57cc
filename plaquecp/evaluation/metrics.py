"""How good held-out predictions are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from plaquecp.prediction import Prediction, best_rival
from plaquecp.stats.intervals import Estimate, auc, auc_difference, share

CONFIDENCES = (0.95, 0.85, 0.75)


@dataclass(frozen=True)
class Discrimination:
    """How well calls and scores tell the classes apart."""

    cases: int
    accuracy: Estimate
    sensitivity: Estimate | None
    """This and the next two are of the positive class against the rest; None without one."""
    specificity: Estimate | None
    auc: Estimate | None
    recall: dict[str, Estimate]
    """The share of each class that is called right."""
    class_auc: dict[str, Estimate]
    """Of each class against the rest."""


@dataclass(frozen=True)
class Sets:
    """How often prediction sets hold one label only, and how often they miss the true one."""

    certainty: Estimate
    error: Estimate


@dataclass(frozen=True)
class Level(Sets):
    """The prediction sets at one confidence, overall and by true class."""

    confidence: float
    by_class: dict[str, Sets]


@dataclass(frozen=True)
class Metrics(Discrimination):
    levels: tuple[Level, ...]


@dataclass(frozen=True, eq=False)
class Truth:
    """What predictions are held against."""

    classes: Sequence[str]
    positive: str | None
    labels: np.ndarray
    """Each case's place in `classes`."""
    patients: np.ndarray
    cross_validated: bool = True
    """Whether the predictions were learned from others of these cases, and not by a fixed model."""

    @property
    def prevalence(self) -> np.ndarray:
        """Each class's share of the cases."""
        return np.bincount(self.labels, minlength=len(self.classes)) / max(len(self.labels), 1)

    def discrimination(self, calls: np.ndarray, scores: np.ndarray) -> Discrimination:
        """`calls` are places in `classes`, and `scores` has a column for each class."""
        right, members = calls == self.labels, self.members()
        recall = {label: self._rate(right, mine) for label, mine in members.items()}
        areas = {
            label: auc(column, mine, self.patients, self.cross_validated)
            for (label, mine), column in zip(members.items(), scores.T, strict=True)
        }
        sensitivity = specificity = area = None
        if self.positive is not None:
            sensitivity, area = recall[self.positive], areas[self.positive]
            cleared = calls != self.classes.index(self.positive)
            specificity = self._rate(cleared, ~members[self.positive])
        accuracy = share(right, self.patients, self.cross_validated, 1 / len(self.classes))
        return Discrimination(len(calls), accuracy, sensitivity, specificity, area, recall, areas)

    def level(self, p: np.ndarray, confidence: float) -> Level:
        sets = self._prediction(p).sets(confidence)
        certain, missed = sets.sum(axis=1) == 1, ~sets[np.arange(len(p)), self.labels]
        by_class = {
            label: Sets(self._share(certain, mine), self._share(missed, mine))
            for label, mine in self.members().items()
        }
        overall = share(certain, self.patients), share(missed, self.patients)
        return Level(*overall, confidence, by_class)

    def metrics(self, p: np.ndarray) -> Metrics:
        found = self.discrimination(self._prediction(p).forced, leads(p))
        return Metrics(**vars(found), levels=tuple(self.level(p, c) for c in CONFIDENCES))

    def only(self, cases: np.ndarray) -> "Truth":
        return replace(self, labels=self.labels[cases], patients=self.patients[cases])

    def mean_auc(self, scores: np.ndarray) -> Estimate:
        """Over each class against the rest, from a column of scores for each."""
        return auc(*self._curves(scores), self.patients, self.cross_validated)

    def gain(self, scores: np.ndarray, rival: np.ndarray) -> Estimate:
        """The `mean_auc` of some scores less that of others."""
        curves = self._curves(scores)[0], *self._curves(rival)
        return auc_difference(*curves, self.patients, self.cross_validated)

    def _curves(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores and the members of each class that has an AUC. Two classes share one."""
        places = np.array([1]) if len(self.classes) == 2 else np.arange(len(self.classes))
        return scores.T[places], self.labels == places[:, None]

    def _prediction(self, p: np.ndarray) -> Prediction:
        return Prediction(np.arange(len(self.classes)), p)

    def members(self) -> dict[str, np.ndarray]:
        return {label: self.labels == place for place, label in enumerate(self.classes)}

    def _rate(self, hits: np.ndarray, among: np.ndarray) -> Estimate:
        return share(hits[among], self.patients[among], self.cross_validated)

    def _share(self, hits: np.ndarray, among: np.ndarray) -> Estimate:
        return share(hits[among], self.patients[among])


def leads(p: np.ndarray) -> np.ndarray:
    """Each class's p-value less the largest of the others: the score that ranks cases."""
    return p - best_rival(p)
