"""Texture at half and at quarter resolution, where speckle gives way to structure."""

from functools import reduce

import numpy as np

from plaquecp.features.texture import texture_of
from plaquecp.features.undefined import TOO_SMALL, Undefined
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """The nine texture families on the means of blocks of 2 x 2 and of 4 x 4 pixels."""
    half = texture_of("half", _shrunk(plaque, 2), settings, halvings=1)
    return half | texture_of("quarter", _shrunk(plaque, 4), settings, halvings=2)


def _shrunk(plaque: Plaque, side: int) -> Plaque | Undefined:
    """The blocks that lie wholly in the plaque. One is hidden if any of its pixels is."""
    area = side * side
    clear = _block_sums(plaque.tissue, side) == area
    if not clear.any():
        return TOO_SMALL
    means = ((_block_sums(plaque.pixels, side) + area // 2) // area).astype(np.uint8)
    if plaque.overlay is None:
        return Plaque(means, clear)
    return Plaque(means, _block_sums(plaque.mask, side) == area, overlay=~clear)


def _block_sums(values: np.ndarray, side: int) -> np.ndarray:
    height, width = (length - length % side for length in values.shape)
    values = values[:height, :width].astype(np.uint16)
    rows = reduce(np.add, (values[start::side] for start in range(side)))
    return reduce(np.add, (rows[:, start::side] for start in range(side)))
