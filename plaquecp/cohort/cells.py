"""Columns of a sheet, or of rows in memory."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np

from plaquecp.cohort.names import ROLES, UNKNOWN, folded
from plaquecp.errors import InputError
from plaquecp.io.tables.grid import name_key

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
        if faults:
            raise InputError(faults[min(faults)])
        return np.where(np.isinf(values), np.nan, values)

    def dates(self) -> np.ndarray:
        return self._pick(self.sheet.dates(self.name), np.datetime64("NaT", "D"))

    def is_numeric(self) -> bool:
        return self.sheet.is_numeric(self.name)

    def _pick(self, values: np.ndarray, missing: float | np.datetime64) -> np.ndarray:
        return values if self.rows is None else np.append(values, missing)[self.rows]


def spellings(sheet: Cells, name: str) -> list[str]:
    """The columns that have a name, whatever its case and punctuation. An exact one comes first."""
    return sorted(_by_key(tuple(sheet.columns)).get(name_key(name), ()), key=name.__ne__)


def find(sheet: Cells, names: Iterable[str]) -> str | None:
    """The first column that has one of the names and any content."""
    return next((c for name in names for c in spellings(sheet, name) if any(sheet.text(c))), None)


def find_role(sheet: Cells, role: str, named: Mapping[str, str]) -> str | None:
    """The column that was named for a role if this sheet has it, else one of a usual name."""
    return find(sheet, [named[role], *ROLES[role]] if role in named else ROLES[role])


def known_text(sheet: Cells, column: str | None) -> list[str]:
    """A column's cells, empty where they say `NA` or the like; all empty for no column."""
    return [""] * len(sheet.lines) if column is None else known(sheet.text(column))


def known(cells: list[str]) -> list[str]:
    unknown = {cell for cell in set(cells) if folded(cell) in UNKNOWN}
    return ["" if cell in unknown else cell for cell in cells]


@lru_cache(4)
def _by_key(columns: tuple[str, ...]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for column in columns:
        found.setdefault(name_key(column), []).append(column)
    return found
