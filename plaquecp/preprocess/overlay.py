"""Finding what hides the tissue: Doppler, a burned-in tracing, calipers, lettering."""

from typing import NamedTuple

import numpy as np

from plaquecp.preprocess.depth import full_scale, plain_levels
from plaquecp.preprocess.marks import find_marks
from plaquecp.scan import Region, Scan

STRONG = 40
"""How far apart the channels must be, of 255, once the scan's own tint is taken away."""

_LIT = 16
_SAMPLES = 20_000


class Overlay(NamedTuple):
    """What hides parts of a region."""

    hidden: np.ndarray | None
    """In the shape of the region's mask. None if nothing is."""
    colored_share: float
    marked_share: float


def find_overlay(scan: Scan, region: Region, levels: np.ndarray) -> Overlay:
    """Strong color, and white or gray marks in the rest. `levels` is the gray of its box."""
    colored = colored_pixels(scan, region)
    gray = region.mask if colored is None else region.mask & ~colored
    marked = find_marks(plain_levels(scan, levels), gray, scan.lossy)
    found = [part for part in (colored, marked) if part is not None]
    area = np.count_nonzero(region.mask)
    shares = (0.0 if part is None else np.count_nonzero(part) / area for part in (colored, marked))
    return Overlay(np.logical_or.reduce(found) if found else None, *shares)


def colored_pixels(scan: Scan, region: Region) -> np.ndarray | None:
    """The strongly colored pixels of `region`, in the shape of its mask. None if there are none."""
    if scan.pixels.ndim == 2:
        return None
    part = scan.pixels[region.box]
    spread = _spread(*(np.ascontiguousarray(part[..., channel]) for channel in range(3)))
    if not spread.any():
        return None
    unit = full_scale(scan) / 255
    colored = (spread > (STRONG if unit == 1 else STRONG * unit)) & region.mask
    if colored.any() and (tint := _tint(scan, region, unit)) is not None:
        colors = part[colored] / unit
        brightness = colors.mean(axis=1, keepdims=True)
        hues = colors - brightness
        # A tint fades toward black and often toward white, so any weaker dose of it is tissue.
        dose = (hues @ tint / (tint @ tint))[:, None].clip(0, 1.5 * brightness)
        colored[colored] = _spread(*(hues - dose * tint).T) > STRONG
    return colored if colored.any() else None


def _spread(red: np.ndarray, green: np.ndarray, blue: np.ndarray) -> np.ndarray:
    return np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)


def _tint(scan: Scan, region: Region, unit: float) -> np.ndarray | None:
    """How far each channel of tissue lies from gray, for each level of brightness."""
    rows, columns = scan.shape
    step = max(1, round((rows * columns / _SAMPLES) ** 0.5))
    colors = scan.pixels[::step, ::step] / unit
    lit = colors.mean(axis=2) >= _LIT
    around = lit & ~region.within((slice(0, rows), slice(0, columns)))[::step, ::step]
    colors = colors[around if np.count_nonzero(around) >= 200 else lit]
    brightness = colors.mean(axis=1, keepdims=True)
    if len(np.unique(brightness.round())) < 16:  # Flat paint, not tissue.
        return None
    tint = np.median(colors / brightness, axis=0) - 1
    saturation = np.ptp(tint) / (1 + tint.max())
    return tint if 0.05 < saturation < 0.8 else None
