"""A feature table and the sheet beside it, seen as one set of columns."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np

from plaquecp.errors import InputError
from plaquecp.evaluation.names import ROLES, UNKNOWN, folded, is_identifier, listed, side_key
from plaquecp.io.grid import name_key
from plaquecp.io.ids import match_ids
from plaquecp.io.sheets import Sheet, read_sheet

_INFINITE = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)


class Cells(Protocol):
    """The part of `io.sheets.Sheet` that rows in memory can offer too."""

    @property
    def path(self) -> Path: ...
    @property
    def columns(self) -> list[str]: ...
    @property
    def lines(self) -> Sequence[int]: ...
    def text(self, column: str) -> list[str]: ...
    def is_numeric(self, column: str) -> bool: ...
    def numbers_and_faults(self, column: str) -> tuple[np.ndarray, dict[int, str]]: ...
    def dates(self, column: str) -> np.ndarray: ...


@dataclass(frozen=True)
class Column:
    """A column of either file, in the order of the table's rows."""

    name: str
    sheet: Cells
    rows: list[int] | None = None
    """The sheet's row for each of the table's, or -1. None in the table itself."""

    def text(self) -> list[str]:
        cells = self.sheet.text(self.name)
        return cells if self.rows is None else [cells[r] if r >= 0 else "" for r in self.rows]

    def numbers_and_faults(self) -> tuple[np.ndarray, dict[int, str]]:
        """The numbers, and what is wrong with each cell that is none. Infinity is no fault."""
        values, faults = self.sheet.numbers_and_faults(self.name)
        if faults:
            values, cells = values.copy(), self.sheet.text(self.name)
            infinite = [row for row in faults if _INFINITE.fullmatch(cells[row])]
            values[infinite] = np.inf
            kept = faults.keys() - infinite
            faults = {row: f"{self.sheet.path.name}, {faults[row]}" for row in kept}
        if self.rows is not None:
            faults = {ours: faults[row] for ours, row in enumerate(self.rows) if row in faults}
        return self._pick(values, np.nan), faults

    def numbers(self) -> np.ndarray:
        values, faults = self.numbers_and_faults()
        refuse(faults)
        return np.where(np.isinf(values), np.nan, values)

    def dates(self) -> np.ndarray:
        return self._pick(self.sheet.dates(self.name), np.datetime64("NaT"))

    def is_numeric(self) -> bool:
        return self.sheet.is_numeric(self.name)

    def _pick(self, values: np.ndarray, missing: float | np.datetime64) -> np.ndarray:
        return values if self.rows is None else np.append(values, missing)[self.rows]


class Table:
    """Finds columns by their role or name, in the extra sheet first."""

    def __init__(self, sheet: Cells, extra: Cells | None, named: Mapping[str, str]) -> None:
        self.sheet, self.extra, self.named = sheet, extra, named
        self.taken: set[str] = set()
        """The table's columns that play a role, and so are no features."""
        self.guessed: dict[str, str] = {}
        """Roles that went to a column of another name."""
        self.is_ours = any(self.provenance("normalization")) and bool(
            _find(sheet, ["table_version", "image_format", "outline"])
        )
        """Whether `extract` wrote the table."""

    def without_absent_roles(self) -> "Table":
        """The same table, no longer insisting on named columns that neither file has."""
        named = {r: n for r, n in self.named.items() if any(_find(s, [n]) for s in self._sheets)}
        return Table(self.sheet, self.extra, named)

    def __len__(self) -> int:
        return len(self.sheet.lines)

    def column_of(self, sheet: Cells, *names: str) -> Column | None:
        """The first column of one file that has one of the names and is not empty."""
        if (name := _find(sheet, names)) is None:
            return None
        if sheet is self.sheet:
            self.taken.add(name)
            return Column(name, sheet)
        self.taken.update(c for c in self.sheet.columns if name_key(c) == name_key(name))
        return Column(name, sheet, self._agreed_rows(sheet, name))

    def column(self, *names: str) -> Column | None:
        found = self.extra and self.column_of(self.extra, *names)
        return found or self.column_of(self.sheet, *names)

    def require(self, name: str, option: str) -> Column:
        if column := self.column(name):
            return column
        sheet = self.extra or self.sheet
        raise InputError(
            f"{sheet.path}: the column {name} of {option} is missing or empty. "
            f"Its columns are {listed(sheet.columns, 25)}."
        )

    def role(self, role: str) -> Column | None:
        if role in self.named:
            return self.require(self.named[role], f"--{role}-column")
        column = self.column(*ROLES[role])
        if column and name_key(column.name) != name_key(role):
            self.guessed[role] = column.name
        return column

    def role_text(self, role: str) -> list[str]:
        """A role's cells. The table fills those that the sheet leaves empty."""
        column, own = self.role(role), self._own_role(self.sheet, role)
        cells = column.text() if column else own
        return [cell or fallback for cell, fallback in zip(cells, own, strict=True)]

    def spellings(self, names: Iterable[str]) -> list[str]:
        """How the table writes each of some columns; empty for one that it lacks."""
        exact, alike = set(self.sheet.columns), _by_key(tuple(self.sheet.columns))
        return [name if name in exact else alike.get(name_key(name), [""])[0] for name in names]

    def matrix(self, names: Sequence[str]) -> tuple[np.ndarray, dict[int, str]]:
        """Some of the table's columns as numbers, and the first fault of each row that has one."""
        values, faults = np.empty((len(self), len(names))), dict[int, str]()
        for place, name in enumerate(names):
            values[:, place], found = Column(name, self.sheet).numbers_and_faults()
            faults = found | faults if found else faults
        return values, faults

    def provenance(self, name: str) -> list[str]:
        """A column that `extract` writes; all empty in a table without it."""
        return _text(self.sheet, [name])

    @cached_property
    def errors(self) -> list[str]:
        """Why each row could not be measured; empty where it was."""
        if (
            not self.is_ours
            and (name := _find(self.sheet, ["error"]))
            and self.sheet.is_numeric(name)
        ):
            return [""] * len(self)
        return ["" if folded(cell) in UNKNOWN else cell for cell in self.provenance("error")]

    @cached_property
    def ids(self) -> list[str]:
        """What each row is called: by its id, else by a text column that could be one."""
        sheet = self.sheet
        if "id" in self.named and not any(_find(s, [self.named["id"]]) for s in self._sheets):
            self.require(self.named["id"], "--id-column")
        name = _find(sheet, self._names("id") + ROLES["id"]) or next(
            (c for c in sheet.columns[:3] if not sheet.is_numeric(c) and _all_differ(sheet, c)),
            None,
        )
        self.taken.update([] if name is None else [name])
        cells = [""] * len(self) if name is None else sheet.text(name)
        return [cell or f"line {line}" for cell, line in zip(cells, sheet.lines, strict=True)]

    @cached_property
    def matches(self) -> list[list[int]]:
        """The extra sheet's rows for each of the table's."""
        return self._join[1] if self.extra else [[row] for row in range(len(self))]

    def unmatched(self) -> tuple[list[str], list[str]]:
        """The ids that only the table has, and those that only the extra sheet has."""
        if not self.extra:
            return [], []
        used = {row for rows in self.matches for row in rows}
        theirs = self.extra.text(self._join[0])
        return (
            [name for name, rows in zip(self.ids, self.matches, strict=True) if not rows],
            [name for row, name in enumerate(theirs) if name and row not in used],
        )

    @property
    def _sheets(self) -> list[Cells]:
        return [self.sheet, self.extra] if self.extra else [self.sheet]

    def _names(self, role: str) -> tuple[str, ...]:
        return (self.named[role],) if role in self.named else ()

    def _own_role(self, sheet: Cells, role: str) -> list[str]:
        return _text(sheet, self._names(role) + ROLES[role])

    @cached_property
    def _join(self) -> tuple[str, list[list[int]]]:
        """The extra sheet's column that names the cases, and its rows for each of the table's.

        Ids are tried first, then the scans' file names, then patients.
        """
        assert self.extra
        extra, patients = self.extra, self._own_role(self.sheet, "patient")
        named = _find(extra, self._names("id"))
        usual = named or _find(extra, ["id"])
        people = _find(extra, self._names("patient") + ROLES["patient"])
        others = [] if named else [c for c in extra.columns if _could_name_cases(extra, c)]
        if any(patients) and people in others:
            others.remove(people)  # Patient 3 need not be case 3.
        for ours, candidates in (
            (self.ids, [usual]),
            (self.ids, others),
            (self.provenance("image"), [usual, *others]),
            (patients, [people or usual]),
        ):
            found = {c: _match(ours, extra.text(c)) for c in candidates if c is not None}
            hits = {c: sum(map(bool, matches)) for c, matches in found.items()}
            if not any(hits.values()):
                continue
            best = max(hits, key=hits.__getitem__)
            rivals = [
                c for c in found if 2 * hits[c] > hits[best] and _clash(found[c], found[best])
            ]
            if rivals:
                raise InputError(
                    f"{extra.path}: {listed([best, *rivals])} all look like ids, and they "
                    "disagree; name the right one with --id-column."
                )
            return best, self._narrowed(extra, found[best])
        raise InputError(
            f"{extra.path}: no column names the cases of {self.sheet.path.name} "
            f"({listed(self.ids, 3)}). Give it an id column, or name one with --id-column."
        )

    def _narrowed(self, extra: Cells, matches: list[list[int]]) -> list[list[int]]:
        """Drop matches that are of the other side or of another visit."""
        for role, same, from_count in (("side", side_key, 1), ("visit", folded, 2)):
            ours, theirs = (list(map(same, self._own_role(s, role))) for s in (self.sheet, extra))
            matches = [
                [r for r in rows if theirs[r] in ("", mine)]
                if mine and len(rows) >= from_count
                else rows
                for mine, rows in zip(ours, matches, strict=True)
            ]
        return matches

    def _agreed_rows(self, extra: Cells, name: str) -> list[int]:
        cells, agreed = extra.text(name), []
        for case, rows in zip(self.ids, self.matches, strict=True):
            filled = [row for row in rows if cells[row]]
            for row in filled[1:]:
                if folded(cells[row]) != folded(cells[filled[0]]):
                    raise InputError(
                        f"{extra.path}: {case} has the {name} {cells[filled[0]]} on line "
                        f"{extra.lines[filled[0]]} and {cells[row]} on line {extra.lines[row]}; "
                        "keep the right one."
                    )
            agreed.append(filled[0] if filled else -1)
        return agreed


def read_columns(path: Path, named: Mapping[str, str]) -> Sheet:
    """Read a feature table or a label sheet, whose header has the usual or the named columns."""
    sheet = read_sheet(path, ["id", "label", "patient", "image", *named.values()])
    if not len(sheet):
        raise InputError(f"{path}: it has a header but no rows.")
    return sheet


def refuse(faults: Mapping[int, str]) -> None:
    if faults:
        raise InputError(faults[min(faults)])


def _find(sheet: Cells, names: Iterable[str]) -> str | None:
    """The first column that has one of the names and any content."""
    for name in names:
        for column in sorted(
            _by_key(tuple(sheet.columns)).get(name_key(name), ()), key=name.__ne__
        ):
            if any(sheet.text(column)):
                return column
    return None


@lru_cache(4)
def _by_key(columns: tuple[str, ...]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for column in columns:
        found.setdefault(name_key(column), []).append(column)
    return found


def _text(sheet: Cells, names: Iterable[str]) -> list[str]:
    name = _find(sheet, names)
    return [""] * len(sheet.lines) if name is None else sheet.text(name)


def _all_differ(sheet: Cells, column: str) -> bool:
    return len(set(sheet.text(column))) == len(sheet.lines)


def _could_name_cases(sheet: Cells, column: str) -> bool:
    """Any text may match an id, but an age or a score would match a number by chance."""
    return is_identifier(column) or not sheet.is_numeric(column)


def _match(ours: list[str], theirs: list[str]) -> list[list[int]]:
    matches = match_ids(ours, theirs)
    return [rows if name else [] for name, rows in zip(ours, matches, strict=True)]


def _clash(first: list[list[int]], second: list[list[int]]) -> bool:
    return any(a and b and set(a).isdisjoint(b) for a, b in zip(first, second, strict=True))
