"""A plaque's levels laid out for stepping between pixels, and their sums over square blocks."""

import cv2
import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.memo import once_per_plaque
from plaquecp.plaque import Plaque

OUTSIDE = 0xFFFF
"""Marks a position that is not in the plaque. It is above the sum of any 16 x 16 block."""


@once_per_plaque
def framed(plaque: Plaque, margin: int) -> np.ndarray:
    """The levels, with OUTSIDE where there is no tissue and in a margin to the right and below.

    With the rows laid end to end, an offset of up to `margin` down and across is one forward step,
    which neither wraps into another row nor leaves the array.
    """
    return cv2.copyMakeBorder(
        _marked(plaque), 0, margin + 1, 0, margin, cv2.BORDER_CONSTANT, value=(OUTSIDE,)
    )


@once_per_plaque
def _marked(plaque: Plaque) -> np.ndarray:
    marked = (plaque.tissue.view(np.int8) - 1).astype(np.uint16)  # -1 is OUTSIDE.
    marked |= plaque.pixels
    return marked


def direction_steps(levels: np.ndarray, distance: int) -> tuple[int, int, int, int]:
    """The steps through framed `levels` to the right, down right, down and down left."""
    width = levels.shape[1]
    return distance, distance * (width + 1), distance * width, distance * (width - 1)


def block_sums(levels: np.ndarray, side: int) -> np.ndarray:
    """The sum of the block that has each of the framed `levels` at its top left, or OUTSIDE."""
    if side == 1:
        return levels
    columns, blocks = np.empty(levels.size, np.uint16), np.empty(levels.size, np.uint16)
    _add_following(levels.ravel(), levels.shape[1], side, columns)
    _add_following(columns, 1, side, blocks)
    return blocks.reshape(levels.shape)


@kernel
def _add_following(values: np.ndarray, step: int, count: int, sums: np.ndarray) -> None:
    """Sum `count` values that lie `step` apart. A sum stops at OUTSIDE."""
    for at in range(len(values)):
        sums[at] = values[at]
    for number in range(1, count):
        following = values[number * step :]
        for at in range(len(following)):
            sums[at] += min(following[at], np.uint16(OUTSIDE - sums[at]))
