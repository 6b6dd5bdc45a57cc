"""The distribution of a plaque's gray levels."""

import math

import cv2
import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.memo import once_per_plaque
from plaquecp.plaque import Plaque

LEVELS = np.arange(256.0)
SQUARES = LEVELS**2
_LOGS = np.log(np.arange(1.0, 1025))
"""Of the counts from 1 that most cells of a histogram have."""


@once_per_plaque
def histogram(plaque: Plaque) -> np.ndarray:
    """The count of each of the 256 levels."""
    # OpenCV counts in float32, which is exact to 2^24: more than the largest plaque.
    counts = cv2.calcHist([plaque.pixels], [0], plaque.tissue.view(np.uint8), [256], [0, 256])
    return counts.ravel().astype(np.int64)


def median(plaque: Plaque) -> float:
    return _middle(histogram(plaque))


@kernel
def _middle(counts: np.ndarray) -> float:
    total = running = below = above = 0
    for count in counts:
        total += count
    for count in counts:
        running += count
        below += 2 * running < total
        above += 2 * running <= total
    return (below + above) / 2


@kernel
def entropy(counts: np.ndarray) -> float:
    """The entropy, in nats, of the distribution that the integers `counts` tally."""
    total = 0
    for count in counts:
        total += count
    result, whole = 0.0, math.log(total)
    for count in counts:
        if 0 < count < total:
            result += count * (
                whole - (_LOGS[count - 1] if count <= len(_LOGS) else math.log(count))
            )
    return result / total
