"""The scan around a plaque, standardized as the plaque is."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from plaquecp.errors import InputError
from plaquecp.plaque import Surroundings, check_size
from plaquecp.preprocess.depth import plain_levels
from plaquecp.preprocess.nearest import spread, widened
from plaquecp.preprocess.normalize import References, to_8_bits
from plaquecp.preprocess.overlay import find_overlay
from plaquecp.preprocess.resample import Grid
from plaquecp.scan import Box, Region, Scale, Scan
from plaquecp.settings import Settings

ASSUMED_PX_PER_MM = 20
"""Turns the widths of bands into pixels where a scan has no scale."""

_BLACK, _WHITE = 8, 250
_CELL = 4
"""The scanned field is looked for in every fourth row and column."""


def surroundings_of(
    scan: Scan,
    region: Region,
    others: Sequence[Region],
    lumen: Region | None,
    anchors: References | None,
    scale: Scale | None,
    settings: Settings,
) -> Surroundings | None:
    """What lies around `region`, less the `others`. None if that is blank."""
    own = scale or (ASSUMED_PX_PER_MM, ASSUMED_PX_PER_MM)
    px_per_mm = (settings.resampling_px_per_mm or scale[0]) if scale else ASSUMED_PX_PER_MM
    reach = math.ceil(max(*settings.around_band_mm, settings.around_rim_mm) * max(own))
    reach += math.ceil(2 * max(1, max(own) / px_per_mm))  # As far as interpolation reads.
    rows, columns = box = widened(region.box, reach, scan.shape)
    check_size(rows.stop - rows.start, columns.stop - columns.start)
    gray, outline = scan.gray(box), region.within(box)
    blood = np.zeros_like(outline) if lumen is None else lumen.within(box)

    near = spread(outline, reach) & ~outline
    shown = near & np.isfinite(gray) & ~_blank(scan, box, gray, near & ~blood, region)
    if np.count_nonzero(shown) <= np.count_nonzero(near) / 4:
        return None
    for other in others:
        shown &= ~other.within(box)
    shown |= outline
    hidden = find_overlay(scan, Region(rows.start, columns.start, shown), gray).hidden
    tissue = shown if hidden is None else shown & ~hidden
    if not tissue.any():
        raise InputError("color or marks hide all that is around the plaque")

    grid = Grid.between(gray.shape, own, px_per_mm)
    return Surroundings(
        pixels=grid.levels(to_8_bits(scan, gray, anchors, settings), tissue | ~(near | outline)),
        px_per_mm=px_per_mm,
        outline=grid.sampled(outline),
        shown=grid.sampled(shown),
        overlay=None if hidden is None else grid.mask(hidden),
        lumen=None if lumen is None else grid.sampled(blood),
    )


def _blank(
    scan: Scan, box: Box, gray: np.ndarray, doubted: np.ndarray, region: Region
) -> np.ndarray:
    """The `doubted` pixels of `box` that are background: flat, and not amid the scan's echoes.

    Black blood and shadows are flat too, but have echoes on both sides.
    """
    levels, square = plain_levels(scan, gray), np.ones((3, 3), np.uint8)
    is_level = cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, square) <= (1 if scan.lossy else 0)
    flat = spread(is_level, 1) & doubted
    if not flat.any():
        return flat
    sparse = plain_levels(scan, scan.gray((slice(None, None, _CELL),) * 2))
    varies = (sparse != np.roll(sparse, 1, axis=0)) & (sparse != np.roll(sparse, 1, axis=1))
    echoes = cv2.blur(varies.astype(np.float32), (9, 9)) > 0.5  # Lettering is not so dense.
    own = region.within((slice(0, scan.shape[0]), slice(0, scan.shape[1])))[::_CELL, ::_CELL]
    if not (echoes & ~spread(own, 2)).any():
        return flat & ((levels <= _BLACK) | (levels >= _WHITE))
    borders, _ = cv2.findContours(
        (echoes | own).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    hull = cv2.convexHull(np.concatenate(borders)) * _CELL
    field = cv2.fillConvexPoly(np.zeros(scan.shape, np.uint8), hull.astype(np.int32), (1,))
    return flat & spread(field == 0, _CELL)[box]
