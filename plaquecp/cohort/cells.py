"""A sheet's columns: found by their role, and put in the order of a feature table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from plaquecp.cohort.names import UNKNOWN, folded
from plaquecp.io.tables.roles import ROLES
from plaquecp.io.tables.sheets import Sheet, refuse


@dataclass(frozen=True)
class Column:
    """A column of either file, in the order of the table's rows."""

    name: str
    sheet: Sheet
    rows: list[int] | None = None
    """The sheet's row for each of the table's, or -1. None in the table itself."""

    def text(self) -> list[str]:
        cells = self.sheet.text(self.name)
        return cells if self.rows is None else [cells[r] if r >= 0 else "" for r in self.rows]

    def numbers_and_faults(self) -> tuple[np.ndarray, dict[int, str]]:
        """The numbers, and what is wrong with each cell that is none. Infinity is no fault."""
        values, faults = self.sheet.numbers_and_faults(self.name, allow_infinite=True)
        faults = {row: f"{self.sheet.path.name}, {fault}" for row, fault in faults.items()}
        if self.rows is not None:
            faults = {ours: faults[row] for ours, row in enumerate(self.rows) if row in faults}
        return self._pick(values, np.nan), faults

    def numbers(self) -> np.ndarray:
        values, faults = self.numbers_and_faults()
        refuse(faults)
        return np.where(np.isinf(values), np.nan, values)

    def dates(self) -> np.ndarray:
        return self._pick(self.sheet.dates(self.name), np.datetime64("NaT", "D"))

    def is_numeric(self) -> bool:
        return self.sheet.is_numeric(self.name)

    def _pick(self, values: np.ndarray, missing: float | np.datetime64) -> np.ndarray:
        return values if self.rows is None else np.append(values, missing)[self.rows]


def find_role(sheet: Sheet, role: str, named: Mapping[str, str]) -> str | None:
    """The column that was named for a role if this sheet has it, else one of a usual name."""
    return sheet.filled(named[role], *ROLES[role]) if role in named else sheet.filled(*ROLES[role])


def known_text(sheet: Sheet, column: str | None) -> list[str]:
    """A column's cells, empty where they say `NA` or the like; all empty for no column."""
    return [""] * len(sheet.lines) if column is None else known(sheet.text(column))


def known(cells: list[str]) -> list[str]:
    unknown = {cell for cell in set(cells) if folded(cell) in UNKNOWN}
    return ["" if cell in unknown else cell for cell in cells]
