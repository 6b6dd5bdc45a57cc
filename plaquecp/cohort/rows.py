"""Feature rows in memory, read like a sheet."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from plaquecp.columns import Row
from plaquecp.errors import InputError


class Rows:
    """Rows as `extract` makes them. Only the `wanted` features are kept, and those compactly."""

    path = Path("the rows")

    def __init__(self, rows: Iterable[Row], wanted: Sequence[str], others: Sequence[str]) -> None:
        self._place = {name: place for place, name in enumerate(wanted)}
        self._cells: list[Row] = []
        values, seen = [], set[str]()
        for row in rows:
            seen.update(row)
            self._cells.append({name: row.get(name) for name in others})
            values.append(self._floats([row.get(name) for name in wanted], "a feature"))
        self._values = np.array(values).reshape(len(values), len(wanted))
        self.columns = [name for name in dict.fromkeys([*others, *wanted]) if name in seen]
        self.lines = range(1, len(values) + 1)

    def text(self, column: str) -> list[str]:
        cells = (row.get(column) for row in self._cells)
        return ["" if cell is None or cell != cell else str(cell).strip() for cell in cells]

    def is_numeric(self, column: str) -> bool:
        return column in self._place

    def numbers_and_faults(self, column: str) -> tuple[np.ndarray, dict[int, str]]:
        if column in self._place:
            return self._values[:, self._place[column]], {}
        return self._floats(self.text(column), column), {}

    def dates(self, column: str) -> np.ndarray:
        raise InputError(f"{self.path}: dates in {column} are read from sheets only.")

    def _floats(self, cells: Sequence[object], name: str) -> np.ndarray:
        try:
            return np.array([None if cell == "" else cell for cell in cells], float)
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.path}: {name} is not a number ({error}).") from None
