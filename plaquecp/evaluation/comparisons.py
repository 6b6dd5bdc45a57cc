"""The same method on other predictors, to show what the study's own add."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.exams import averaged
from plaquecp.cohort.names import listed
from plaquecp.cohort.predictors import pick
from plaquecp.errors import InputError
from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.forecast import Forecast, forecast
from plaquecp.evaluation.importance import SMALL, Importance, importance
from plaquecp.evaluation.learning import LearningCurve, learning_curve
from plaquecp.evaluation.metrics import Metrics, Truth, leads
from plaquecp.models.method import Method, Probabilities
from plaquecp.models.scorers import held_out_p
from plaquecp.spreading import Spreader, spread, spreader, spreading
from plaquecp.stats.intervals import UNDEFINED, Estimate, auc, auc_difference

GSM = "clinical_gsm"
_AREAS = ("clinical_area_mm2", "shape_area_px")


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


def comparators(
    cohort: Cohort,
    wanted: Sequence[str],
    with_covariates: Callable[[list[str]], Cohort] | None = None,
) -> dict[str, Cohort]:
    """The cohort with each choice of predictors, such as `age+clinical_gsm`.

    `with_covariates` reads it again with further columns of its table or sheet. A fixed model
    has none.
    """
    terms = {text: [term.strip() for term in text.split("+") if term.strip()] for text in wanted}
    meanings = {term: _meaning(cohort, term) for own in terms.values() for term in own}
    if others := [term for term, meaning in meanings.items() if meaning is None]:
        if not with_covariates:
            raise InputError(f"--compare: the model holds no column {others[0]} to learn from.")
        try:
            wide = with_covariates(others)
        except InputError as error:
            raise InputError(f"--compare takes {listed(others)} as a covariate: {error}") from None
        if [exam.rows for exam in wide.exams] != [exam.rows for exam in cohort.exams]:
            raise InputError(f"--compare {others[0]} would change which rows are used.")
        added = wide.predictors.covariates[len(cohort.predictors.covariates) :]
        meanings |= {term: ([], [each.name]) for term, each in zip(others, added, strict=False)}
        cohort = wide
    found = {}
    for text, own in terms.items():
        features, covariates = (
            [name for term in own for name in (meanings[term] or ([], []))[kind]] for kind in (0, 1)
        )
        if not features + covariates:
            raise InputError(f"--compare {text} names nothing that this study predicts from.")
        found[" + ".join(own)] = cohort.using(features, covariates=covariates)
    return found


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
    chosen = chosen or _usual(result, large)
    if result.external:  # Each divides its own cases.
        results = list(map(result.external.predict, chosen.values()))
    else:
        results = spread(partial(_held_out, method, most), list(chosen.values()), "Comparing")
    for name, (p, probabilities) in zip(chosen, results, strict=True):
        variants.append(variant(name, p, forecast(truth, p, probabilities.value, prevalence)))
    gsm, bare = _values(result.cohort, GSM), None
    if gsm is not None and len(truth.classes) == 2:
        bare = _bare(gsm, whole[:, 1], truth)
    return Comparisons(result, tuple(variants), bare, most if chosen else None)


def _held_out(method: Method, most: int | None, cohort: Cohort) -> tuple[np.ndarray, Probabilities]:
    training = method.training(cohort)
    p = held_out_p(method, training, most)
    return p, method.held_out_probabilities(training, p)


def _meaning(cohort: Cohort, term: str) -> tuple[list[str], list[str]] | None:
    """The features and the covariates that a word stands for."""
    predictors, word = cohort.predictors, term.lower()
    covariates = [each.name for each in predictors.covariates]
    if own := [name for name in covariates if name.lower() == word]:
        return [], own
    with suppress(InputError):
        return pick(list(dict.fromkeys([*predictors.features, *cohort.clinical])), [term]), []
    short = {"gsm": [GSM], "area": _AREAS}.get(word, [])
    if known := [name for name in short if _values(cohort, name) is not None]:
        return known[:1], []
    return {"features": (list(predictors.features), []), "covariates": ([], covariates)}.get(word)


def _usual(result: Evaluation, large: bool) -> dict[str, Cohort]:
    """A gain over GSM alone flatters, so the last is all that a clinic already measures."""
    cohort, folds = result.cohort, result.external.folds if result.external else ()
    features, covariates = cohort.predictors.features, bool(cohort.predictors.covariates)
    known = [
        name
        for name in (GSM, *_AREAS)
        if _values(cohort, name) is not None and all(fold.model.has(name) for fold in folds)
    ]
    choices: dict[str, tuple[Sequence[str], bool]] = {}
    if covariates and features and not large:
        choices["Features alone"] = features, False
    if GSM in known:
        choices["GSM alone"] = [GSM], False
    if covariates:
        choices["Covariates alone"] = [], True
    if known[:1] == [GSM] and len(known) > 1:
        choices["Covariates, area and GSM" if covariates else "Area and GSM"] = (
            known[:2],
            covariates,
        )
    elif known and covariates:
        choices[f"Covariates and {'GSM' if GSM in known else 'area'}"] = known[:1], True
    return {
        name: cohort.using(columns, covariates=with_covariates)
        for name, (columns, with_covariates) in choices.items()
        if (set(columns), with_covariates) != (set(features), covariates)
    }


def _values(cohort: Cohort, name: str) -> np.ndarray | None:
    """A measure of each labeled exam, if the table has it and it varies."""
    columns = dict(zip(cohort.predictors.features, cohort.values.T, strict=False))
    if (column := (columns | dict(cohort.clinical)).get(name)) is None:
        return None
    values = averaged(column[:, None], cohort.owners)[cohort.labeled, 0]
    return values if len(np.unique(values[~np.isnan(values)])) > 1 else None


def _bare(values: np.ndarray, whole: np.ndarray, truth: Truth) -> tuple[Estimate, Estimate]:
    values = np.where(np.isnan(values), np.nanmedian(values), values)
    cases = truth.labels == 1, truth.patients
    values = max(values, -values, key=lambda signed: auc(signed, *cases).value)
    return auc(values, *cases), auc_difference(whole, values, *cases, truth.cross_validated)
