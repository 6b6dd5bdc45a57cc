"""From a scan and one outline to the plaque that is measured."""

import math
from functools import partial

import numpy as np

from plaquecp.errors import InputError
from plaquecp.plaque import Plaque, check_size
from plaquecp.preprocess.nearest import facing, grown, rim_of, widened
from plaquecp.preprocess.normalize import References, to_8_bits
from plaquecp.preprocess.overlay import Overlay, find_overlay
from plaquecp.preprocess.resample import Grid
from plaquecp.preprocess.surroundings import surroundings_of
from plaquecp.scan import Outlines, Region, Scale, Scan
from plaquecp.settings import Settings, check_scale

MAX_COLORED_SHARE = 1 / 3
MAX_HIDDEN_SHARE = 1 / 2
"""Of color and marks together. Marks go with a fringe, which is much of a small plaque."""
FAINT = 1e-3


def standardize(
    scan: Scan,
    region: Region,
    anchors: References | None,
    scale: Scale | None,
    outlines: Outlines,
    settings: Settings,
) -> tuple[Plaque, Overlay]:
    """Normalize and resample what `region` holds. Also gives what hides parts of it.

    `region` is one of the plaques of `outlines`, or else the picture itself gave it.
    """
    others = [other for other in outlines.plaques.values() if other is not region]
    check_size(*region.mask.shape)
    if settings.outline_grow_px:
        region = grown(region, settings.outline_grow_px, scan.shape)
    levels = scan.gray(region.box)
    if levels.dtype.kind == "f" and not np.isfinite(levels[region.mask]).all():
        raise InputError("the plaque holds pixels that are not finite numbers")
    overlay = find_overlay(scan, region, levels)
    _check_overlay(overlay)
    hidden = overlay.hidden
    pixels = to_8_bits(scan, levels, anchors, settings)
    lumen, around = outlines.lumen, None
    if outlines.plaques:
        around = partial(surroundings_of, scan, region, others, lumen, anchors, scale, settings)
    if scale is None:
        return Plaque(pixels, region.mask, overlay=hidden, surroundings=around), overlay

    for axis in scale:
        check_scale(axis)
    px_per_mm = settings.resampling_px_per_mm or scale[0]
    grid = Grid.between(pixels.shape, scale, px_per_mm)
    mask = grid.mask(region.mask)
    if not mask.any():
        raise InputError(f"the plaque is smaller than a pixel at {px_per_mm:g} pixels per mm")
    lumen_edge = None
    if lumen is not None:
        edge = _lumen_edge(region, lumen, settings.clinical_lumen_gap_mm * max(scale))
        lumen_edge = (
            grid.mask(edge, FAINT) & rim_of(mask, diagonals=False)
            if edge.any()
            else np.zeros_like(mask)
        )
    tissue = region.mask if hidden is None else region.mask & ~hidden
    hidden = None if hidden is None else grid.mask(hidden)
    return Plaque(grid.levels(pixels, tissue), mask, px_per_mm, hidden, lumen_edge, around), overlay


def _check_overlay(overlay: Overlay) -> None:
    if overlay.colored_share > MAX_COLORED_SHARE:
        raise InputError(
            f"color hides {overlay.colored_share:.0%} of the plaque, more than a third; export the"
            " scan without Doppler and markings"
        )
    if (share := overlay.colored_share + overlay.marked_share) > MAX_HIDDEN_SHARE:
        raise InputError(
            f"calipers, lettering or color hide {share:.0%} of the plaque, more than half; export"
            " the scan without them"
        )


def _lumen_edge(region: Region, lumen: Region, gap: float) -> np.ndarray:
    margin = math.ceil(gap) + 1
    box = widened(region.box, margin)
    return facing(region.within(box), lumen.within(box), gap)[margin:-margin, margin:-margin]
