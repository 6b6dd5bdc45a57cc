"""Paths that follow edges: intelligent scissors (Mortensen and Barrett, 1995)."""

import math
import threading
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from plaquecp.annotate.pictures import displayed
from plaquecp.scan import Scan

Point = tuple[float, float]

_REACHES = (48, 96, 192, 384)
"""A search covers the smallest of these distances that will do, so its cost is not the scan's."""
_SPECKLE_SIGMA = 3.0
_PATH_SIGMA = 5.0
_lock = threading.Lock()


def edge_path(scan: Scan, start: Point, end: Point) -> list[Point]:
    """The points after `start` on the way to `end`. A straight way, if that is far."""
    height, width = scan.shape
    (x, y), (to_x, to_y) = (
        (min(max(math.floor(a), 0), width - 1), min(max(math.floor(b), 0), height - 1))
        for a, b in (start, end)
    )
    apart = max(abs(to_x - x), abs(to_y - y))
    reach = next((reach for reach in _REACHES if reach >= 1.2 * apart), None)
    if reach is None or apart < 2:
        return [end]
    with _lock:
        scissors, left, top = _searched(scan, x, y, reach)
        contour = scissors.getContour((to_x - left, to_y - top))
    # The raw path goes around every speckle, which would lengthen the plaque's perimeter.
    steps = contour.reshape(-1, 1, 2).astype(np.float32)
    even = cv2.GaussianBlur(steps, (1, 0), 0, sigmaY=_PATH_SIGMA, borderType=cv2.BORDER_REPLICATE)
    corners = cv2.approxPolyDP(even, 0.4, closed=False).reshape(-1, 2)[1:-1].tolist()
    return [*((round(left + a + 0.5, 2), round(top + b + 0.5, 2)) for a, b in corners), end]


@lru_cache(maxsize=4)
def _searched(scan: Scan, x: int, y: int, reach: int) -> tuple[Any, int, int]:
    left, top = max(x - reach, 0), max(y - reach, 0)
    window = _smoothed(scan)[top : y + reach + 1, left : x + reach + 1]
    scissors = cv2.segmentation.IntelligentScissorsMB()
    scissors.setEdgeFeatureCannyParameters(16, 40)
    scissors.setGradientMagnitudeMaxLimit(80)
    scissors.applyImage(np.ascontiguousarray(window))
    scissors.buildMap((x - left, y - top))
    return scissors, left, top


@lru_cache(maxsize=2)
def _smoothed(scan: Scan) -> np.ndarray:
    """Less speckle, and dark levels spread out: a plaque's edge is faint beside the wall's."""
    pixels = displayed(scan, None)
    gray = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
    blurred = cv2.GaussianBlur(np.sqrt(gray * np.float32(255)), (0, 0), _SPECKLE_SIGMA)
    return blurred.round().astype(np.uint8)
