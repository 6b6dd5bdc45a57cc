"""What deserves a second look in a plaque that was measured."""

from collections.abc import Sequence

import cv2
import numpy as np

from plaquecp.features.clinical import NO_SCALE
from plaquecp.features.registry import Features
from plaquecp.features.undefined import NO_LUMEN
from plaquecp.pipeline.prepare import Prepared
from plaquecp.preprocess.nearest import spread, widened
from plaquecp.scan import Region, Scan

Flags = dict[str, str]
"""Each finding in a few words that are the same for every case, and maybe a detail."""

NO_EDGE = "Outline follows no edge in the scan"
FEW_PIXELS = 200
CLIPPED_SHARE = 0.2
ODD_SIZE = 4
"""Robust standard deviations from the study's median, of the logarithm of the area."""
LEAST_ALIGNMENT = 0.1
LEAST_CONTRAST = 0.4

_SIDE, _BLUR, _RING = 48, 1.5, 8
"""An outline is judged at the area of a square of this side, so that its size plays no part."""


def flags_of(prepared: Prepared, features: Features) -> Flags:
    row, scan, region, plaque = prepared.row, prepared.scan, prepared.region, prepared.plaque
    assert scan and region and plaque
    levels, area = plaque.pixels[plaque.tissue], np.count_nonzero(region.mask)
    pieces = cv2.connectedComponents(region.mask.view(np.uint8))[0] - 1
    white = np.count_nonzero(levels == 255) / len(levels)
    colored, marked = (float(row[share] or 0) for share in ("colored_share", "marked_share"))
    drawn = row["outline"] not in ("cut-out", "nonzero", "whole")
    is_traced = drawn and not region.mask.all()  # A box is a sample, and claims no edge.
    at_edge = any(
        own.start == 0 or own.stop == side for own, side in zip(region.box, scan.shape, strict=True)
    )
    reasons = dict.fromkeys(features.reasons)
    undefined = [why for why in reasons if why not in (NO_SCALE.reason, NO_LUMEN.reason)]
    checks = (
        ("Color left out", colored > 0, f"{100 * colored:.2g}% of the plaque"),
        ("Calipers or lettering left out", marked > 0, f"{100 * marked:.2g}% of the plaque"),
        ("Outline in pieces", pieces > 1, str(pieces)),
        ("Outline reaches the scan's edge", drawn and at_edge, ""),
        (NO_EDGE, is_traced and area >= FEW_PIXELS and follows_no_edge(scan, region), ""),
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


def follows_no_edge(scan: Scan, region: Region) -> bool:
    """Whether the scan neither changes across an outline nor differs between its two sides.

    A plaque is brighter than the lumen and darker than the wall, so the direction of a change is
    ignored. So is the grain that all tissue has along the skin, which any flat outline would fit.
    """
    shrink = min(1, _SIDE / np.sqrt(np.count_nonzero(region.mask)))
    window = widened(region.box, round(2 * _RING / shrink), scan.shape)
    gray: np.ndarray = scan.gray(window).astype(np.float32)
    mask: np.ndarray = region.within(window).astype(np.float32)
    size = [max(2, round(shrink * side)) for side in mask.shape[::-1]]
    gray, mask = (cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (gray, mask))
    # The root keeps bright echoes from outweighing the faint edge of a dark plaque.
    gray, mask = (cv2.GaussianBlur(each, (0, 0), _BLUR) for each in (np.sqrt(gray.clip(0)), mask))
    inside = mask > 0.5
    ring = spread(inside, _RING) & ~inside
    if not (inside.any() and ring.any()):
        return False
    change, border = _undirected_gradient(gray), _undirected_gradient(mask)
    grain = np.average(change, weights=abs(border))
    alignment = ((change - grain) * border.conj()).real.sum()
    contrast = abs(gray[inside].mean() - gray[ring].mean())
    return bool(
        alignment <= LEAST_ALIGNMENT * abs(change * border).sum()
        and contrast <= LEAST_CONTRAST * gray[inside | ring].std()
    )


def _undirected_gradient(picture: np.ndarray) -> np.ndarray:
    """Complex, with its angle doubled, so that opposite directions are equal."""
    down, across = np.gradient(picture)
    gradient = across + 1j * down
    return np.asarray(gradient**2 / (abs(gradient) + 1e-9))


def odd_sizes(areas: Sequence[float]) -> np.ndarray:
    """Which areas lie so far from the rest that a scale or an outline may be wrong."""
    logs = np.log(areas)
    known = logs[np.isfinite(logs)]
    if len(known) < 10:
        return np.zeros(len(logs), bool)
    center = np.median(known)
    spread = max(1.4826 * np.median(np.abs(known - center)), 0.25)
    return np.abs(logs - center) > ODD_SIZE * spread
