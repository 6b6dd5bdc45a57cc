"""The layout of a feature table."""

from collections.abc import Iterable
from typing import Any

TABLE_VERSION = 2
"""Rises when a column changes its meaning."""

IDENTITY = {"id": str, "patient": str, "side": str, "label": str, "visit": str}

PROVENANCE = {
    "image": str,
    "outline": str,  # The outline's file, or `cut-out`, `nonzero` or `whole`.
    "frame": int,
    "image_format": str,
    "compression": str,  # `lossy` or `lossless`.
    "image_width": int,
    "image_height": int,
    "normalization": str,  # `references`, `declared` or `none`.
    "blood": float,
    "adventitia": float,
    "px_per_mm": float,  # The scan's own scale, across; empty where unknown.
    "px_per_mm_down": float,
    "colored_share": float,
    "marked_share": float,  # What white and gray calipers and lettering hide.
    "settings": str,  # `Settings.changes()`: empty for the defaults.
    "table_version": int,
    "notes": str,
    "error": str,
}

LEADING: dict[str, type] = IDENTITY | PROVENANCE
"""The columns before the features, with their types. Every later column is a float feature."""

TEXTURE = ("sf", "sgldm", "glds", "ngtdm", "sfm", "tem", "fdta", "fps", "runl")
FAMILIES = (*TEXTURE, "morph", "shape", "clinical")
"""A feature's column is `<family>_<name>`."""

Row = dict[str, str | int | float | None]
"""A row of a table. A missing value is "" for text, and None or NaN for a number."""


def split_row(row: Row) -> tuple[list[Any], list[Any]]:
    """A row's leading cells, and its features."""
    values = list(row.values())
    return values[: len(LEADING)], values[len(LEADING) :]


_GROUPS = dict.fromkeys(TEXTURE, "texture") | {
    "morph": "spectra",
    "shape": "shape",
    "clinical": "clinical",
}


def feature_groups(names: Iterable[str]) -> list[str]:
    """Name each column's group: `texture`, `spectra`, `shape`, `clinical` or `other`."""
    return [_GROUPS.get(str(name).partition("_")[0], "other") for name in names]
