"""Bringing gray levels to a common 8-bit scale."""

import cv2
import numpy as np

from plaquecp.errors import InputError
from plaquecp.preprocess.depth import white_level
from plaquecp.preprocess.overlay import find_overlay
from plaquecp.scan import Region, Scan
from plaquecp.settings import Settings

References = tuple[float, float]
"""The scan's own levels of blood and of adventitia."""


def references(
    scan: Scan, blood: float | Region | None, adventitia: float | Region | None
) -> References | None:
    """The two reference levels, each given or the median of a sample. None if there is neither."""
    if blood is None and adventitia is None:
        return None
    if blood is None or adventitia is None:
        missing = "blood" if blood is None else "adventitia"
        raise InputError(f"normalizing needs both blood and adventitia, and {missing} is missing")
    dark, bright = _level(scan, blood, "blood"), _level(scan, adventitia, "adventitia")
    if not (np.isfinite([dark, bright]).all() and dark < bright):
        raise InputError(
            f"adventitia ({bright:g}) must be brighter than blood ({dark:g}); are they swapped?"
        )
    if scan.pixels.dtype == np.uint8 and not 0 <= dark < bright <= 255:
        raise InputError(
            f"blood ({dark:g}) and adventitia ({bright:g}) must be levels of this scan, 0 to 255"
        )
    return dark, bright


def _level(scan: Scan, sample: float | Region, name: str) -> float:
    if not isinstance(sample, Region):
        return float(sample)
    gray = scan.gray(sample.box)
    hidden = find_overlay(scan, sample, gray).hidden
    levels = gray[sample.mask if hidden is None else sample.mask & ~hidden]
    if not levels.size:
        raise InputError(
            f"color or marks hide the whole {name} sample; take it where the scan is clear"
        )
    return float(np.median(levels))


def to_8_bits(
    scan: Scan, levels: np.ndarray, anchors: References | None, settings: Settings
) -> np.ndarray:
    """Map `levels` of `scan` linearly: by the references, or else from its black and white."""
    if anchors:
        dark, bright = anchors
        low, high = settings.normalization_blood_level, settings.normalization_adventitia_level
    else:
        dark, bright = 0, settings.normalization_white_level or white_level(scan)
        low, high = 0, 255

    def mapped(values: np.ndarray) -> np.ndarray:
        # The small excess lets a half round up also where float32 holds it a little short.
        half = 0.5 + (1e-4 if values.dtype.kind == "f" else 0)
        exact = low + (values.astype(float) - dark) * (high - low) / (bright - dark)
        return np.clip(np.floor(exact + half), 0, 255).astype(np.uint8)

    if levels.dtype != np.uint8:
        return mapped(np.nan_to_num(levels))
    return levels if (dark, bright) == (low, high) else cv2.LUT(levels, mapped(np.arange(256)))
