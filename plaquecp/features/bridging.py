"""Gray levels for the families that read the plaque as a whole, and would take a gap for black."""

import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.levels import median
from plaquecp.features.memo import once_per_plaque
from plaquecp.plaque import Plaque


@once_per_plaque
def bridged(plaque: Plaque) -> np.ndarray:
    """The plaque's pixels, with each hidden one interpolated from the tissue beside it.

    That is the tissue where its gap ends to the left, right, top and bottom, each weighted by one
    over its distance; or the median if there is none.
    """
    if plaque.overlay is None:
        return plaque.pixels
    pixels, mask, hidden = (
        np.pad(part, 1) for part in (plaque.pixels, plaque.mask, plaque.overlay)
    )
    places, sums = np.flatnonzero(hidden), np.zeros((2, pixels.size), np.float32)
    flat = pixels.ravel(), mask.ravel(), hidden.ravel()
    _interpolate(*flat, places, sums, pixels.shape[1], median(plaque))
    return pixels[1:-1, 1:-1].copy()


@kernel
def _interpolate(
    levels: np.ndarray,
    mask: np.ndarray,
    hidden: np.ndarray,
    places: np.ndarray,
    sums: np.ndarray,
    width: int,
    otherwise: float,
) -> None:
    totals, weights = sums[0], sums[1]
    for step in (-1, 1, -width, width):
        for start in places:
            if mask[start - step] and not hidden[start - step]:
                at, distance = start, 1
                while hidden[at]:
                    totals[at] += levels[start - step] / distance
                    weights[at] += 1 / distance
                    at, distance = at + step, distance + 1
    for at in places:
        levels[at] = int((totals[at] / weights[at] if weights[at] else otherwise) + 0.501)
