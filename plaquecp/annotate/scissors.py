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

_REACH = 80
_STRIDES = (1, 2, 3, 5)
"""A search goes `_REACH` strides each way, so a far point costs no more than a near one."""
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
    stride = next((stride for stride in _STRIDES if stride * _REACH >= 1.2 * apart), None)
    if stride is None or apart < 2:
        return [end]
    with _lock:
        scissors, left, top = _searched(scan, x, y, stride)
        contour = scissors.getContour((max(to_x - left, 0) // stride, max(to_y - top, 0) // stride))
    # The raw path goes around every speckle, which would lengthen the plaque's perimeter.
    steps = contour.reshape(-1, 1, 2).astype(np.float32) * stride
    sigma = _PATH_SIGMA / stride
    even = cv2.GaussianBlur(steps, (1, 0), 0, sigmaY=sigma, borderType=cv2.BORDER_REPLICATE)
    corners = cv2.approxPolyDP(even, 0.4, closed=False).reshape(-1, 2)[1:-1].tolist()
    return [*((round(left + a + 0.5, 2), round(top + b + 0.5, 2)) for a, b in corners), end]


@lru_cache(maxsize=4)
def _searched(scan: Scan, x: int, y: int, stride: int) -> tuple[Any, int, int]:
    reach = stride * _REACH
    left, top = max(x - reach, x % stride), max(y - reach, y % stride)
    window = _smoothed(scan)[top : y + reach + 1 : stride, left : x + reach + 1 : stride]
    scissors = cv2.segmentation.IntelligentScissorsMB()
    scissors.setEdgeFeatureCannyParameters(16 * stride, 40 * stride)
    scissors.setGradientMagnitudeMaxLimit(80 * stride)
    scissors.applyImage(np.ascontiguousarray(window))
    scissors.buildMap(((x - left) // stride, (y - top) // stride))
    return scissors, left, top


@lru_cache(maxsize=2)
def _smoothed(scan: Scan) -> np.ndarray:
    """Less speckle, and dark levels spread out: a plaque's edge is faint beside the wall's."""
    pixels = displayed(scan, None)
    gray = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
    blurred = cv2.GaussianBlur(np.sqrt(gray * np.float32(255)), (0, 0), _SPECKLE_SIGMA)
    return blurred.round().astype(np.uint8)
