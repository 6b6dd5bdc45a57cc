"""Reading CSV and TSV files."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO, TextIO

import chardet
import clevercsv

from plaquecp.columns import IDENTITY
from plaquecp.errors import InputError
from plaquecp.io.tables.formulas import restore
from plaquecp.io.tables.grid import (
    HEADER_ROWS,
    Column,
    Grid,
    check_size,
    find_header,
    name_key,
    stack,
)

MAX_LINE = 1 << 20
_MAIL = ("utf-7", "hz")  # Plain ASCII such as CD4+CD8- can pass for these.
_SAMPLE = 1 << 16
_BLOCK = 1 << 22
_WIDE = 32
"""A table with more columns is one of features, which a program wrote."""


def read_csv(file: BinaryIO, size: int, expect: Collection[str]) -> Grid:
    sample = _telling_lines(file)
    encoding = chardet.detect(sample, prefer_superset=True, exclude_encodings=_MAIL)["encoding"]
    if encoding is None:
        raise InputError("it is not a CSV, TSV, XLSX or Parquet file; save it as one of those.")
    file.seek(0)
    try:
        with io.TextIOWrapper(file, encoding) as text:
            return _read(_lines(text), size, expect)
    except (UnicodeError, LookupError) as error:
        raise InputError("its text is damaged or mixes encodings; save it as CSV UTF-8.") from error


def _telling_lines(file: BinaryIO) -> bytes:
    """The first line and those that are not plain ASCII, however far down they are."""
    sample = bytearray(file.readline(MAX_LINE))
    while len(sample) < 2 * MAX_LINE and (line := file.readline(MAX_LINE)):
        if not line.isascii():
            sample += line
    return bytes(sample)


def _lines(text: TextIO) -> Iterator[str]:
    while line := text.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise InputError(f"a line is past the limit of {MAX_LINE:,} characters.")
        yield line.replace("\0", "")


def _delimiter(lines: list[str]) -> str:
    sample = ""
    for count, line in enumerate(lines):
        if count > 3 and len(sample) > _SAMPLE and not sample.count('"') % 2:
            break
        sample += line
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=[",", ";", "\t", "|"])
    if dialect is None:
        raise InputError("its columns cannot be told apart; save it as CSV UTF-8 or as XLSX.")
    return dialect.delimiter or ","  # A single column has none.


def _read(lines: Iterator[str], size: int, expect: Collection[str]) -> Grid:
    top = list(islice(lines, 2 * HEADER_ROWS))
    delimiter = _delimiter(top)
    try:
        rows = list(
            islice(csv.reader(top, delimiter=delimiter, skipinitialspace=True), HEADER_ROWS)
        )
    except csv.Error as error:
        raise InputError(f"it is not a table: {error}.") from error
    above = find_header(rows, expect)
    lines = chain(top, lines)
    *_, header = islice(_rows(lines, delimiter, 1), above + 1)
    check_size(1, len(header))
    blocks = _blocks(lines, header, delimiter, above + 2, size, expect)
    columns = [
        [restore(cell) for cell in column] if isinstance(column, list) else column
        for column in stack(blocks, len(header))
    ]
    first = above + 2
    return Grid(list(map(restore, header)), columns, range(first, first + len(columns[0])))


def _rows(lines: Iterable[str], delimiter: str, line: int) -> Iterator[list[str]]:
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            yield row
            line += 1
    except csv.Error as error:
        raise InputError(
            f'line {line} has a quotation mark (") that is not closed at the end of its cell; '
            "close it or remove it."
        ) from error


def _blocks(
    lines: Iterator[str],
    header: list[str],
    delimiter: str,
    line: int,
    size: int,
    expect: Collection[str],
) -> Iterator[list[Column]]:
    """The columns, a few megabytes at a time. `line` is the number of the first of `lines`."""
    width = len(header)
    packer = None
    if width > _WIDE and size > _BLOCK // 2:
        from plaquecp.io.tables.csv_packer import Packer

        names = set(map(name_key, (*expect, *IDENTITY)))
        text = {i for i, name in enumerate(header) if i < _WIDE or name_key(name) in names}
        packer = Packer(width, delimiter, text)
    while block := _take_block(lines, width):
        columns = packer.parse(block) if packer else None
        if columns is None:
            cells = _split(block, delimiter, width, line)
            columns = packer.pack(cells) if packer else list(cells)
        line += len(columns[0])
        yield columns


def _take_block(lines: Iterator[str], width: int) -> list[str]:
    """Some lines, which do not end inside a quoted cell."""
    block, length, quotes = [], 0, 0
    for line in lines:
        block.append(line)
        length += max(len(line), width, 64)
        quotes += line.count('"') if '"' in line else 0
        if length > (2 * _BLOCK if quotes % 2 else _BLOCK):
            break
    return block


def _split(block: list[str], delimiter: str, width: int, line: int) -> list[list[str]]:
    rows = list(_rows(block, delimiter, line))
    if width > _WIDE and 1 < len(rows[-1]) < width and not block[-1].endswith("\n"):
        raise InputError(f"it is cut off in line {line + len(rows) - 1}; copy or write it again.")
    for number, row in enumerate(rows, line):
        if "".join(row[width:]).strip():
            raise InputError(
                f"line {number} has {len(row)} cells and the header {width}; name every column, "
                f"and put quotation marks around a cell that holds {delimiter!r}."
            )
        row[width:] = [""] * (width - len(row))
    return [list(column) for column in zip(*rows, strict=True)]
