"""Fractal dimension texture analysis (Wu, Chen and Hsieh, 1992)."""

import numpy as np

from plaquecp.features.pairs import difference_sums, hurst
from plaquecp.features.windows import block_sums
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """The Hurst coefficient of the means of blocks of side 1, 2, 4 and so on."""
    steps = range(1, settings.fdta_steps + 1)
    offsets = np.array([(0, step) for step in steps] + [(step, 0) for step in steps])
    values = {}
    for resolution in range(settings.fdta_resolutions):
        side = 2**resolution
        # Sums stand in for means: a constant factor does not change a log-log slope.
        sums, pairs = difference_sums(block_sums(plaque, side), offsets * side)
        pooled = (both.reshape(2, -1).sum(axis=0) for both in (sums, pairs))
        values[f"h{resolution + 1}"] = hurst(*pooled)
    return values
