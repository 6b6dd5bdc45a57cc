"""The other predictors that a study's own are held against."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.predictors import pick
from plaquecp.errors import InputError
from plaquecp.models.model import TrainedModel
from plaquecp.phrases import listed

FEATURES_ALONE = "Features alone"
GSM = "clinical_gsm"
_AREAS = ("clinical_area_mm2", "shape_area_px")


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


def usual_comparators(
    cohort: Cohort, models: Sequence[TrainedModel], features_alone: bool = True
) -> dict[str, Cohort]:
    """Those that all the fixed `models` can learn too.

    A gain over GSM alone flatters, so the last is all that a clinic already measures.
    """
    features, covariates = cohort.predictors.features, bool(cohort.predictors.covariates)
    known = [
        name for name in (GSM, *_AREAS) if varies(cohort, name) and all(m.has(name) for m in models)
    ]
    choices: dict[str, tuple[Sequence[str], bool]] = {}
    if covariates and features and features_alone:
        choices[FEATURES_ALONE] = features, False
    if GSM in known:
        choices["GSM alone"] = [GSM], False
    if covariates:
        choices["Covariates alone"] = [], True
    if known[:1] == [GSM] and len(known) > 1:
        name = "Covariates, area and GSM" if covariates else "Area and GSM"
        choices[name] = known[:2], covariates
    elif known and covariates:
        choices[f"Covariates and {'GSM' if GSM in known else 'area'}"] = known[:1], True
    return {
        name: cohort.using(columns, covariates=with_covariates)
        for name, (columns, with_covariates) in choices.items()
        if (set(columns), with_covariates) != (set(features), covariates)
    }


def varies(cohort: Cohort, name: str) -> bool:
    values = cohort.measure(name)
    return len(np.unique(values[~np.isnan(values)])) > 1


def _meaning(cohort: Cohort, term: str) -> tuple[list[str], list[str]] | None:
    """The features and the covariates that a word stands for."""
    predictors, word = cohort.predictors, term.lower()
    covariates = [each.name for each in predictors.covariates]
    if own := [name for name in covariates if name.lower() == word]:
        return [], own
    with suppress(InputError):
        return pick(list(dict.fromkeys([*predictors.features, *cohort.clinical])), [term]), []
    short = {"gsm": [GSM], "area": _AREAS}.get(word, [])
    if known := [name for name in short if varies(cohort, name)]:
        return known[:1], []
    return {"features": (list(predictors.features), []), "covariates": ([], covariates)}.get(word)
