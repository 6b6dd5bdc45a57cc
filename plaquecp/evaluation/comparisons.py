"""The same method on other predictors, to show what the study's own add."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.evaluation.comparators import GSM, usual_comparators, varies
from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.forecast import Forecast, forecast
from plaquecp.evaluation.importance import SMALL, Importance, importance
from plaquecp.evaluation.learning import LearningCurve, learning_curve
from plaquecp.evaluation.metrics import Metrics, Truth, leads
from plaquecp.models.method import Method, Probabilities
from plaquecp.models.scorers import held_out_p
from plaquecp.spreading import Spreader, spread, spreader, spreading
from plaquecp.stats.intervals import UNDEFINED, Estimate, auc, auc_difference


@dataclass(frozen=True, eq=False)
class Variant:
    """One choice of predictors, judged on the same held-out patients as the whole."""

    name: str
    p: np.ndarray
    metrics: Metrics
    forecast: Forecast
    auc: Estimate
    """With more than two classes, the mean over each against the rest."""
    gain: Estimate
    """The AUC of all predictors less this one."""


@dataclass(frozen=True, eq=False)
class Comparisons:
    """What further fits show of a result."""

    result: Evaluation
    variants: tuple[Variant, ...]
    """All predictors first."""
    bare_gsm: tuple[Estimate, Estimate] | None = None
    """With two classes: the AUC of GSM with no model, in its better direction, and the gain."""
    learned_from: int | None = None
    """The most cases that a comparator learned from, where it took a short cut."""
    spreader: Spreader | None = field(default_factory=spreader.get, repr=False)

    @cached_property
    def importance(self) -> Importance:
        with spreading(self.spreader):
            return importance(self.result)

    @cached_property
    def learning_curve(self) -> LearningCurve | None:
        return learning_curve(self.result)


def compare_predictors(
    result: Evaluation, chosen: Mapping[str, Cohort] | None = None
) -> Comparisons:
    """Evaluate the `comparators` that a user has chosen, or else the usual ones."""
    truth, method, whole = result.truth, result.method, leads(result.p)
    weighted = result.forecast.prevalence_given
    prevalence = np.array(list(result.forecast.prevalence.values())) if weighted else None

    def variant(name: str, p: np.ndarray, found: Forecast) -> Variant:
        areas = truth.mean_auc(leads(p)), truth.gain(whole, leads(p))
        return Variant(name, p, truth.metrics(p), found, *areas)

    if not all(result.cohort.sizes):  # Cases from elsewhere may lack a class, and so an AUC.
        own = result.p, result.metrics, result.forecast
        return Comparisons(result, (Variant("All predictors", *own, UNDEFINED, UNDEFINED),))
    variants = [variant("All predictors", result.p, result.forecast)]
    large = len(result.p) > SMALL
    most = None if chosen or result.external or not large else SMALL * (1 + (len(result.p) > 2000))
    models = [fold.model for fold in result.external.folds] if result.external else []
    chosen = chosen or usual_comparators(result.cohort, models, features_alone=not large)
    if result.external:  # Each divides its own cases.
        results = list(map(result.external.predict, chosen.values()))
    else:
        results = spread(partial(_held_out, method, most), list(chosen.values()), "Comparing")
    for name, (p, probabilities) in zip(chosen, results, strict=True):
        variants.append(variant(name, p, forecast(truth, p, probabilities.value, prevalence)))
    bare = None
    if varies(result.cohort, GSM) and len(truth.classes) == 2:
        bare = _bare(result.cohort.measure(GSM), whole[:, 1], truth)
    return Comparisons(result, tuple(variants), bare, most if chosen else None)


def _held_out(method: Method, most: int | None, cohort: Cohort) -> tuple[np.ndarray, Probabilities]:
    training = method.training(cohort)
    p = held_out_p(method, training, most)
    return p, method.held_out_probabilities(training, p)


def _bare(values: np.ndarray, whole: np.ndarray, truth: Truth) -> tuple[Estimate, Estimate]:
    values = np.where(np.isnan(values), np.nanmedian(values), values)
    cases = truth.labels == 1, truth.patients
    values = max(values, -values, key=lambda signed: auc(signed, *cases).value)
    return auc(values, *cases), auc_difference(whole, values, *cases, truth.cross_validated)
