"""Fractal dimension texture analysis (Wu, Chen and Hsieh, 1992)."""

from functools import cache
from operator import add

import numpy as np

from plaquecp.features.pairs import difference_sums, hurst
from plaquecp.features.windows import block_sums, framed
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """The Hurst coefficient of the means of blocks of side 1, 2, 4 and so on."""
    steps = settings.fdta_steps
    values = {}
    for resolution in range(settings.fdta_resolutions):
        side = 2**resolution
        # Sums stand in for means: a constant factor does not change a log-log slope.
        blocks = block_sums(framed(plaque, steps * side), side)
        tallies = difference_sums(blocks, _across_and_down(steps, side))
        pooled = (list(map(add, both[:steps], both[steps:])) for both in tallies)
        values[f"h{resolution + 1}"] = hurst(*pooled)
    return values


@cache
def _across_and_down(steps: int, side: int) -> np.ndarray:
    distances = range(side, steps * side + 1, side)
    return np.array([(0, far) for far in distances] + [(far, 0) for far in distances])
