"""Reading CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from plaquecp.errors import InputError
from plaquecp.io.tables.formulas import restore
from plaquecp.io.tables.grid import HEADER_ROWS, Parts, check_size, count_expected, find_header

MAX_LINE = 1 << 20
_MAIL = ("utf-7", "hz")  # Plain ASCII such as CD4+CD8- can pass for these.
_LEFT_OVER = re.compile(r'[\t;|"]|(?<!\d),(?! )|,(?![\d ])')  # Not the comma of `1,5` or `a, b`.
_LARGE = 1 << 21
_WIDE = 32
"""A table with more columns is one of features, which a program wrote."""

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


def read_csv(data: bytes, expect: Collection[str]) -> Parts:
    data = _as_utf8(data).replace(b"\0", b"")
    top = list(islice(_lines(data), HEADER_ROWS))
    marks = [mark for mark in "\t;|," if any(mark in line for line in top)]
    delimiter = max(marks or ",", key=lambda mark: _fit(_split(top, mark), expect))
    first_rows = _split(top, delimiter)
    above = find_header(first_rows, expect)
    header = first_rows[above]
    check_size(sum(1 for _ in io.BytesIO(data)) - above - 1, len(header))
    rows = _rows(data, delimiter, above, len(header))
    if len(data) > _LARGE and len(header) > _WIDE:
        from plaquecp.io.tables.arrow import read_large_csv

        columns = read_large_csv(data, delimiter, first_rows, above, rows, expect)
    else:
        columns = [list(column[1:]) for column in zip(header, *rows, strict=True)]
    columns = [list(map(restore, c)) if isinstance(c, list) else c for c in columns]
    return list(map(restore, header)), columns, above + 2


def _as_utf8(data: bytes) -> bytes:
    if data.isascii():
        return data
    import chardet

    # The lines that are not plain ASCII tell the encoding, however far down they are.
    lines = io.BytesIO(data)
    telling = (line for line in lines if not line.isascii())
    sample = lines.readline() + b"".join(islice(telling, 1000))
    encoding = chardet.detect(sample, prefer_superset=True, exclude_encodings=_MAIL)["encoding"]
    if encoding is None:
        raise InputError("it is not a CSV, TSV, XLSX or Parquet file; save it as one of those.")
    return data if encoding == "utf-8" else data.decode(encoding).encode()


def _lines(data: bytes) -> Iterator[str]:
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    while line := text.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise InputError(f"a line is past the limit of {MAX_LINE:,} characters.")
        yield line


def _split(lines: list[str], delimiter: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"it is not a table: {error}.") from error


def _fit(rows: list[list[str]], expect: Collection[str]) -> tuple[int, float, int]:
    """How well a delimiter split some rows: by known names, even widths and few marks left."""
    split = [row for row in rows if any(map(str.strip, row[1:]))]
    names = max((count_expected(row[:_WIDE], expect) for row in split), default=0)
    even = max(Counter(map(len, split)).values(), default=0) / max(len(rows), 1)
    cells = "\n".join(cell.strip() for row in rows for cell in row[:_WIDE])
    return names, even, -len(_LEFT_OVER.findall(cells))


def _rows(data: bytes, delimiter: str, above: int, width: int) -> Iterator[list[str]]:
    """The rows under the header, each filled up to its width."""
    line, row = 0, list[str]()
    try:
        reader = csv.reader(_lines(data), delimiter=delimiter, skipinitialspace=True, strict=True)
        for line, row in enumerate(reader, 1):
            if "".join(row[width:]).strip() and line > above:
                raise InputError(
                    f"line {line} has {len(row)} cells and the header {width}; name every column, "
                    f"and put quotation marks around a cell that holds {delimiter!r}."
                )
            if line > above + 1:
                yield row[:width] + [""] * (width - len(row))
    except csv.Error as error:
        raise InputError(
            f'line {line + 1} has a quotation mark (") that is not closed at the end of its cell; '
            "close it or remove it."
        ) from error
    if width > _WIDE and 1 < len(row) < width and not data.endswith((b"\n", b"\r")):
        raise InputError(f"it is cut off in line {line}; copy or write it again.")
