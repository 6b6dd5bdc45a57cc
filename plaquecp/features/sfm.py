"""Statistical feature matrix (Wu and Chen, 1992)."""

import math
from functools import cache
from operator import truediv

import numpy as np

from plaquecp.features.levels import SQUARES
from plaquecp.features.pairs import difference_sums, hurst, pair_counts
from plaquecp.features.undefined import TOO_SMALL, Undefined, ratio
from plaquecp.features.windows import framed
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """Describe how the mean difference between two pixels grows with their offset."""
    reach = settings.sfm_reach
    sums, pairs = difference_sums(framed(plaque, reach), _half_plane(reach))
    coarseness: float = TOO_SMALL
    periodicity: float = TOO_SMALL
    if all(pairs):
        differences = list(map(truediv, sums, pairs))
        average = math.fsum(differences) / len(differences)
        coarseness = ratio(100, average)
        periodicity = ratio(average - min(differences), average)
    across, down = slice(reach), slice(2 * reach, None, 2 * reach + 1)
    slopes = [hurst(sums[axis], pairs[axis]) for axis in (across, down)]
    undefined = [slope for slope in slopes if isinstance(slope, Undefined)]
    return {
        "coarseness": coarseness,
        "contrast": _contrast(plaque),
        "periodicity": periodicity,
        "roughness": undefined[0] if undefined else 3 - sum(slopes) / 2,
    }


def _contrast(plaque: Plaque) -> float:
    counts = pair_counts(plaque, 1).by_gap
    pairs = counts.sum(axis=1)
    if not pairs.all():
        return TOO_SMALL
    return math.sqrt((counts @ SQUARES / pairs).sum() / 2)


@cache
def _half_plane(reach: int) -> np.ndarray:
    """The offsets (down, across) that lead forward, row by row."""
    square = [(down, across) for down in range(reach + 1) for across in range(-reach, reach + 1)]
    return np.array([offset for offset in square if offset > (0, 0)])
