"""How long each case was followed, and the time at which its outcome is judged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from plaquecp.cohort.cells import Column, known_text
from plaquecp.cohort.exams import Exam, at_first_visit
from plaquecp.cohort.names import folded
from plaquecp.cohort.request import Request
from plaquecp.cohort.table import Table
from plaquecp.errors import InputError
from plaquecp.io.tables.grid import words
from plaquecp.io.tables.roles import is_time_to_event, time_unit
from plaquecp.phrases import counted, listed

NO_COLUMN = "none"
"""In place of a column's name: the labels are not events of any follow-up."""
FEWEST = 5
"""Patients with an event by the horizon, and patients followed that long without one."""

_DAYS = {"day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}


@dataclass(frozen=True)
class Horizon:
    """The time by which a risk is given."""

    time: float
    unit: str
    """`day`, `week`, `month` or `year`, where the follow-up column's name says; else empty."""
    event: str
    """The positive class; or the label column, where the class is a bare yes."""

    def __str__(self) -> str:
        if not self.unit:
            return f"time {self.time:g}"
        return f"{self.time:g} {self.unit}{'' if self.time == 1 else 's'}"


@dataclass(frozen=True, eq=False)
class FollowUp:
    """How long each exam of a cohort was followed."""

    column: str
    label_column: str
    times: np.ndarray
    """NaN where it is not known."""
    event_free: str
    """The class that means no event."""
    set_aside: np.ndarray
    """Which exams lost their label to `--min-follow-up`."""
    horizon: Horizon | None = None

    def __getitem__(self, exams: np.ndarray) -> "FollowUp":
        return replace(self, times=self.times[exams], set_aside=self.set_aside[exams])


def unit_of(column: Column) -> str:
    """As its name says, or else the column that `extract` wrote beside it."""
    if unit := time_unit(column.name):
        return unit
    beside = column.sheet.find("follow_up_unit") if words(column.name) == "follow up" else None
    units = sorted(set(map(time_unit, known_text(column.sheet, beside))) - {""})
    if len(units) > 1:
        raise InputError(
            f"{column.sheet.path}: {column.name} mixes {units[0]}s and {units[1]}s. "
            "Give every case's follow-up in one unit."
        )
    return units[0] if units else ""


def find_follow_up(table: Table, request: Request) -> Column | None:
    """The column of that role, else one named like a time to an event."""
    if table.named.get("follow-up") == NO_COLUMN:
        return None
    if column := table.role("follow-up"):
        return column
    named = (*request.features, *request.covariates, *request.columns.values())
    spoken_for = {*map(words, named), *map(words, table.taken)}
    likely = {
        words(name): name
        for sheet in filter(None, (table.sheet, table.extra))
        for name in sheet.columns
        if is_time_to_event(name) and words(name) not in spoken_for and sheet.is_numeric(name)
    }
    if len(likely) > 1 and (request.horizon or request.min_follow_up is not None):
        raise InputError(
            f"{table.sheet.path}: any of {listed(likely.values())} could hold the follow-up; "
            "name one with --follow-up-column."
        )
    if column := table.column(*likely.values()):
        table.guessed["follow-up"] = column.name
    return column


def longest_spans(exams: Sequence[Exam], column: Column) -> np.ndarray:
    """The longest follow-up among each exam's rows. A cell that is no length of time is unknown."""
    spans = column.numbers_and_faults()[0]
    spans = np.where(np.isfinite(spans) & (spans >= 0), spans, np.nan)
    return np.array([np.fmax.reduce(spans[list(exam.rows)]) for exam in exams])


def first_visits(exams: Sequence[Exam]) -> list[Exam]:
    """Take the label from a plaque's later visits, since the follow-up does not count from them."""
    is_first = at_first_visit(exams, (exam for exam in exams if exam.label))
    return [
        replace(exam, label="", why_unlabeled="after the plaque's first visit")
        if exam.label and not first
        else exam
        for exam, first in zip(exams, is_first, strict=True)
    ]


def exact_spans(
    exams: Sequence[Exam], column: Column, horizon: Horizon, notes: list[str]
) -> np.ndarray:
    """Each labeled exam's follow-up in the horizon's unit. None may be in doubt."""
    path, (cells, faults) = column.sheet.path, column.numbers_and_faults()
    spans, lacking = np.full(len(exams), np.nan), []
    for place, exam in enumerate(exams):
        if not exam.label:
            continue
        if fault := next(filter(None, map(faults.get, exam.rows)), None):
            raise InputError(f"{fault} With a horizon, the follow-up must be a length of time.")
        own = sorted({cells[row] for row in exam.rows if np.isfinite(cells[row])})
        where = f"{path}: the {column.name} of {listed(exam.ids, 3)}"
        if not own:
            lacking.append(exam.ids[0])
        elif own[0] < 0:
            raise InputError(f"{where} is {own[0]:g}, and a follow-up cannot be negative.")
        elif len(own) > 1:
            raise InputError(
                f"{where} differs ({own[0]:g} and {own[-1]:g}), but they show one plaque. "
                "Correct it or, if they are different visits, add a visit or date column."
            )
        else:
            spans[place] = own[0]
    if lacking:
        raise InputError(
            f"{path}: {column.name} is missing for {counted(len(lacking), 'labeled case')} "
            f"({listed(lacking, 5)}). Give the time from the scan to the event, or to the last "
            "contact; or clear the label, to leave a case out."
        )
    if (unit := unit_of(column)) == horizon.unit:
        return spans
    if not (unit and horizon.unit):
        notes.append(f"{column.name} is taken to be in the unit of the model's {horizon}.")
        return spans
    notes.append(f"{column.name} was converted to {horizon.unit}s, the model's unit.")
    return (spans * _DAYS[unit] / _DAYS[horizon.unit]).round(9)


def shortfall(exams: Sequence[Exam], follow_up: FollowUp) -> str:
    """Why these exams say too little of the risk by the horizon; empty if they say enough."""
    horizon, times = follow_up.horizon, follow_up.times
    assert horizon
    patients = np.array([exam.patient for exam in exams])
    events = np.array([exam.label not in ("", follow_up.event_free) for exam in exams], bool)
    ill = events & (times <= horizon.time)
    if (longest := np.fmax.reduce(times, initial=0)) < horizon.time:
        return f"the horizon of {horizon} is beyond the longest follow-up, which is {longest:g}"
    if (count := len(set(patients[~ill & (times >= horizon.time)]))) < FEWEST:
        some = counted(count, "patient")
        return f"{some} reached {horizon} without an event, and {FEWEST} are needed"
    if (count := len(set(patients[ill]))) < FEWEST:
        return f"{counted(count, 'patient')} had an event by {horizon}, and {FEWEST} are needed"
    return ""


def no_fixed_time(exams: Sequence[Exam], follow_up: FollowUp, least: float | None) -> list[str]:
    """Notes that keep labels from passing for the outcome at a fixed time."""
    labels, times = np.array([exam.label for exam in exams]), follow_up.times
    if least is not None:
        late = ((labels != "") & (labels != follow_up.event_free) & (times > least)).sum()
        which = "it keeps every event, however short the follow-up would have been"
        if late:
            which = f"{late:,} of the events came after {least:g} and still count"
        return [
            f"--min-follow-up gives no outcome at a fixed time: {which}. For the risk by that "
            f"time, use --horizon {least:g} in its place."
        ]
    spans = times[(labels == follow_up.event_free) & ~np.isnan(times)]
    # Symptoms are usually known at the scan, whatever was followed up afterwards.
    if not (len(spans) and np.ptp(spans)) or folded(follow_up.event_free) == "asymptomatic":
        return []
    return [
        f"{follow_up.column} runs from {spans.min():g} to {spans.max():g} among the cases labeled "
        f"{follow_up.event_free}. If the labels are outcomes of that follow-up, they hold for no "
        "fixed time; --horizon gives the risk by one."
    ]
