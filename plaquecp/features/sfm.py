"""Statistical feature matrix (Wu and Chen, 1992)."""

import math
from functools import cache

import numpy as np

from plaquecp.features.pairs import difference_sums, gap_counts, hurst
from plaquecp.features.undefined import TOO_SMALL, Undefined, ratio
from plaquecp.features.windows import block_sums
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """Describe how the mean difference between two pixels grows with their offset."""
    offsets = _half_plane(settings.sfm_reach)
    sums, pairs = difference_sums(block_sums(plaque, 1), offsets)
    coarseness: float = TOO_SMALL
    periodicity: float = TOO_SMALL
    if pairs.all():
        difference = sums / pairs
        average = difference.sum() / len(offsets)
        coarseness = ratio(100, average)
        periodicity = ratio(average - difference.min(), average)
    slopes = [hurst(sums[on_axis], pairs[on_axis]) for on_axis in offsets.T == 0]
    undefined = [slope for slope in slopes if isinstance(slope, Undefined)]
    return {
        "coarseness": coarseness,
        "contrast": _contrast(plaque),
        "periodicity": periodicity,
        "roughness": undefined[0] if undefined else 3 - sum(slopes) / 2,
    }


def _contrast(plaque: Plaque) -> float:
    counts = gap_counts(plaque, 1)
    pairs = counts.sum(axis=1)
    if not pairs.all():
        return TOO_SMALL
    return math.sqrt((counts @ np.arange(counts.shape[1]) ** 2 / pairs).sum() / 2)


@cache
def _half_plane(reach: int) -> np.ndarray:
    square = [(down, across) for down in range(reach + 1) for across in range(-reach, reach + 1)]
    return np.array([offset for offset in square if offset > (0, 0)])
