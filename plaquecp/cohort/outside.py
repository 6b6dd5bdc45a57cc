"""Labeled cases from elsewhere, read with the predictors and classes of a model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from plaquecp.cohort.circumstances import circumstances
from plaquecp.cohort.cohort import Cohort, Exclusion
from plaquecp.cohort.exams import Identities, pictures
from plaquecp.cohort.follow_up import Horizon
from plaquecp.cohort.gaps import filled_in_notes
from plaquecp.cohort.labeling import Labeling
from plaquecp.cohort.names import folded
from plaquecp.cohort.predictors import Predictors, pick
from plaquecp.cohort.reading import exclusions, table_facts
from plaquecp.cohort.recipe import Recipe
from plaquecp.cohort.request import Request
from plaquecp.cohort.table import Table
from plaquecp.errors import InputError
from plaquecp.phrases import listed


@dataclass(frozen=True, eq=False)
class Reading:
    """A table as a model reads it."""

    predictors: Predictors
    classes: tuple[str, ...]
    positive: str | None
    recipe: Recipe | None
    values: np.ndarray
    """The predictors of each row."""
    problems: Mapping[int, str]
    """Why some rows cannot be used."""
    seen: np.ndarray
    """Which rows were in training."""
    horizon: Horizon | None = None


def outside_cohort(table: Table, request: Request, read: Reading) -> Cohort:
    """Account for each row. A patient with any picture in training is left out whole."""
    path, who, notes = table.sheet.path, Identities(table), list[str]()
    dropped = set(map(folded, [*request.unlabeled, *sum(request.merge.values(), ())]))
    spellings = {label: () for label in read.classes if folded(label) not in dropped}
    features = tuple(table.spellings(read.predictors.features))
    if needed := [name for name in pick(table.names, request.ignore) if name in features]:
        raise InputError(f"The model predicts from {listed(needed)}, so --ignore cannot drop that.")
    request = replace(request, merge=spellings | dict(request.merge), features=features)
    labeling = Labeling(table, request, notes)
    setting = circumstances(table)
    excluded = {
        row: Exclusion(row, table.ids[row], "that the model cannot take", why)
        for row, why in read.problems.items()
    }
    usable = [row for row in range(len(table)) if row not in excluded]
    exams = who.exams(usable)
    known = {exam.patient for exam in exams if read.seen[list(exam.rows)].any()}
    for row in (row for exam in exams if exam.patient in known for row in exam.rows):
        reason = "used in training" if read.seen[row] else "of a patient used in training"
        excluded[row] = Exclusion(row, table.ids[row], reason)
    if len(excluded) < len(table):
        measured = read.values[:, : len(features)]  # Patients may agree in their covariates.
        excluded = exclusions(table, who, measured, labeling.labels, excluded)
    if len(excluded) == len(table):
        first = excluded[0]
        why = "The model was trained on these patients." if known else first.detail
        raise InputError(f"{path}: no row can be used. {first.id}: {why or first.reason}")

    rows = [row for row in range(len(table)) if row not in excluded]
    exams = labeling.exams(who, rows)
    exams = labeling.settle_for(exams, read.classes, read.positive, read.horizon)
    cohort = Cohort(
        exams=tuple(exams),
        values=read.values[pictures(exams)[0]],
        predictors=read.predictors,
        classes=read.classes,
        positive=read.positive,
        recipe=read.recipe,
        follow_up=labeling.follow_up,
        **table_facts(table, request, who, exams, excluded, setting),
    )
    return replace(cohort, notes=(*notes, *filled_in_notes(cohort)))
