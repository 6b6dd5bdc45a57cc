"""How good held-out probabilities are, and all else that depends on the prevalence."""

from dataclasses import dataclass

import numpy as np

from plaquecp.evaluation.metrics import CONFIDENCES, Truth
from plaquecp.prediction import Prediction
from plaquecp.stats.calibration import Calibration, DecisionCurve, calibration, decision_curve
from plaquecp.stats.intervals import Estimate, weighted_share


@dataclass(frozen=True)
class PredictiveValues:
    """How often a call is right, for one class against the rest."""

    positive: Estimate
    negative: Estimate
    positive_if_certain: Estimate
    """Among the cases that are left with one label at the first of `CONFIDENCES`."""
    negative_if_certain: Estimate


@dataclass(frozen=True)
class Forecast:
    """Of two classes, only the positive one has a calibration, a curve and predictive values."""

    prevalence: dict[str, float]
    """Each class's share of the cases, as these results count them."""
    prevalence_given: bool
    """Whether the cases were weighted to a prevalence that the user gave."""
    calibration: dict[str, Calibration]
    decision_curve: dict[str, DecisionCurve]
    predictive_values: dict[str, PredictiveValues]


def forecast(
    truth: Truth, p: np.ndarray, probabilities: np.ndarray, prevalence: np.ndarray | None
) -> Forecast:
    """With a `prevalence`, the cases are weighted as if the classes had those shares."""
    own, weights = truth.prevalence, np.ones(len(p))
    given = prevalence is not None and bool(own.all())
    if prevalence is not None and given:
        weights, own = (prevalence / own)[truth.labels], prevalence
    found = Forecast(dict(zip(truth.classes, own.tolist(), strict=True)), given, {}, {}, {})
    prediction = Prediction(np.arange(len(truth.classes)), p)
    certain = prediction.sets(CONFIDENCES[0]).sum(axis=1) == 1

    def right(hits: np.ndarray, among: np.ndarray) -> Estimate:
        cases = hits[among], truth.patients[among], weights[among]
        return weighted_share(*cases, truth.cross_validated)

    for place, (label, ill) in enumerate(truth.members().items()):
        if len(truth.classes) > 2 or label == truth.positive:
            chances, called = probabilities[:, place], prediction.forced == place
            found.calibration[label] = calibration(chances, ill, truth.patients, weights)
            found.decision_curve[label] = decision_curve(chances, ill, weights)
            found.predictive_values[label] = PredictiveValues(
                *(right(ill, called), right(~ill, ~called)),
                *(right(ill, called & certain), right(~ill, ~called & certain)),
            )
    return found
