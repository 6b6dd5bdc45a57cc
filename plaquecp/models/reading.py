"""New cases, read with a model's own columns, recipe and classes."""

from collections import ChainMap
from dataclasses import replace

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.exams import Identities
from plaquecp.cohort.outside import Reading, outside_cohort
from plaquecp.cohort.predictors import Covariate, drop_infinities
from plaquecp.cohort.recipe import recipes
from plaquecp.cohort.request import Request
from plaquecp.cohort.table import Readable, Table, read_columns
from plaquecp.errors import InputError
from plaquecp.models.model import TrainedModel
from plaquecp.models.source import among
from plaquecp.phrases import listed


def new_table(
    model: TrainedModel,
    features: Readable,
    sheet: "Readable | None" = None,
    name: str = "the table",
) -> Table:
    """New cases, and maybe a sheet of their covariates, with columns named as in training."""
    extra = None if sheet is None else read_columns(sheet, model.columns, "the sheet")
    table = Table(read_columns(features, model.columns, name), extra, model.columns)
    return table.without_absent_roles()


def new_cohort(
    model: TrainedModel, table: Table, request: Request, with_seen: bool = False
) -> Cohort:
    """The labeled cases, as they are read for answers, less those of its own patients."""
    table = Table(table.sheet, table.extra, {**table.named, **request.columns})
    values, problems = read_rows(model, table, Identities(table))
    seen = np.zeros(len(values), bool)
    if len(problems) < len(table) and not with_seen:
        seen = among(values, model.training.with_borrowed().values)
        # A few predictors, such as covariates alone, do not tell cases apart.
        if measures := [name for name in model.clinical if table.sheet.find(name) == name]:
            known = np.column_stack([model.clinical[name] for name in measures])
            seen |= among(table.matrix(measures)[0], known)
    fixed = model.training.predictors, model.classes, model.training.positive, model.recipe
    request = replace(request, horizon=model.horizon.time if model.horizon else None)
    read = Reading(*fixed, values, problems, seen, model.horizon)
    cohort, notes = outside_cohort(table, request, read), []
    if "label" in model.columns and "label" not in table.named:
        notes.append(
            f"The model learned the column {model.columns['label']}, which these cases lack. "
            "Check that their labels mean the same."
        )
    if model.sites is not None and not with_seen and model.serving(cohort.sites)[-1][0] is model:
        notes.append(
            f"Cases that are not of {listed(model.site_models)} are ranked among all the "
            "model's sites together. `plaquecp predict` makes no promise for them."
        )
    return replace(cohort, notes=(*cohort.notes, *notes))


def read_rows(
    model: TrainedModel, table: Table, who: Identities
) -> tuple[np.ndarray, dict[int, str]]:
    """Each row's predictors, and why some rows cannot be used."""
    problems = {row: error for row, error in enumerate(table.errors) if error}
    if len(problems) == len(table):
        return np.empty((len(table), 0)), problems
    predictors, path = model.training.predictors, table.sheet.path
    names = table.spellings(predictors.features)
    if missing := [want for want, name in zip(predictors.features, names, strict=True) if not name]:
        raise InputError(
            f"{path} lacks {len(missing)} of the model's {len(names)} features "
            f"({listed(missing, 4)}). Measure the cases as the training cases were measured."
        )
    if model.recipe and not table.is_ours:
        raise InputError(
            f"{path} does not say how its features were made, so they may not be comparable "
            "with the model's. Keep the columns that `plaquecp extract` writes."
        )
    values, faults = table.matrix(names)
    drop_infinities(values)
    found = _too_incomplete(model, np.isnan(values)) | faults
    if model.recipe:
        objections = map(model.recipe.objection, recipes(table))
        found |= {row: objection for row, objection in enumerate(objections) if objection}
    for row, view in enumerate(who.views if model.views else ()):
        if view and view not in model.views:
            found[row] = f"Its view is {view}, and the model knows {listed(model.views)}."
    if predictors.covariates:
        blocks, faults = zip(*(_covariate(table, c) for c in predictors.covariates), strict=True)
        values = np.hstack([values, *blocks])
        blank = np.flatnonzero(np.isnan(values).all(axis=1)).tolist()
        found = dict(ChainMap(found, *faults, dict.fromkeys(blank, "It has no covariate.")))
    problems = found | problems
    usable = [row for row in range(len(table)) if row not in problems]
    for row, (first, agree) in who.repeated_ids(usable, values).items():
        if not agree:
            problems[row] = problems[first] = "Another row has this id and other values."
    return values, problems


def _too_incomplete(model: TrainedModel, missing: np.ndarray) -> dict[int, str]:
    """Rows that lack most of a group which every training case has: filled in, they would
    pass for typical."""
    count = missing.shape[1]
    groups = np.array(model.training.predictors.groups[:count])
    always = ~np.isnan(model.training.values[:, :count]).any(axis=0)
    found: dict[int, str] = {}
    for group in np.unique(groups[always]):
        lacking = missing[:, always & (groups == group)].mean(axis=1) > 0.5
        kind = "" if group == "other" else f" {group}"
        why = f"It lacks most of the{kind} features that every training case has."
        found |= dict.fromkeys(np.flatnonzero(lacking).tolist(), why)
    empty = np.flatnonzero(missing.all(axis=1) & (count > 0)).tolist()
    return found | dict.fromkeys(empty, "It has no feature values.")


def _covariate(table: Table, covariate: Covariate) -> tuple[np.ndarray, dict[int, str]]:
    if not (column := table.column(covariate.name, or_empty=True)):
        raise InputError(
            f"The model needs the covariate {covariate.name}, and these cases have no such column. "
            "Give a sheet that has it: with --sheet to predict, or else with --labels."
        )
    values, faults = covariate.encode(column)
    if column.rows is not None:
        absent = f"{column.sheet.path.name} does not list it, and the model needs its covariates."
        faults |= {row: absent for row, found in enumerate(table.matches) if not found}
    return values, faults
