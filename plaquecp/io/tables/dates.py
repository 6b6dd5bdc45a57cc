"""Dates as people type them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import numpy as np

from plaquecp.io.tables.numerals import MISSING

_TIMES = ("", " %H %M", " %H %M %S", " %I %M %p", " %I %M %S %p")
_ONE_WAY = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")


def parse_dates(cells: Sequence[str]) -> tuple[np.ndarray, dict[int, str]]:
    """The cells as datetime64, and for each that is no date, by its row, what is wrong with it.

    The whole column has one order of day and month, which some cell must show.
    """
    readings = {cell: _readings(cell) for cell in set(cells) if cell.lower() not in MISSING}
    shown = {pair.index(None) for pair in readings.values() if pair.count(None) == 1}
    dates, faults = np.full(len(cells), "NaT", "datetime64[s]"), {}
    for row, cell in enumerate(cells):
        if cell not in readings:
            continue
        day_first, month_first = readings[cell]
        if not (day_first or month_first):
            faults[row] = "is not a date; write dates as 2024-01-31"
        elif day_first != month_first and len(shown) != 1:
            faults[row] = "leaves it open whether days or months come first; write 2024-01-31"
        else:
            dates[row] = month_first if shown == {0} else day_first
    return dates, faults


def _readings(cell: str) -> tuple[datetime | None, datetime | None]:
    """The date if days come first, and the date if months do."""
    with suppress(ValueError):
        date = datetime.fromisoformat(cell).replace(tzinfo=None)
        return date, date
    words = re.sub(r"[\s/.,:-]+", " ", cell).strip()
    if clear := _parse(words, _ONE_WAY):
        return clear, clear
    day_first = _parse(words, _DAY_FIRST)
    # Where dates are written with dots, the day comes first.
    dotted = day_first and re.match(r"\d+\.", cell)
    return day_first, None if dotted else _parse(words, _MONTH_FIRST)


def _parse(words: str, layouts: Sequence[str]) -> datetime | None:
    for time in _TIMES:
        for layout in layouts:
            if (layout + time).count(" ") == words.count(" "):
                with suppress(ValueError):
                    return datetime.strptime(words, layout + time)
    return None
