"""Square windows that lie wholly in a plaque, and flat arrays for stepping between pixels."""

import cv2
import numpy as np

from plaquecp.features.memo import once_per_plaque
from plaquecp.plaque import Plaque

OUTSIDE = 0xFFFF
"""Marks a position that is not in the plaque. It is above the sum of any 16 x 16 block."""

DIRECTIONS = np.array([(0, 1), (1, 1), (1, 0), (1, -1)])


def whole_windows(plaque: Plaque, side: int) -> np.ndarray:
    """Whether the window centered on each pixel lies wholly in the plaque."""
    square = np.ones((side, side), np.uint8)
    tissue = plaque.tissue.view(np.uint8)
    return cv2.erode(tissue, square, borderType=cv2.BORDER_CONSTANT, borderValue=(0,)).view(bool)


@once_per_plaque
def block_sums(plaque: Plaque, side: int) -> np.ndarray:
    """The sum of the window centered on each pixel, or OUTSIDE. Side 1 gives the levels."""
    sums = plaque.pixels
    if side > 1:
        sums = cv2.boxFilter(sums, cv2.CV_16U, (side, side), normalize=False)
    marked = (whole_windows(plaque, side).view(np.int8) - 1).astype(np.uint16)  # -1 is OUTSIDE.
    marked |= sums
    return marked


def flatten(values: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lay the rows of `values` end to end, so that each (down, across) offset is one forward step.

    A margin of OUTSIDE keeps a step from wrapping into another row or leaving the array.
    """
    margin = int(abs(offsets).max())
    framed = cv2.copyMakeBorder(
        values, 0, margin + 1, 0, margin, cv2.BORDER_CONSTANT, value=(OUTSIDE,)
    )
    return framed.ravel(), offsets[:, 0] * framed.shape[1] + offsets[:, 1]
