"""From a feature table and a label sheet to a cohort."""

from dataclasses import replace
from typing import Any

import numpy as np

from plaquecp.cohort.circumstances import circumstances, sites_of
from plaquecp.cohort.cohort import Cohort, Exclusion, Flow
from plaquecp.cohort.exams import Exam, Identities, pictures
from plaquecp.cohort.gaps import filled_in_notes
from plaquecp.cohort.labeling import Labeling
from plaquecp.cohort.outcomes import refuse_answers, refuse_outcomes
from plaquecp.cohort.predictors import (
    Covariate,
    Predictors,
    candidates,
    drop_infinities,
    giveaway,
    keep,
    objection,
)
from plaquecp.cohort.recipe import shared_recipe
from plaquecp.cohort.request import Request
from plaquecp.cohort.table import Table, read_columns
from plaquecp.errors import InputError
from plaquecp.gathering import gathered
from plaquecp.grouping import Cases
from plaquecp.io.tables.sheets import TableSource, refuse
from plaquecp.phrases import listed

_REMEMBERED = ("id", "patient", "side", "plaque", "view", "visit", "label")
"""The roles whose named columns a model looks for in new cases."""


def read_cohort(source: TableSource, request: Request | None = None) -> Cohort:
    """Read a feature table from any tool, and account for each of its rows."""
    request = request or Request()
    sheet = read_columns(source, request.columns)
    path, labels = sheet.path, None
    if request.labels is not None:
        labels = read_columns(request.labels, request.columns, "the label sheet")
    table, notes = Table(sheet, labels, request.columns), list[str]()
    refuse_answers(table, request)
    # Columns that play a role are looked up first, which keeps them out of the features.
    who = Identities(table)
    labeling = Labeling(table, request, notes)
    setting = circumstances(table)
    sites_of(table, request.hold_out)
    covariate_columns = [table.require(name, "--covariates") for name in request.covariates]
    for column in covariate_columns:
        if column.name in labeling.columns:
            raise InputError(f"{column.name} tells the outcome, so it cannot be a covariate.")

    if table.guessed:
        guesses = (f"{name} as {role}" for role, name in table.guessed.items())
        notes.append(f"Columns taken by their names: {listed(guesses)}.")

    names = candidates(table, request, notes)
    if not names and not covariate_columns:
        raise InputError(
            f"{path}: no column holds features, and --covariates names none. "
            f"{' '.join(notes)}".strip()
        )
    values, faults = table.matrix(names)
    refuse({row: fault for row, fault in faults.items() if not table.errors[row]})
    if infinite := [names[place] for place in drop_infinities(values)]:
        notes.append(f"Infinite values count as missing, in {listed(infinite)}.")
    excluded = exclusions(table, who, values, labeling.labels)
    rows = [row for row in range(len(table)) if row not in excluded]
    if not rows:
        first = excluded[0]
        raise InputError(f"{path}: no row can be used. {first.id}: {first.detail or first.reason}")

    recipe = shared_recipe(table, rows) if names else None

    exams = labeling.exams(who, rows)
    exams, classes, positive = labeling.settle(exams)
    rows, owners = pictures(exams)
    codes = np.full(len(table), -1)
    codes[rows] = np.array([classes.index(e.label) if e.label else -1 for e in exams])[owners]

    features = _useful(table, request, names, values, codes, notes) if names else []
    places = {name: place for place, name in enumerate(names)}
    if not table.is_ours:
        named = set(map(str.lower, request.features))
        unnamed = {name: values[:, places[name]] for name in features if name.lower() not in named}
        refuse_outcomes(table, unnamed, classes, codes)
    labeled = np.flatnonzero(codes >= 0).tolist()
    covariates = {Covariate.of(column, labeled): column for column in covariate_columns}
    values = values[np.ix_(rows, [places[name] for name in features])]
    if covariates:
        values = np.hstack([values, *(c.encode(cells)[0][rows] for c, cells in covariates.items())])
    if who.time_problem and len({exam.plaque for exam in exams}) < len(exams):
        notes.append(who.time_problem)

    cohort = Cohort(
        exams=tuple(exams),
        values=values,
        predictors=Predictors(tuple(features), tuple(covariates)),
        classes=classes,
        positive=positive,
        recipe=recipe,
        follow_up=labeling.follow_up,
        **table_facts(table, request, who, exams, excluded, setting),
    )
    if len(cohort.views) > 1:
        notes.append(f"Each view of a plaque is a case of its own: {listed(cohort.views)}.")
    return replace(cohort, notes=(*notes, *filled_in_notes(cohort)))


def table_facts(
    table: Table,
    request: Request,
    who: Identities,
    exams: list[Exam],
    excluded: dict[int, Exclusion],
    setting: dict[str, np.ndarray],
) -> dict[str, Any]:
    """The fields of a `Cohort` that depend on neither its predictors nor its labels."""
    clinical = [c for c in table.sheet.columns if table.is_ours and c.startswith("clinical_")]
    clinical = [c for c in clinical if c not in table.taken and not objection(table, c)]
    measures = table.matrix(clinical)[0][pictures(exams)[0]].T
    firsts = [min(exam.rows, key=table.ids.__getitem__) for exam in exams]
    only_in_table, only_in_sheet = table.unmatched()
    columns = [table.require(name, "--characteristics") for name in request.characteristics]
    described = {Covariate.of(column, firsts): column for column in columns}
    return {
        "characteristics": {each: each.encode(c)[0][firsts] for each, c in described.items()},
        "source": table.sheet.path.name,
        "clinical": dict(zip(clinical, measures, strict=True)),
        "circumstances": {name: cells[firsts] for name, cells in setting.items()},
        "sites": sites_of(table, request.hold_out)[firsts],
        "flow": Flow(
            len(table),
            tuple(excluded[row] for row in sorted(excluded)),
            tuple(only_in_table),
            tuple(only_in_sheet),
        ),
        "columns": {role: name for role, name in table.named.items() if role in _REMEMBERED},
        "time_unit": who.time_unit,
        "names_patients": any(who.patients),
        "simulated": table.is_simulated,
    }


def exclusions(
    table: Table,
    who: Identities,
    values: np.ndarray,
    labels: list[str],
    already: dict[int, Exclusion] | None = None,
) -> dict[int, Exclusion]:
    """Rows that failed, are empty, or repeat another."""
    excluded = dict(already or {})

    def exclude(row: int, reason: str, detail: str = "") -> None:
        excluded[row] = Exclusion(row, table.ids[row], reason, detail)

    has_features = values.shape[1] > 0
    blank = np.isnan(values).all(axis=1) & has_features
    for row, (error, empty) in enumerate(zip(table.errors, blank, strict=True)):
        if error or empty:
            exclude(row, "could not be measured" if error else "without feature values", error)
    usable = [row for row in range(len(table)) if row not in excluded]
    for row, (first, agree) in who.repeated_ids(usable, values).items():
        if not agree or labels[row] != labels[first]:
            raise InputError(
                f"{table.sheet.path}: lines {table.sheet.lines[first]} and "
                f"{table.sheet.lines[row]} differ, but both have the id {table.ids[row]}. Keep the "
                "right one or, if that column names patients, give it as --patient-column."
            )
        exclude(row, "listed twice")

    kept = sorted(set(usable) - set(excluded), key=lambda row: (not labels[row], table.ids[row]))
    if not (kept and has_features):
        return excluded
    originals = Cases(values[kept], np.zeros(len(kept), int), None, None).copy_of
    for first, *others in gathered(zip(originals.tolist(), kept, strict=True)).values():
        contradict = len({labels[row] for row in (first, *others)} - {""}) > 1
        for row in others:
            reason = "identical to a row of another label" if contradict else "identical to another"
            exclude(row, reason, f"identical to {table.ids[first]}")
        if contradict:
            exclude(first, reason, f"identical to {table.ids[others[0]]}")
    return excluded


def _useful(
    table: Table,
    request: Request,
    names: list[str],
    values: np.ndarray,
    classes: np.ndarray,
    notes: list[str],
) -> list[str]:
    """The features that have values, and do not give the answer away."""
    named, labeled = set(map(str.lower, request.features)), classes >= 0
    reasons, varies, separating = {}, False, []
    for name, column in zip(names, values.T, strict=True):
        known = labeled & ~np.isnan(column)
        reasons[name] = "" if known.any() else "empty for every labeled case"
        if known.any() and not table.is_ours and name.lower() not in named:
            reasons[name] = giveaway(column, classes)
            if not reasons[name] and _separates(column[known], classes[known]):
                separating.append(name)
        varies |= not reasons[name] and bool(np.ptp(column[known]))
    features = keep(reasons, notes)
    if not varies:
        raise InputError(
            f"{table.sheet.path}: no feature differs between the labeled cases. "
            f"{' '.join(notes)}".strip()
        )
    if separating:
        notes.append(
            f"Each of these tells the classes apart without one error: {listed(separating)}. "
            "If it was not known before the outcome, leave it out with --ignore."
        )
    return features


def _separates(values: np.ndarray, classes: np.ndarray) -> bool:
    first, rest = values[classes == 0], values[classes != 0]
    enough = min(len(first), len(rest)) >= 10
    return enough and bool(first.max() < rest.min() or rest.max() < first.min())
