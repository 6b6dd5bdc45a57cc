"""Multilevel binary and gray pattern spectra (Kyriacou and others, 2009)."""

from functools import cache

import numpy as np

from plaquecp.features.bridging import bridged
from plaquecp.features.openings import binary_areas, gray_volumes
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings


def layers(plaque: Plaque, settings: Settings = DEFAULTS) -> list[np.ndarray]:
    """The L, M and H images: the dark, middle and bright pixels."""
    low, high = settings.morph_middle
    pixels = bridged(plaque)
    dark, bright = plaque.mask & (pixels < low), pixels > high
    return [dark, plaque.mask & ~(dark | bright), bright]


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """The share of each image that is lost at each step of opening by a growing diamond."""
    scales = settings.morph_scales
    volumes = np.vstack(
        [binary_areas(layers(plaque, settings), scales), gray_volumes(bridged(plaque), scales)]
    )
    whole = volumes[:, :1]
    divisor = np.maximum(whole, 1)
    fraction = whole / np.count_nonzero(plaque.mask)
    pdf = (volumes[:, :-1] - volumes[:, 1:]) / divisor
    cdf = (whole - volumes[:, 1:]) / divisor
    values = dict(
        zip(_names(scales), np.hstack([fraction, pdf, cdf]).ravel().tolist(), strict=True)
    )
    del values["gray_fraction"]
    return values


@cache
def _names(scales: int) -> list[str]:
    spectra = [f"{kind}_{scale:02}" for kind in ("pdf", "cdf") for scale in range(scales)]
    return [
        f"{image}_{name}" for image in ("l", "m", "h", "gray") for name in ["fraction", *spectra]
    ]
