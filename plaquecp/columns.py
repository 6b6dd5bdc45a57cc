"""The layout of a feature table."""

from collections.abc import Iterable
from typing import Any, NamedTuple

TABLE_VERSION = 2
"""Rises when a column changes its meaning."""

IDENTITY = {
    **dict.fromkeys(("id", "patient", "side", "label", "visit", "plaque", "view"), str),
    "follow_up": float,
    "follow_up_unit": str,  # `day`, `week`, `month` or `year`, where the case list's heading says.
}

POSITION = dict.fromkeys(("outline_left", "outline_top", "outline_width", "outline_height"), int)
"""The box around an outline, in the scan's pixels."""

ANSWER_MARKS = ("prediction_set", "credibility", "source_check", "risk_third")
"""A table of a model's answers has one of these columns."""

PATIENT_MARK = "patient:"
"""Begins the `unexplained` values of a column that may name patients."""

PROVENANCE = {
    "image": str,
    "outline": str,  # The outline's file, or `cut-out`, `nonzero` or `whole`.
    "frame": int,
    **POSITION,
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
    # JSON. For each unused column of the case list that groups scans as patients, visits or
    # plaques would: the first scan with this row's value.
    "unexplained": str,
    "settings": str,  # `Settings.changes()`: empty for the defaults.
    "table_version": int,
    "notes": str,
    "error": str,
}

LEADING: dict[str, type] = IDENTITY | PROVENANCE
"""The columns before the features, with their types. Every later column is a float feature."""


class Family(NamedTuple):
    words: str
    """What a methods paragraph calls it."""
    group: str
    """The default measure gives every group the same weight."""
    is_default: bool = True


FAMILIES = {
    "sf": Family("first-order statistics", "texture"),
    "sgldm": Family("gray-level dependence matrices", "texture"),
    "glds": Family("gray-level differences", "texture"),
    "ngtdm": Family("neighborhood gray-tone differences", "texture"),
    "sfm": Family("the statistical feature matrix", "texture"),
    "tem": Family("Laws' texture energy", "texture"),
    "fdta": Family("fractal dimension", "texture"),
    "fps": Family("the Fourier power spectrum", "texture"),
    "runl": Family("run lengths", "texture"),
    "morph": Family("morphological pattern spectra", "spectra"),
    "shape": Family("shape", "shape"),
    "clinical": Family("clinical measures", "clinical"),
    "coarse": Family("texture at half and quarter resolution", "coarse", is_default=False),
    "around": Family("texture of the rim and the surroundings", "around", is_default=False),
}
"""A feature's column is `<family>_<name>`."""

TEXTURE = tuple(name for name, family in FAMILIES.items() if family.group == "texture")
DEFAULT_FAMILIES = tuple(name for name, family in FAMILIES.items() if family.is_default)
FAMILY_SETS = {"texture": TEXTURE, "default": DEFAULT_FAMILIES, "all": tuple(FAMILIES)}
"""Words that stand for several families."""

PLAQUE_TYPE = "clinical_plaque_type"
"""The one feature that is a category."""

Row = dict[str, str | int | float | None]
"""A row of a table. A missing value is "" for text, and None or NaN for a number."""


def split_row(row: Row) -> tuple[list[Any], list[Any]]:
    """A row's leading cells, and its features."""
    values = list(row.values())
    return values[: len(LEADING)], values[len(LEADING) :]


def feature_groups(names: Iterable[str]) -> list[str]:
    """Name each column's group: that of its family, or else `other`."""
    families = (FAMILIES.get(str(name).partition("_")[0]) for name in names)
    return [family.group if family else "other" for family in families]
