"""Writing tables as CSV, TSV, XLSX or Parquet."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np

from plaquecp.columns import LEADING, Row
from plaquecp.errors import InputError
from plaquecp.io.atomic import is_stream, replacing
from plaquecp.io.filenames import printable
from plaquecp.io.tables.formulas import disarm

ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write_table(
    rows: Iterable[Row],
    path: str | Path | None,
    types: Mapping[str, type] = LEADING,
    at_least: int = 0,
) -> None:
    """Write rows as they come, under the first one's keys; those not in `types` are floats.

    The format goes by the ending of `path`, and no path means CSV on standard output. A path
    that cannot be written fails before any row is asked for, and no failure leaves half a file.
    A format that cannot hold `at_least` rows is refused at the first one.
    """
    if path is None or str(path) == "-":
        sys.stdout.flush()
        _write(sys.stdout.buffer, ".csv", iter(rows), types, at_least)
        return
    path = Path(path)
    ending = path.suffix.lower()
    if ending not in ENDINGS and not is_stream(path):
        raise InputError(f"{path}: end the name in one of {', '.join(ENDINGS)} to choose a format.")
    with replacing(path) as file:
        _write(file, ending, iter(rows), types, at_least)


def _write(
    file: BinaryIO, ending: str, rows: Iterator[Row], types: Mapping[str, type], at_least: int
) -> None:
    if (first := next(rows, None)) is not None:
        types = {name: types.get(name, float) for name in first}
        rows = chain([first], rows)
    split = _split(rows, types)
    types = {printable(name): kind for name, kind in types.items()}
    if ending == ".parquet":
        from plaquecp.io.tables.arrow import write_parquet

        write_parquet(file, types, split)
    elif ending == ".xlsx":
        from plaquecp.io.tables.xlsx_writer import write_xlsx

        write_xlsx(file, types, _spell(split, types), at_least)
    else:
        _write_csv(file, types, _spell(split, types), "\t" if ending == ".tsv" else ",")


def _split(rows: Iterator[Row], types: Mapping[str, type]) -> Iterator[tuple[list, np.ndarray]]:
    """Each row as its text and whole numbers, and its floats."""
    floats = [name for name, kind in types.items() if kind is float]
    others = [(name, kind) for name, kind in types.items() if kind is not float]
    for row in rows:
        if not row.keys() <= types.keys():
            raise ValueError(f"the first row lacks the columns {sorted(row.keys() - types.keys())}")
        cells = [_cell(row.get(name), kind) for name, kind in others]
        yield cells, np.array(list(map(row.get, floats)), float)


def _cell(value: str | float | None, kind: type) -> str | int | None:
    if value is None or value != value or value == "":
        return None if kind is int else ""
    return int(value) if kind is int else printable(str(value))


def _spell(
    rows: Iterator[tuple[list, np.ndarray]], types: Mapping[str, type]
) -> Iterator[list[str]]:
    """Each row as text, its floats in the fewest digits that read back exactly."""
    places = [index for index, kind in enumerate(types.values()) if kind is not float]
    for others, floats in rows:
        # One call for the row, in place of a `repr` for each float.
        spelled = msgspec.json.encode(floats.tolist()).decode()[1:-1].replace("null", "")
        cells = spelled.split(",") if floats.size else []
        for index in np.flatnonzero(np.isinf(floats)).tolist():
            cells[index] = str(floats[index])
        for index, cell in zip(places, others, strict=True):
            cells.insert(index, "" if cell is None else str(cell))
        yield cells


def _write_csv(
    file: BinaryIO, types: Mapping[str, type], rows: Iterator[list[str]], delimiter: str
) -> None:
    def write(cells: Iterable[str]) -> None:
        file.write(f"{delimiter.join(cells)}\n".encode())
        file.flush()

    texts = [index for index, kind in enumerate(types.values()) if kind not in (int, float)]
    write(map(_quoted, types))
    for cells in rows:
        for index in texts:
            cells[index] = _quoted(cells[index])
        write(cells)


def _quoted(text: str) -> str:
    text = disarm(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
