"""From rows to exams. An exam is one plaque at one visit, and its pictures are averaged."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from plaquecp.cohort.cells import Column, known
from plaquecp.cohort.names import folded, side_key
from plaquecp.cohort.table import Table
from plaquecp.errors import InputError
from plaquecp.grouping import Plaques
from plaquecp.hashing import row_keys
from plaquecp.io.tables.grid import name_key

_BASELINE = {"baseline", "bl", "base", "screening", "initial"}


@dataclass(frozen=True)
class Exam:
    """One case of a cohort."""

    rows: tuple[int, ...]
    """Its rows of the table, counted from 0."""
    ids: tuple[str, ...]
    patient: int
    """Equal for the exams of one patient."""
    plaque: int
    """Equal for the visits of one plaque."""
    name: str
    """The plaque in words: its patient and side, or its id."""
    visit: str = ""
    time: float = np.nan
    """The visit's place in time; NaN where visits cannot be put in order."""
    label: str = ""
    why_unlabeled: str = ""
    later: str = ""
    """The class that an unlabeled exam turned out to have."""


class Identities:
    """Who and when each row of a table shows."""

    def __init__(self, table: Table) -> None:
        self.ids = table.ids
        self.patients, self.sides, self.visits = map(table.role_text, ("patient", "side", "visit"))
        self._scans = table.provenance("image") if table.is_ours else self.ids
        self.times, self.time_unit, self.time_problem = np.full(len(table), np.nan), "", ""
        if column := table.role("visit"):
            try:
                self.times, self.time_unit = _times(column)
            except InputError as error:
                self.time_problem = f"Visits cannot be put in order. {error}"

    def occasion(self, row: int) -> tuple[str, float | str]:
        """A row's side and visit, whatever their spelling."""
        time = self.times[row]
        return side_key(self.sides[row]), folded(self.visits[row]) if np.isnan(time) else time

    def repeated_ids(self, rows: Sequence[int], values: np.ndarray) -> dict[int, tuple[int, bool]]:
        """For each row whose id, side and visit came before: that row, and whether they agree."""
        if self.ids == self.patients:
            return {}
        first: dict[object, int] = {}
        earlier = {row: first.setdefault((self.ids[row], self.occasion(row)), row) for row in rows}
        return {
            row: (other, np.array_equal(values[row], values[other], equal_nan=True))
            for row, other in earlier.items()
            if other != row
        }

    def exams(self, rows: Sequence[int], average_sideless: bool = True) -> list[Exam]:
        """Group rows. Those of one patient with no side are one plaque, if `average_sideless`."""
        patients: dict[tuple[bool, str], int] = {}
        plaques: dict[tuple[int, str, str], int] = {}
        groups: dict[tuple[int, int, float | str], list[int]] = {}
        for row in rows:
            person, (side, when) = folded(self.patients[row]), self.occasion(row)
            who = (bool(person), person or self._scans[row] or self.ids[row])
            patient = patients.setdefault(who, len(patients))
            own = self.ids[row] if not person else "" if side or average_sideless else str(row)
            plaque = plaques.setdefault((patient, side, own), len(plaques))
            groups.setdefault((patient, plaque, when), []).append(row)
        return [
            Exam(
                rows=tuple(group),
                ids=tuple(self.ids[row] for row in group),
                patient=patient,
                plaque=plaque,
                name=self._name(group[0]),
                visit=self.visits[group[0]],
                time=float(self.times[group[0]]),
            )
            for (patient, plaque, _), group in groups.items()
        ]

    def _name(self, row: int) -> str:
        return f"{self.patients[row] or self.ids[row]} {self.sides[row]}".strip()


def pictures(exams: Sequence[Exam]) -> tuple[list[int], np.ndarray]:
    """The table's rows, exam by exam, and the exam that each is a picture of."""
    rows = [row for exam in exams for row in exam.rows]
    return rows, np.repeat(np.arange(len(exams)), [len(exam.rows) for exam in exams])


def averaged(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """The mean of each owner's rows. `owners` rises, and may have gaps."""
    kinds, codes = np.unique(owners, return_inverse=True)
    if len(kinds) == len(owners):
        return values
    return Plaques(values, row_keys(values), codes).features(np.arange(len(kinds)), len(owners))


def firsts(owners: np.ndarray) -> np.ndarray:
    """Each owner's first row."""
    return np.unique(owners, return_index=True)[1]


def _times(column: Column) -> tuple[np.ndarray, str]:
    """Each visit as a number, and its unit: dates, plain numbers, or names such as `month 6`."""
    if column.is_numeric():
        if "date" in name_key(column.name):
            with suppress(InputError):  # Else a count of days, or years, which is in order too.
                return _years(column), "year"
        return column.numbers(), f"unit of {column.name}"
    cells = list(map(folded, known(column.text())))
    parts = [re.fullmatch(r"(\D*)(\d{1,4})(\D*)", cell) for cell in cells]
    named = all(
        part or not cell or cell in _BASELINE for cell, part in zip(cells, parts, strict=True)
    )
    if named and len({(part[1], part[3].rstrip("s")) for part in parts if part}) == 1:
        steps = (p[2] if p else 0 if c else "nan" for c, p in zip(cells, parts, strict=True))
        return np.array(list(map(float, steps))), f"unit of {column.name}"
    return _years(column), "year"


def _years(column: Column) -> np.ndarray:
    days = column.dates().astype("datetime64[D]") - np.datetime64("1970-01-01")
    return 1970 + days / np.timedelta64(1, "D") / 365.25
