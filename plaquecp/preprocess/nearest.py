"""Distances to a set of pixels."""

import cv2
import numpy as np

from plaquecp.errors import InputError
from plaquecp.scan import Box, Region


def widened(box: Box, margin: int, shape: tuple[int, int] | None = None) -> Box:
    """`box` with a margin, which stops at the edges of a picture if its `shape` is given."""
    rows, columns = (slice(side.start - margin, side.stop + margin) for side in box)
    if shape:
        rows = slice(max(rows.start, 0), min(rows.stop, shape[0]))
        columns = slice(max(columns.start, 0), min(columns.stop, shape[1]))
    return rows, columns


def spread(mask: np.ndarray, reach: int) -> np.ndarray:
    """The pixels within `reach` rows and columns of `mask`."""
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * reach + 1,) * 2, np.uint8)).view(bool)


def rim_of(mask: np.ndarray, diagonals: bool = True) -> np.ndarray:
    """The pixels of `mask` that have a neighbor outside it."""
    step = cv2.getStructuringElement(cv2.MORPH_RECT if diagonals else cv2.MORPH_CROSS, (3, 3))
    return mask & ~cv2.erode(mask.view(np.uint8), step, borderValue=(0,)).view(bool)


def nearest_inside(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's distance to `mask`, and which of its pixels is nearest, counted row by row."""
    distance, number = cv2.distanceTransformWithLabels(
        (~mask).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    number -= 1
    return distance, number


def facing(mask: np.ndarray, other: np.ndarray, gap: float) -> np.ndarray:
    """The pixels of `mask` that `other` faces across at most `gap` pixels."""
    distance, number = nearest_inside(mask)
    faced = np.zeros(np.count_nonzero(mask), bool)
    faced[number[other & ~mask & (distance <= gap + 1)]] = True
    edge = np.zeros_like(mask)
    edge[mask] = faced
    return edge


def grown(region: Region, pixels: int, shape: tuple[int, int]) -> Region:
    """Move the outline out by `pixels`, or in if negative, within a picture of `shape`."""
    margin = max(pixels, 1)
    rows, columns = box = widened(region.box, margin)
    mask = region.within(box)
    far_side = ~mask if pixels > 0 else mask
    distance = cv2.distanceTransform(far_side.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    reached = distance <= abs(pixels) + 1e-3  # OpenCV's roots are not exact.
    moved = reached if pixels > 0 else ~reached
    top, left = max(rows.start, 0), max(columns.start, 0)
    visible = moved[top - rows.start : shape[0] - rows.start]
    result = Region.of(visible[:, left - columns.start : shape[1] - columns.start], top, left)
    if result is None:
        raise InputError(f"nothing is left of the outline after shrinking it by {-pixels} pixels")
    return result
