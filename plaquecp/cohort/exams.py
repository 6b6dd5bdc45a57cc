"""From rows to exams. An exam is one view of one plaque at one visit; its pictures are averaged."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from plaquecp.cohort.cells import Column, known
from plaquecp.cohort.names import folded, side_key, view_key
from plaquecp.cohort.table import Table
from plaquecp.cohort.unexplained import unexplained
from plaquecp.errors import InputError
from plaquecp.gathering import gathered
from plaquecp.grouping import Plaques
from plaquecp.hashing import row_keys
from plaquecp.io.tables.clues import comparable, is_ordinary, tells_apart
from plaquecp.io.tables.grid import name_key

_YES_OR_NO = {"yes", "no", "y", "n", "true", "false", "present", "absent"}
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
    """Equal for the visits of one plaque in one view."""
    name: str
    """The plaque in words: its patient and side, or its id."""
    visit: str = ""
    time: float = np.nan
    """The visit's place in time; NaN where visits cannot be put in order."""
    label: str = ""
    why_unlabeled: str = ""
    later: str = ""
    """The class that an unlabeled exam turned out to have."""
    view: str = ""
    named: bool = True
    """Whether the table names its patient."""
    linked_by: Literal["", "id", "copy"] = ""
    """What joined it to the patient of other rows: how its id begins, or being a near-copy."""


class Identities:
    """Who and when each row of a table shows."""

    def __init__(self, table: Table) -> None:
        self.ids = table.ids
        self.patients, self.sides, self.visits = map(table.role_text, ("patient", "side", "visit"))
        self.plaques = [
            "" if folded(cell) in _YES_OR_NO else cell for cell in table.role_text("plaque")
        ]
        self.views = list(map(view_key, table.role_text("view")))
        self.kept_apart_by: list[str] = []
        """The unexplained columns that differ among what would be one plaque's pictures."""
        self._table, self._frames = table, table.provenance("frame")
        self._scans = table.provenance("image") if table.is_ours else self.ids
        self.times, self.time_unit, self.time_problem = np.full(len(table), np.nan), "", ""
        if column := table.role("visit"):
            try:
                self.times, self.time_unit = _times(column)
            except InputError as error:
                self.time_problem = f"Visits cannot be put in order. {error}"

    def occasion(self, row: int) -> tuple[str, str, str, float | str]:
        """A row's side, plaque, view and visit, whatever their spelling."""
        time = self.times[row]
        when = folded(self.visits[row]) if np.isnan(time) else time
        return side_key(self.sides[row]), folded(self.plaques[row]), self.views[row], when

    def person(self, row: int) -> tuple[bool, str]:
        """Whether a row names its patient, and that name or else its scan."""
        name = folded(self.patients[row])
        return bool(name), name or self._scans[row] or self.ids[row]

    def repeated_ids(self, rows: Sequence[int], values: np.ndarray) -> dict[int, tuple[int, bool]]:
        """For each row whose id and occasion came before: that row, and whether they agree."""
        if self.ids == self.patients:
            return {}
        first: dict[object, int] = {}
        earlier = {row: first.setdefault((self.ids[row], self.occasion(row)), row) for row in rows}
        return {
            row: (other, np.array_equal(values[row], values[other], equal_nan=True))
            for row, other in earlier.items()
            if other != row
        }

    def exams(self, rows: Sequence[int], ignored: Collection[str] = ()) -> list[Exam]:
        """Group rows. They share an exam only where they are known to show one plaque."""
        presumed = gathered(((self._owner(row), self.occasion(row)), row) for row in rows)
        clues = self._clues(list(presumed.values()), ignored)
        patients: dict[Hashable, int] = {}
        plaques: dict[Hashable, int] = {}
        exams = []
        for group in presumed.values():
            known = self._one_plaque(group)
            parts = gathered((tuple(c[row] for c in clues) if known else row, row) for row in group)
            for part in parts.values():
                first = part[0]
                named, _ = person = self.person(first)
                # Where a visit shows several plaques, none can be followed to the next.
                plaque = (
                    first if len(parts) > 1 else (self._owner(first), self.occasion(first)[:-1])
                )
                exams.append(
                    Exam(
                        rows=tuple(part),
                        ids=tuple(self.ids[row] for row in part),
                        patient=patients.setdefault(person, len(patients)),
                        plaque=plaques.setdefault(plaque, len(plaques)),
                        name=self._name(first),
                        visit=self.visits[first],
                        time=float(self.times[first]),
                        view=self.views[first],
                        named=named,
                    )
                )
        place = {row: place for place, row in enumerate(rows)}
        return sorted(exams, key=lambda exam: place[exam.rows[0]])

    def _owner(self, row: int) -> Hashable:
        """Whose plaque a row shows. One with no patient stands alone, under its id."""
        named, _ = person = self.person(row)
        return person, "" if named else self.ids[row]

    def _one_plaque(self, rows: list[int]) -> bool:
        """Whether rows of one occasion name their plaque or side, and no picture has two."""
        side, plaque, *_ = self.occasion(rows[0])
        shown = Counter((self._scans[r], self._frames[r]) for r in rows if self._scans[r])
        crowded = self._table.is_ours and max(shown.values(), default=0) > 1
        return bool(plaque or side not in ("", "both", "bilateral")) and not crowded

    def _clues(self, groups: list[list[int]], ignored: Collection[str]) -> list[list[str]]:
        """The columns that may tell visits or plaques apart, where the table names not both."""
        owners = [0] * len(self.ids)
        for number, group in enumerate(groups, 1):
            settled = self.plaques[group[0]] and self.visits[group[0]]
            if group[1:] and self._one_plaque(group) and not settled:
                for row in group:
                    owners[row] = number
        if not any(owners):
            return []
        found = {}
        if site := self._table.role("site"):  # It may as well be a site in the artery.
            found[site.name] = comparable(site.text()), False
        for column in unexplained(self._table, ignored):
            cells = column.cells
            if is_ordinary(column.name):  # An age can tell a visit, but no plaque.
                cells = ["" if visit else c for c, visit in zip(cells, self.visits, strict=True)]
            found.setdefault(column.name, (cells, column.kind == "feature"))
        carried = self._table.carried.columns[1:]
        self.kept_apart_by = [
            name
            for name, (cells, measured) in found.items()
            if tells_apart(name, cells, owners, measured, suspected=name in carried)
        ]
        return [
            [cell if owner else "" for cell, owner in zip(found[name][0], owners, strict=True)]
            for name in self.kept_apart_by
        ]

    def _name(self, row: int) -> str:
        parts = self.sides[row], self.plaques[row], self.views[row]
        return " ".join(filter(None, (self.patients[row] or self.ids[row], *parts)))


def pictures(exams: Sequence[Exam]) -> tuple[list[int], np.ndarray]:
    """The table's rows, exam by exam, and the exam that each is a picture of."""
    rows = [row for exam in exams for row in exam.rows]
    return rows, np.repeat(np.arange(len(exams)), [len(exam.rows) for exam in exams])


def at_first_visit(exams: Sequence[Exam], among: Iterable[Exam]) -> np.ndarray:
    """For each exam, whether none `among` those of its plaque is known to be earlier."""
    first: dict[int, float] = {}
    for exam in among:
        first[exam.plaque] = np.fmin(exam.time, first.get(exam.plaque, np.nan))
    return np.array([not exam.time > first.get(exam.plaque, np.nan) for exam in exams])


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
