"""The same method on fewer predictors, to show what the others add."""

from dataclasses import dataclass
from itertools import filterfalse

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.exams import averaged, firsts
from plaquecp.cohort.predictors import family_of
from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.metrics import Metrics, Truth, leads
from plaquecp.evaluation.paper import Watch
from plaquecp.stats.intervals import UNDEFINED, Estimate, auc, auc_difference

GSM = "clinical_gsm"
MOST_GROUPS = 12


@dataclass(frozen=True, eq=False)
class Variant:
    """One choice of predictors, judged on the same held-out patients as the whole."""

    name: str
    p: np.ndarray
    metrics: Metrics
    auc: Estimate
    """With more than two classes, the mean over each against the rest."""
    gain: Estimate
    """The AUC of all predictors less this one."""


@dataclass(frozen=True)
class Group:
    name: str
    columns: int
    alone: Variant
    without: Variant


@dataclass(frozen=True)
class Comparisons:
    variants: tuple[Variant, ...]
    """All predictors first; then the features, GSM and the covariates, each alone."""
    groups: tuple[Group, ...]
    """The strongest first. Empty where the predictors do not fall into a few groups."""
    bare_gsm: tuple[Estimate, Estimate] | None
    """With two classes: the AUC of GSM with no model, in its better direction, and the gain."""


def compare_predictors(
    result: Evaluation, watch: Watch = lambda items, total, what: items
) -> Comparisons:
    """Evaluate the baselines, and each group of predictors both alone and left out."""
    cohort, truth = result.cohort, result.truth
    features, covariates = cohort.predictors.features, bool(cohort.predictors.covariates)
    members = _members(truth)
    known = {(features, covariates): result.p}

    def scores(p: np.ndarray) -> np.ndarray:
        return leads(p).T[-len(members) :]

    def variant(name: str, columns: tuple[str, ...], with_covariates: bool) -> Variant:
        if (choice := (columns, with_covariates)) not in known:
            known[choice] = _p_values(result, columns, with_covariates)
        p = known[choice]
        area = auc(scores(p), members, truth.patients, truth.cross_validated)
        gain = auc_difference(
            scores(result.p), scores(p), members, truth.patients, truth.cross_validated
        )
        return Variant(name, p, truth.metrics(p), area, gain)

    if not all(cohort.sizes):  # Cases from elsewhere may lack a class, and so an AUC.
        whole = Variant("All predictors", result.p, result.metrics, UNDEFINED, UNDEFINED)
        return Comparisons((whole,), (), None)
    gsm = _gsm(cohort)
    if result.external and not all(f.model.has(GSM) for f in result.external.folds):
        gsm = None
    variants = [variant("All predictors", features, covariates)]
    if covariates:
        variants.append(variant("Features alone", features, False))
    if gsm is not None and features != (GSM,):
        variants.append(variant("GSM alone", (GSM,), False))
    if covariates:
        variants.append(variant("Covariates alone", (), True))

    groups, named = [], _groups(cohort)
    for name, own in watch(named.items(), len(named), "Comparing"):
        rest = tuple(filterfalse(set(own).__contains__, features))
        alone, without = variant(name, own, not own), variant(name, rest, covariates and bool(own))
        groups.append(Group(name, len(own) or len(cohort.predictors.covariates), alone, without))
    groups.sort(key=lambda group: -group.alone.auc.value)
    bare = None if gsm is None or len(members) > 1 else _bare(gsm, scores(result.p)[0], truth)
    return Comparisons(tuple(variants), tuple(groups), bare)


def _p_values(result: Evaluation, features: tuple[str, ...], covariates: bool) -> np.ndarray:
    if result.external:
        return result.external.p_values(result.cohort, features, covariates)
    training = result.method.training(result.cohort.using(features, covariates=covariates))
    return result.method.fit(training).leave_one_out()[firsts(training.exams)]


def _members(truth: Truth) -> np.ndarray:
    """A row for each class that has an AUC of its own. Two classes share one."""
    members = truth.labels == np.arange(len(truth.classes))[:, None]
    return members[1:] if len(members) == 2 else members


def _gsm(cohort: Cohort) -> np.ndarray | None:
    """Each labeled exam's GSM, if the table has it and it varies."""
    columns = dict(zip(cohort.predictors.features, cohort.values.T, strict=False))
    if (column := (columns | dict(cohort.clinical)).get(GSM)) is None:
        return None
    values = averaged(column[:, None], cohort.owners)[cohort.labeled, 0]
    return values if len(np.unique(values[~np.isnan(values)])) > 1 else None


def _bare(values: np.ndarray, whole: np.ndarray, truth: Truth) -> tuple[Estimate, Estimate]:
    values = np.where(np.isnan(values), np.nanmedian(values), values)
    cases = truth.labels == 1, truth.patients
    values = max(values, -values, key=lambda signed: auc(signed, *cases).value)
    return auc(values, *cases), auc_difference(whole, values, *cases, truth.cross_validated)


def _groups(cohort: Cohort) -> dict[str, tuple[str, ...]]:
    """The features of each group, by the first division that gives a few. Covariates have none."""
    features = cohort.predictors.features
    extra: dict[str, tuple[str, ...]] = {"covariates": ()} if cohort.predictors.covariates else {}
    ours = cohort.recipe is not None
    divisions = [cohort.predictors.groups] * ours + [family_of(features, ours), list(features)]
    for names in divisions:
        found: dict[str, list[str]] = {}
        for feature, name in zip(features, names, strict=False):
            found.setdefault(name, []).append(feature)
        if 1 < len(found) <= MOST_GROUPS:
            return {name: tuple(own) for name, own in found.items()} | extra
    return {"features": features} | extra if extra else {}
