"""Texture at half and at quarter resolution, where speckle gives way to structure."""

from functools import reduce

import numpy as np

from plaquecp.features.bridging import bridged
from plaquecp.features.texture import texture_of
from plaquecp.features.undefined import TOO_SMALL, Undefined
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """The nine texture families on the means of blocks of 2 x 2 and of 4 x 4 pixels."""
    half = texture_of("half", _shrunk(plaque, 2), settings, halvings=1)
    return half | texture_of("quarter", _shrunk(plaque, 4), settings, halvings=2)


def _shrunk(plaque: Plaque, side: int) -> Plaque | Undefined:
    """The blocks that lie wholly in the plaque. One is hidden if all of its pixels are."""
    area = side * side
    whole = _block_sums(plaque.mask, side) == area
    clear = whole if plaque.overlay is None else whole & (_block_sums(plaque.tissue, side) > 0)
    if not clear.any():
        return TOO_SMALL
    means = ((_block_sums(bridged(plaque), side) + area // 2) // area).astype(np.uint8)
    return Plaque(means, whole, overlay=None if plaque.overlay is None else ~clear)


def _block_sums(values: np.ndarray, side: int) -> np.ndarray:
    height, width = (length - length % side for length in values.shape)
    values = values[:height, :width].astype(np.uint16)
    rows = reduce(np.add, (values[start::side] for start in range(side)))
    return reduce(np.add, (rows[:, start::side] for start in range(side)))
