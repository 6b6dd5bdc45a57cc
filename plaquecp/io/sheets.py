"""The one reader of sheets."""

import csv
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np


class Sheet:
    def __init__(self, path: Path, rows: list[list[str]]) -> None:
        self.path, self.columns, self._rows = path, [c.strip() for c in rows[0]], rows[1:]
        self.lines = list(range(2, len(rows) + 1))

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, *names: str) -> str | None:
        return next((c for name in names for c in self.columns if c.lower() == name.lower()), None)

    def text(self, column: str) -> list[str]:
        index = self.columns.index(column)
        return [row[index].strip() for row in self._rows]

    def is_numeric(self, column: str) -> bool:
        try:
            return bool(np.isfinite(self.numbers([column])).any())
        except ValueError:
            return False

    def numbers(self, columns: Sequence[str]) -> np.ndarray:
        return np.array([[float(v or "nan") for v in self.text(c)] for c in columns]).T

    def dates(self, column: str) -> np.ndarray:
        return np.array(self.text(column), "datetime64[s]")


def read_sheet(path: str | Path, expect: Collection[str] = ()) -> Sheet:
    with open(path, encoding="utf-8-sig", newline="") as file:
        return Sheet(Path(path), list(csv.reader(file)))
