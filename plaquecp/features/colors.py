"""The colored plaque picture, in which black areas stand out."""

import numpy as np

from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings

COLORS = {
    "black": (0, 0, 0),
    "blue": (30, 80, 220),
    "green": (30, 170, 70),
    "yellow": (245, 220, 40),
    "orange": (245, 140, 20),
    "red": (215, 30, 30),
}
LEFT_OUT = (230, 0, 230)
"""Magenta, for what color, calipers or lettering hide."""


def band_starts(settings: Settings = DEFAULTS) -> np.ndarray:
    """The lowest level of each color: even steps from the end of black to the start of white."""
    steps = np.linspace(
        settings.clinical_black_below, settings.clinical_white_from, len(COLORS) - 1
    )
    return np.array([0, *np.ceil(steps)], int)


def color_numbers(plaque: Plaque, settings: Settings = DEFAULTS) -> np.ndarray:
    """Each pixel's place in COLORS, from 1; the next number where it is hidden; and 0 outside."""
    by_level = band_starts(settings).searchsorted(np.arange(256), side="right").astype(np.uint8)
    numbers = by_level.take(plaque.pixels) * plaque.mask
    if plaque.overlay is not None:
        numbers[plaque.overlay] = len(COLORS) + 1
    return numbers


def colored_picture(plaque: Plaque, settings: Settings = DEFAULTS) -> np.ndarray:
    """RGBA pixels, transparent outside the plaque."""
    opaque = ((*color, 255) for color in (*COLORS.values(), LEFT_OUT))
    palette = np.array([(0, 0, 0, 0), *opaque], np.uint8)
    return palette.take(color_numbers(plaque, settings), axis=0)
