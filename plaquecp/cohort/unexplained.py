"""The columns that nobody has given a role. They may name patients, visits or plaques."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from plaquecp.cohort.table import Table
from plaquecp.columns import FAMILIES, LEADING
from plaquecp.errors import InputError
from plaquecp.io.tables.clues import comparable, names_occasion
from plaquecp.io.tables.grid import name_key


@dataclass(frozen=True)
class Unexplained:
    name: str
    cells: list[str]
    """One for each row of the table, made `comparable`."""
    kind: Literal["feature", "carried", "other"]


def unexplained(table: Table, explained: Collection[str] = ()) -> Iterator[Unexplained]:
    """The columns of both files, and of the case list, that are not taken or `explained`."""
    skipped = {name_key(name) for name in (*LEADING, *table.taken, *table.named.values())}
    skipped.update(map(name_key, explained))
    for sheet in filter(None, (table.extra, table.sheet)):
        for name in sheet.columns:
            family = name.lower().partition("_")[0]
            if name_key(name) in skipped or family == "diagnostics":
                continue
            if table.is_ours and family in FAMILIES and sheet is table.sheet:
                continue
            with suppress(InputError):  # Two columns of one name matter only once they are used.
                feature = sheet is table.sheet and not table.is_ours and sheet.is_numeric(name)
                if feature and not names_occasion(name):
                    values = sheet.numbers_and_faults(name)[0]
                    if (values[np.isfinite(values)] % 1).any():
                        continue
                cells = comparable(sheet.text(name))
                if sheet is table.extra:
                    cells = [cells[rows[0]] if rows else "" for rows in table.matches]
                yield Unexplained(name, cells, "feature" if feature else "other")
    for name in table.carried.columns[1:]:
        if name_key(name) not in skipped:
            yield Unexplained(name, table.carried.text(name), "carried")
