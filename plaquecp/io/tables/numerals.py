"""Numbers as people type them: decimal commas, grouped thousands, words for a missing value."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

import numpy as np

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "-", "–", "—", ".", "?"}
    | {"missing", "unknown", "not available", "not applicable", "#null!"}
)

_DECIMAL = re.compile(r"[+-]?(?:\d+(?:([.,])\d*)?|([.,])\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?", re.ASCII)
_TWO_WAYS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}", re.ASCII)
_QUANTITY = re.compile(r"[<>≤≥~]?\s*[+-]?[\d.,]*\d\s*(%|°|[μmc]m[23^]?|px(/mm)?|y|yrs?|years?)?")
_INFINITE = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE | re.ASCII)
_NOT_PLAIN = re.compile(r"[^0-9eE.+\-\n]")


def looks_numeric(cells: Iterable[str]) -> bool:
    """Whether half of the filled cells or more are numbers, if need be with a unit."""
    filled = [cell for cell in map(_plain, cells) if cell.lower() not in MISSING]
    forms = (_DECIMAL, _GROUPED, _QUANTITY, _INFINITE)
    numbers = sum(any(form.fullmatch(cell) for form in forms) for cell in filled)
    return 0 < len(filled) <= 2 * numbers


def plain_numbers(cells: Sequence[str]) -> np.ndarray | None:
    """The cells as floats, if a program could have written them all."""
    if _NOT_PLAIN.search("\n".join(cells)):
        return None
    try:
        return np.array([float(cell) if cell else math.nan for cell in cells])
    except ValueError:
        return None


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell can only mean as its decimal mark."""
    marks = set()
    for cell in map(_plain, cells):
        if _TWO_WAYS.fullmatch(cell):
            continue
        if number := _DECIMAL.fullmatch(cell):
            marks.add(number[1] or number[2])
        elif number := _GROUPED.fullmatch(cell):
            marks.add(number[2])
    return marks & {".", ","}


def parse_numbers(
    cells: Sequence[str], sheet_marks: Callable[[], set[str]]
) -> tuple[np.ndarray, dict[int, str]]:
    """The cells as floats, and for each that is no number, by its row, what is wrong with it.

    The mark in 1,234 or 1.234 is the decimal one if the column, or else the sheet, shows so.
    """
    plain = plain_numbers(cells)
    if plain is not None and not (all(map(_could_be_whole, cells)) and sheet_marks() == {","}):
        return plain, {}
    marks = decimal_marks(cells)
    values, faults = np.full(len(cells), math.nan), {}
    for row, cell in enumerate(map(_plain, cells)):
        if cell.lower() in MISSING:
            continue
        if (unclear := _TWO_WAYS.fullmatch(cell)) and not _is_decimal(
            unclear[1], marks or sheet_marks()
        ):
            whole, fraction = cell.split(unclear[1])
            faults[row] = (
                f"could mean {whole}{fraction} or {whole}.{fraction}0; write it as one of those"
            )
        elif _DECIMAL.fullmatch(cell) or _INFINITE.fullmatch(cell):
            values[row] = float(cell.replace(",", "."))
        elif grouped := _GROUPED.fullmatch(cell):
            values[row] = float(cell.replace(grouped[1], "").replace(",", "."))
        else:
            faults[row] = "is not a number; write the number alone, or leave the cell empty"
    return values, faults


def _is_decimal(mark: str, shown: set[str]) -> bool:
    return shown == {","} if mark == "," else shown != {","}


def _could_be_whole(cell: str) -> bool:
    return "." not in cell or bool(_TWO_WAYS.fullmatch(cell))


def _plain(cell: str) -> str:
    """Full-width digits, no-break spaces and the minus sign as their ASCII kin."""
    if cell.isascii():
        return cell
    # A raised digit is a power or a footnote, never one more digit.
    return unicodedata.normalize("NFKC", re.sub("[²³¹⁰-⁹]", "^", cell)).replace("−", "-")
