"""A feature table and the sheet beside it, seen as one set of columns."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeAlias

import numpy as np

from plaquecp.cohort.cells import Column, find_role, known, known_text
from plaquecp.cohort.join import Matches, join
from plaquecp.cohort.names import folded
from plaquecp.cohort.simulated import any_simulated
from plaquecp.errors import InputError
from plaquecp.io.tables.grid import name_key
from plaquecp.io.tables.roles import ROLES
from plaquecp.io.tables.sheets import Sheet, TableSource, read_sheet
from plaquecp.phrases import listed

Readable: TypeAlias = "TableSource | Sheet"


class Table:
    """Finds columns by their role or name, in the extra sheet first."""

    def __init__(self, sheet: Sheet, extra: Sheet | None, named: Mapping[str, str]) -> None:
        self.sheet, self.extra, self.named = sheet, extra, named
        self.taken: set[str] = set()
        """The columns that play a role, and so are no features."""
        self.guessed: dict[str, str] = {}
        """Roles that went to a column of another name."""
        self.is_ours = any(self.provenance("normalization")) and bool(
            sheet.filled("table_version", "image_format", "outline")
        )
        """Whether `extract` wrote the table."""

    def without_absent_roles(self) -> "Table":
        """The same table, no longer insisting on named columns that neither file has."""
        named = {
            role: name
            for role, name in self.named.items()
            if self._has(name) or (role == "patient" and self.carried.filled(name))
        }
        return Table(self.sheet, self.extra, named)

    def __len__(self) -> int:
        return len(self.sheet)

    def column_of(self, sheet: Sheet, *names: str, or_empty: bool = False) -> Column | None:
        """The first column of one file that has one of the names and is not empty."""
        if (name := sheet.find(*names) if or_empty else sheet.filled(*names)) is None:
            return None
        if sheet is self.sheet:
            self.taken.add(name)
            return Column(name, sheet)
        self.taken.update([name, *self.sheet.spellings(name)])
        return Column(name, sheet, self._agreed_rows(sheet, name))

    def column(self, *names: str, or_empty: bool = False) -> Column | None:
        """With `or_empty`, an empty column serves where neither file has a filled one."""
        for empty in (False, True) if or_empty else (False,):
            for sheet in filter(None, (self.extra, self.sheet)):
                if found := self.column_of(sheet, *names, or_empty=empty):
                    return found
        return None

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
            if role == "patient" and not self.column(self.named[role]):
                carried = self.carried.filled(self.named[role])
                if carried:
                    return Column(carried, self.carried)
            return self.require(self.named[role], f"--{role}-column")
        column = self.column(*ROLES[role])
        if column and name_key(column.name) != name_key(role):
            self.guessed[role] = column.name
        return column

    def role_text(self, role: str) -> list[str]:
        """A role's cells. The table fills those that the sheet leaves empty."""
        column = self.role(role)
        own = known_text(self.sheet, find_role(self.sheet, role, self.named))
        cells = known(column.text()) if column else own
        return [cell or fallback for cell, fallback in zip(cells, own, strict=True)]

    def spellings(self, names: Sequence[str]) -> list[str]:
        """How the table writes each of some columns; empty for one that it lacks."""
        return [next(iter(self.sheet.spellings(name)), "") for name in names]

    def matrix(self, names: Sequence[str]) -> tuple[np.ndarray, dict[int, str]]:
        """Some of the table's columns as numbers, and the first fault of each row that has one."""
        values, faults = np.empty((len(self), len(names))), dict[int, str]()
        for place, name in enumerate(names):
            values[:, place], found = Column(name, self.sheet).numbers_and_faults()
            faults = found | faults if found else faults
        return values, faults

    def provenance(self, name: str) -> list[str]:
        """A column that `extract` writes; all empty in a table without it."""
        return known_text(self.sheet, self.sheet.filled(name))

    @cached_property
    def carried(self) -> Sheet:
        """The groups that `extract` kept of its case list's unexplained columns."""
        rows: list[dict[str, str]] = [{} for _ in range(len(self))]
        for row, cell in enumerate(self.provenance("unexplained")):
            with suppress(ValueError, TypeError, RecursionError):
                rows[row] = dict(json.loads(cell or "{}"))
        names = list(dict.fromkeys(name for row in rows for name in row))
        columns = [[str(row.get(name, "")) for row in rows] for name in names]
        # A sheet drops its empty rows, and the line numbers keep them.
        lines = np.array(self.sheet.lines, float)
        return Sheet(self.sheet.path, ["line", *map(str, names)], [lines, *columns], 2)

    @property
    def is_simulated(self) -> bool:
        return any_simulated(self.ids + self.provenance("image"))

    @property
    def names(self) -> list[str]:
        """Every column that an option can name."""
        extra = self.extra.columns if self.extra else []
        return [*self.sheet.columns, *extra, *self.carried.columns[1:]]

    @cached_property
    def errors(self) -> list[str]:
        """Why each row could not be measured; empty where it was."""
        name = self.sheet.filled("error")
        return known_text(self.sheet, None if name and self.sheet.is_numeric(name) else name)

    @cached_property
    def ids(self) -> list[str]:
        """What each row is called: by its id, else by a text column that could be one."""
        sheet = self.sheet
        if "id" in self.named and not self._has(self.named["id"]):
            self.require(self.named["id"], "--id-column")
        texts = (c for c in sheet.columns[:3] if not sheet.is_numeric(c))
        unique = (c for c in texts if len(set(sheet.text(c))) == len(self))
        name = find_role(sheet, "id", self.named) or next(unique, None)
        self.taken.update([] if name is None else [name])
        cells = [""] * len(self) if name is None else sheet.text(name)
        return [cell or f"line {line}" for cell, line in zip(cells, sheet.lines, strict=True)]

    @cached_property
    def matches(self) -> Matches:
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

    def _has(self, name: str) -> bool:
        return any(sheet.filled(name) for sheet in (self.sheet, self.extra) if sheet)

    @cached_property
    def _join(self) -> tuple[str, Matches]:
        assert self.extra
        return join(self.sheet, self.ids, self.extra, self.named)

    def _agreed_rows(self, extra: Sheet, name: str) -> list[int]:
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


def read_columns(source: Readable, named: Mapping[str, str], name: str = "the table") -> Sheet:
    """Read a feature table or a label sheet, whose header has the usual or the named columns."""
    if isinstance(source, Sheet):
        return source
    sheet = read_sheet(source, ["id", "label", "patient", "image", *named.values()], name)
    if not len(sheet):
        raise InputError(f"{sheet.path}: it has a header but no rows.")
    return sheet
