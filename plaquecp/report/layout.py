"""Laying results out: as aligned text, and as JSON."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from plaquecp.stats.intervals import Estimate
from plaquecp.version import __version__

SCHEMA = 1
"""Rises when a key changes its meaning or goes."""


def estimate_text(found: Estimate, form: str = ".1%") -> str:
    if math.isnan(found.value):
        return "no cases"
    span = "" if math.isnan(found.low) else f" ({found.low:{form}} to {found.high:{form}})"
    return f"{found.value:{form}}".rjust(6) + span


def columns_table(corner: str, columns: dict[str, dict[str, str]]) -> list[list[str]]:
    """The cells that all the named columns have, as rows under a header."""
    first, *others = cells = columns.values()
    names = [name for name in first if all(name in column for column in others)]
    return [[corner, *columns], *([name, *(column[name] for column in cells)] for name in names)]


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows)


def json_text(document: Mapping[str, Any]) -> str:
    """A document under its schema and release. A number that is undefined is null."""
    whole = {"schema": SCHEMA, "plaquecp": __version__, **document}
    return json.dumps(_plain(whole), indent=2, allow_nan=False)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
