"""Whether prediction sets missed the true label more often than chance can explain."""

from dataclasses import dataclass

import numpy as np

from plaquecp.evaluation.metrics import CONFIDENCES, Truth
from plaquecp.prediction import Prediction
from plaquecp.stats.intervals import Estimate, chance_of_share, share

FALSE_ALARM_RATE = 0.05
"""The chance of calling the guarantee broken, where each class's error is just as allowed."""
_SUSPICIOUS = 0.1
"""Misses that chance gives less often than this leave the guarantee in doubt."""


@dataclass(frozen=True)
class Misses:
    cases: int
    missed: int
    error: Estimate
    chance: float
    """Of so many misses or more, at the allowed rate."""


@dataclass(frozen=True)
class Guarantee:
    confidence: float
    held: bool
    """False where chance does not explain the misses."""
    in_doubt: bool
    """Where it barely does."""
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
        chance = chance_of_share(*cases, 1 - confidence)
        by_class[label] = Misses(int(own.sum()), int(missed[own].sum()), share(*cases), chance)
    least = min(each.chance for each in by_class.values()) * len(by_class)
    held = least >= FALSE_ALARM_RATE
    return Guarantee(confidence, held, held and least < _SUSPICIOUS * len(by_class), by_class)
