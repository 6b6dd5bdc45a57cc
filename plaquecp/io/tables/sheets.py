"""The one reader of case lists, label sheets and feature tables."""

import io
import os
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias

import numpy as np

from plaquecp.errors import InputError
from plaquecp.gathering import gathered
from plaquecp.io.tables.csv_reader import read_csv
from plaquecp.io.tables.dates import parse_dates
from plaquecp.io.tables.grid import Column, Parts, as_text, check_size, name_key, tidy
from plaquecp.io.tables.numerals import decimal_marks, looks_numeric, parse_numbers, plain_numbers

if TYPE_CHECKING:
    import pandas as pd

TableSource: TypeAlias = "str | Path | pd.DataFrame"

MAX_BYTES = 1 << 31
_UNNAMED = re.compile(r"|Unnamed: \d+|__index_level_\d+__")
_UNIT = re.compile(r"\(\D*\)|\[\D*\]|[%-]|[µμmc]m[2²]?|px(/mm)?|years?|a\.u\.")
_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/]*[!?]|#(N/[ABD]|NV|Н/Д)|Err:\d{3}")
"""`#NULL!`, `#DIV/0!` and their kin from SPSS, Excel and LibreOffice, also translated."""
_FOOTER = re.compile(r"((grand )?totals?|sum|mean|average|median):?|```", re.IGNORECASE)


class Sheet:
    """A table's named columns, without its title, units, empty rows and totals."""

    def __init__(self, path: Path, header: list[str], columns: list[Column], line: int) -> None:
        self.path = path
        named = _named_columns(header, columns)
        if not named:
            raise InputError("it has no header row; name its columns.")
        check_size(len(columns[0]), len(columns))
        rows = _data_rows([column for _, column in named])
        self.lines: list[int] = [line + row for row in rows]
        """Each row's line in the file, as a spreadsheet numbers it."""
        self._cells: dict[str, Column] = {}
        self._doubled: set[str] = set()
        for name, column in named:
            if isinstance(column, list):
                column = [tidy(column[row]) for row in rows]
            elif len(rows) < len(column):
                column = column[rows]
            first = self._cells.setdefault(name, column)
            if first is not column and as_text(first) != as_text(column):
                self._doubled.add(name)
        self.columns: list[str] = list(self._cells)

    def __len__(self) -> int:
        return len(self.lines)

    def spellings(self, name: str) -> list[str]:
        """The columns of a name, whatever its case and punctuation. An exact one comes first."""
        return sorted(self._by_key.get(name_key(name), ()), key=name.__ne__)

    def find(self, *names: str) -> str | None:
        """The column of the first of `names` to have one."""
        return next((column for name in names for column in self.spellings(name)), None)

    def filled(self, *names: str) -> str | None:
        """As `find`, passing over empty columns."""
        columns = (column for name in names for column in self.spellings(name))
        return next((column for column in columns if any(as_text(self._column(column)))), None)

    def text(self, column: str) -> list[str]:
        """A column's cells. A spreadsheet's error value, such as `#N/A`, is an empty one."""
        cells = as_text(self._column(column))
        return ["" if cell and _ERROR.fullmatch(cell) else cell for cell in cells]

    def is_numeric(self, column: str) -> bool:
        """Whether a column holds numbers. A typo among them counts, for `numbers` to report."""
        cells = self._cells[column]
        values = plain_numbers(cells) if isinstance(cells, list) else cells
        return looks_numeric(as_text(cells)) if values is None else not np.isnan(values).all()

    def numbers(self, columns: Sequence[str]) -> np.ndarray:
        """Rows by `columns`, NaN where a cell is empty. A cell that is no number is refused."""
        table = np.empty((len(columns), len(self)))
        for index, column in enumerate(columns):
            table[index], faults = self.numbers_and_faults(column)
            refuse(faults, f"{self.path}, ")
        return table.T

    def numbers_and_faults(
        self, column: str, allow_infinite: bool = False
    ) -> tuple[np.ndarray, dict[int, str]]:
        """A column's numbers, and a message for each row whose cell is none."""
        cells = self._column(column)
        values, faults = (
            parse_numbers(cells, lambda: self._marks) if isinstance(cells, list) else (cells, {})
        )
        if not allow_infinite:
            for row in np.flatnonzero(np.isinf(values)).tolist():
                faults[row] = "is not finite; correct it, or leave the cell empty"
        return values, self._located(column, faults)

    def dates(self, column: str) -> np.ndarray:
        """A column as datetime64, NaT where empty. An unclear order of day and month is refused."""
        dates, faults = parse_dates(self.text(column))
        refuse(self._located(column, faults), f"{self.path}, ")
        return dates

    def _column(self, name: str) -> Column:
        if name in self._doubled:
            raise InputError(f"{self.path}: two different columns are named {name!r}; rename one.")
        if name not in self._cells:
            raise InputError(f"{self.path}: it has no column {name!r}.")
        return self._cells[name]

    def _located(self, column: str, faults: dict[int, str]) -> dict[int, str]:
        cells = as_text(self._column(column)) if faults else []
        return {
            row: f"line {self.lines[row]}, column {column}: {cells[row][:60]!r} {fault}."
            for row, fault in faults.items()
        }

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        return gathered((name_key(column), column) for column in self.columns)

    @cached_property
    def _marks(self) -> set[str]:
        texts = [cells for cells in self._cells.values() if isinstance(cells, list)]
        if not any("," in "".join(cells) for cells in texts):
            return set()
        return decimal_marks(cell for cells in texts for cell in cells[:200])


def refuse(faults: dict[int, str], where: str = "") -> None:
    """Stop at the fault of the first row that has one."""
    if faults:
        raise InputError(where + faults[min(faults)])


def read_sheet(source: TableSource, expect: Collection[str] = (), name: str = "the table") -> Sheet:
    """Read a CSV, TSV, XLSX or Parquet file, known by its content, or a DataFrame.

    `expect` holds column names that help to tell the header row, and the worksheet.
    `name` is what messages call a DataFrame.
    """
    path = Path(source if isinstance(source, str | os.PathLike) else name)
    try:
        if not isinstance(source, str | os.PathLike):
            from plaquecp.io.tables.frames import read_frame

            return Sheet(path, *read_frame(source))
        with open(path, "rb") as file:
            whole = file if file.seekable() else io.BytesIO(file.read(MAX_BYTES + 1))
            return Sheet(path, *_read(whole, expect))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except UnicodeError as error:
        raise InputError(
            f"{path}: its text is damaged or mixes encodings; save it as CSV UTF-8."
        ) from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from error


def _read(file: BinaryIO, expect: Collection[str]) -> Parts:
    start = file.read(4)
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if size > MAX_BYTES:
        raise InputError("it is past the limit of 2 GB; split the table.")
    if start == b"PK\x03\x04":
        from plaquecp.io.tables.xlsx_reader import read_xlsx

        return read_xlsx(file, size, expect)
    if start == b"PAR1":
        from plaquecp.io.tables.arrow import read_parquet

        return read_parquet(file)
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError("it is an old .xls workbook or has a password; save it as plain XLSX.")
    return read_csv(file.read(size), expect)


def _named_columns(header: list[str], columns: list[Column]) -> list[tuple[str, Column]]:
    """The columns that have a name. The row names that pandas and R write serve as the id."""
    named = []
    has_id = "id" in map(name_key, header)
    for index, (name, column) in enumerate(zip(map(tidy, header), columns, strict=True)):
        if not _UNNAMED.fullmatch(name):
            named.append((name, column))
        elif not has_id and (index == 0 or name == "__index_level_0__"):
            counting = all(re.fullmatch(r"|0|[1-9]\d*", cell.strip()) for cell in as_text(column))
            if not counting:
                named.append(("id", column))
    return named


def _data_rows(columns: list[Column]) -> list[int]:
    """The rows that are not empty, units under the header, or a summary at the foot."""
    leads: dict[int, str] = {}  # Each row's first filled cell.
    empty: Sequence[int] = range(len(columns[0]))
    for column in columns:
        cells = as_text(column) if empty else []
        leads.update((row, cell) for row in empty if (cell := tidy(cells[row])))
        empty = [row for row in empty if row not in leads]
    rows = sorted(leads)

    def filled(row: int) -> Iterator[str]:
        return filter(None, (tidy(as_text(column[row : row + 1])[0]) for column in columns))

    if len(rows) > 1 and all(map(_UNIT.fullmatch, filled(rows[0]))):
        del rows[0]
    while len(rows) > 1 and _FOOTER.fullmatch(leads[rows[-1]]):
        if not all(looks_numeric([cell]) for cell in list(filled(rows[-1]))[1:]):
            break
        del rows[-1]
    return rows
