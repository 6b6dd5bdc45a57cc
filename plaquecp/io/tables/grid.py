"""The cells of a sheet, whatever its format: where the header is, and how large it may be."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np

from plaquecp.errors import InputError

MAX_ROWS = 2_000_000
MAX_COLUMNS = 16_384
MAX_CELLS = 100_000_000
HEADER_ROWS = 50
"""The header is among this many first rows."""

Column = list[str] | np.ndarray
"""Cells as text or, where they are known to be numbers, as float64 with NaN for an empty one."""

Parts = tuple[list[str], list[Column], int]
"""What a format's reader finds: the header, the columns under it, and their first line."""

_NUMBER = re.compile(r"-?\d[\d.,]*")
_INVISIBLE = dict.fromkeys(map(ord, "\0\x1a\ufeff\u200b\u200e\u200f\u202a\u202c"))


def check_size(rows: int, columns: int, max_cells: int = MAX_CELLS) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > max_cells:
        raise InputError(
            f"its cells span at least {rows:,} rows by {columns:,} columns, past the limit of "
            f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {max_cells:,} cells; "
            "delete any stray cell far from the table, or split the table."
        )


def tidy(cell: str) -> str:
    """A cell without stray spaces and invisible marks, its accents in one Unicode form."""
    if cell.isascii() and cell.isprintable():
        return cell.strip()
    return unicodedata.normalize("NFC", cell.translate(_INVISIBLE)).strip()


@lru_cache(16384)  # Each column of a wide table is held against every usual name.
def name_key(name: str) -> str:
    """What is left of a column's name without letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def words(name: str) -> str:
    """A name in lower case, with single spaces between its words: `followUp_m` is `follow up m`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def as_text(column: Column) -> list[str]:
    if isinstance(column, list):
        return column
    return [number_text(value) for value in column.tolist()]


def number_text(value: float) -> str:
    return repr(value).removesuffix(".0") if value == value else ""


def count_expected(row: Iterable[str], expect: Collection[str]) -> int:
    return len(set(map(name_key, expect)).intersection(map(name_key, row)))


def find_header(rows: Sequence[Sequence[str]], expect: Collection[str]) -> int:
    """The row with the most expected names or, failing those, the first about as wide as any."""
    # A header's first cell may be empty: pandas and R leave their row names so.
    widths = [
        1 + len({cell.strip() for cell in row[1:]} - {""}) if "".join(row).strip() else 0
        for row in rows
    ]
    if not any(widths):
        raise InputError("it is empty; it needs a header row and a row for each case.")
    first_wide = next(index for index, width in enumerate(widths) if width >= 0.75 * max(widths))
    numbered = [any(_NUMBER.fullmatch(cell.strip()) for cell in row) for row in rows]
    likeliest = first_wide
    # A data row with a remark or a stray delimiter can be wider than its header.
    for index in reversed(range(first_wide)):
        if not numbered[likeliest] or widths[index] == 1:
            break
        likeliest = index if widths[index] else likeliest

    def merit(index: int) -> tuple[int, bool, int]:
        data = index > first_wide and numbered[index]
        title = widths[index] == 1 and widths[first_wide] > 2
        names = 0 if data or title else count_expected(rows[index], expect)
        return names, index == likeliest, widths[index]

    return max(range(len(rows)), key=merit)
