"""Texture energy measures (Laws, 1980)."""

import math
from functools import cache

import cv2
import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.undefined import TOO_SMALL
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings

L, E, S = range(3)
KERNELS = {"ll": (L, L), "ee": (E, E), "ss": (S, S), "le": (L, E), "es": (E, S), "ls": (L, S)}


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """The standard deviation of the response to level, edge and spot filters."""
    whole = _whole_windows(plaque, 2 * settings.tem_radius + 1)
    positions = np.count_nonzero(whole)
    if not positions:
        return dict.fromkeys(KERNELS, TOO_SMALL)
    # Each of Laws' vectors is its 3-tap form after one binomial blur, which all nine then share.
    binomial = _binomial(2 * settings.tem_radius - 2)
    blurred: np.ndarray = cv2.sepFilter2D(plaque.pixels, cv2.CV_32F, binomial, binomial)
    # Whole numbers near 0 keep the sums exact where the variance is 0.
    blurred -= blurred.flat[whole.argmax()]
    moments = _response_moments(blurred.ravel(), whole.ravel(), whole.shape[1])
    deviation = [
        math.sqrt(max(squares / positions - (total / positions) ** 2, 0))
        for total, squares in zip(moments[:9], moments[9:], strict=True)
    ]
    return {
        name: (deviation[3 * one + other] + deviation[3 * other + one]) / 2
        for name, (one, other) in KERNELS.items()
    }


@cache
def _binomial(order: int) -> np.ndarray:
    return np.array([math.comb(order, k) for k in range(order + 1)], np.float32)


def _whole_windows(plaque: Plaque, side: int) -> np.ndarray:
    """Whether the window centered on each pixel lies wholly in the plaque."""
    square = cv2.getStructuringElement(cv2.MORPH_RECT, (side, side))
    tissue = plaque.tissue.view(np.uint8)
    return cv2.erode(tissue, square, borderType=cv2.BORDER_CONSTANT, borderValue=(0,)).view(bool)


@kernel
def _laws(before: float, center: float, after: float) -> tuple[float, float, float]:
    return before + 2 * center + after, after - before, 2 * center - before - after


@kernel
def _response_moments(image: np.ndarray, whole: np.ndarray, width: int) -> tuple[float, ...]:
    """The sums, then the sums of squares, of the nine 3 x 3 responses. Scalars vectorize."""
    above, beside, below, counted = image, image[width:], image[2 * width :], whole[width + 1 :]
    ll = le = ls = el = ee = es = sl = se = ss = 0.0
    ll2 = le2 = ls2 = el2 = ee2 = es2 = sl2 = se2 = ss2 = 0.0
    for at in range(len(below) - 2):
        weight = 1.0 if counted[at] else 0.0
        l0, e0, s0 = _laws(weight * above[at], weight * above[at + 1], weight * above[at + 2])
        l1, e1, s1 = _laws(weight * beside[at], weight * beside[at + 1], weight * beside[at + 2])
        l2, e2, s2 = _laws(weight * below[at], weight * below[at + 1], weight * below[at + 2])
        a, b, c = _laws(l0, l1, l2)
        ll, le, ls, ll2, le2, ls2 = ll + a, le + b, ls + c, ll2 + a * a, le2 + b * b, ls2 + c * c
        a, b, c = _laws(e0, e1, e2)
        el, ee, es, el2, ee2, es2 = el + a, ee + b, es + c, el2 + a * a, ee2 + b * b, es2 + c * c
        a, b, c = _laws(s0, s1, s2)
        sl, se, ss, sl2, se2, ss2 = sl + a, se + b, ss + c, sl2 + a * a, se2 + b * b, ss2 + c * c
    return ll, le, ls, el, ee, es, sl, se, ss, ll2, le2, ls2, el2, ee2, es2, sl2, se2, ss2
