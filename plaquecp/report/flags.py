"""What deserves a second look in a plaque that was measured."""

from collections.abc import Sequence

import cv2
import numpy as np

from plaquecp.features.clinical import NO_SCALE
from plaquecp.features.registry import Features
from plaquecp.features.undefined import NO_LUMEN
from plaquecp.pipeline.prepare import Prepared

Flags = dict[str, str]
"""Each finding in a few words that are the same for every case, and maybe a detail."""

FEW_PIXELS = 200
CLIPPED_SHARE = 0.2
ODD_SIZE = 4
"""Robust standard deviations from the study's median, of the logarithm of the area."""


def flags_of(prepared: Prepared, features: Features) -> Flags:
    row, scan, region, plaque = prepared.row, prepared.scan, prepared.region, prepared.plaque
    assert scan and region and plaque
    levels, area = plaque.pixels[plaque.tissue], np.count_nonzero(region.mask)
    pieces = cv2.connectedComponents(region.mask.view(np.uint8))[0] - 1
    white = np.count_nonzero(levels == 255) / len(levels)
    colored, marked = (float(row[share] or 0) for share in ("colored_share", "marked_share"))
    drawn = row["outline"] not in ("cut-out", "nonzero", "whole")
    at_edge = any(
        own.start == 0 or own.stop == side for own, side in zip(region.box, scan.shape, strict=True)
    )
    reasons = dict.fromkeys(note.partition(": ")[2] for note in features.notes)
    undefined = [why for why in reasons if why not in (NO_SCALE.reason, NO_LUMEN.reason)]
    checks = (
        ("Color left out", colored > 0, f"{100 * colored:.2g}% of the plaque"),
        ("Calipers or lettering left out", marked > 0, f"{100 * marked:.2g}% of the plaque"),
        ("Outline in pieces", pieces > 1, str(pieces)),
        ("Outline reaches the scan's edge", drawn and at_edge, ""),
        ("Very few pixels", area < FEW_PIXELS, str(area)),
        ("One gray level only", levels.min() == levels.max(), ""),
        ("Much is pure white", white > CLIPPED_SHARE, f"{white:.0%}"),
        ("Note on the outline", row["notes"], str(row["notes"])),
        ("Some features are missing", undefined, "; ".join(undefined)),
        ("Not normalized", row["normalization"] == "none", ""),
        ("No scale", row["px_per_mm"] is None, ""),
        ("No lumen marked", row["px_per_mm"] and plaque.lumen_edge is None, ""),
        ("Lossy compression", scan.lossy, ""),
    )
    return {name: detail for name, holds, detail in checks if holds}


def odd_sizes(areas: Sequence[float]) -> np.ndarray:
    """Which areas lie so far from the rest that a scale or an outline may be wrong."""
    logs = np.log(areas)
    known = logs[np.isfinite(logs)]
    if len(known) < 10:
        return np.zeros(len(logs), bool)
    center = np.median(known)
    spread = max(1.4826 * np.median(np.abs(known - center)), 0.25)
    return np.abs(logs - center) > ODD_SIZE * spread
