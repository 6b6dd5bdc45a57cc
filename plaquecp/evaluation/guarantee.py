"""Whether prediction sets missed the true label more often than chance can explain."""

from dataclasses import dataclass

import numpy as np

from plaquecp.evaluation.metrics import CONFIDENCES, Truth
from plaquecp.prediction import Prediction
from plaquecp.stats.intervals import Estimate, chance_of_share, share

FALSE_ALARM_RATE = 0.05
"""The chance of calling the guarantee broken, where each class's error is just as allowed."""


@dataclass(frozen=True)
class Misses:
    cases: int
    missed: int
    error: Estimate
    excessive: bool


@dataclass(frozen=True)
class Guarantee:
    confidence: float
    held: bool
    by_class: dict[str, Misses]
    """One entry, `all`, where the error is bounded overall."""


def guarantee(truth: Truth, p: np.ndarray, pooled: bool) -> Guarantee:
    """A one-sided binomial test for each class, at the first of `CONFIDENCES`."""
    confidence = CONFIDENCES[0]
    sets = Prediction(np.array(truth.classes), p).sets(confidence)
    missed = ~sets[np.arange(len(p)), truth.labels]
    members = {"all": truth.labels >= 0} if pooled else truth.members()
    by_class = {}
    for label, own in members.items():
        cases = missed[own], truth.patients[own]
        excessive = chance_of_share(*cases, 1 - confidence) < FALSE_ALARM_RATE / len(members)
        by_class[label] = Misses(int(own.sum()), int(missed[own].sum()), share(*cases), excessive)
    return Guarantee(confidence, not any(each.excessive for each in by_class.values()), by_class)
