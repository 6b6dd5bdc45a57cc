"""Size and shape of the outline, on the grid where the plaque is measured."""

import math

import numpy as np

from plaquecp.features.geometry import convex_area, perimeter, principal_axes
from plaquecp.features.undefined import TOO_SMALL, ratio
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """Sizes in pixels, then ratios that do not depend on the scale."""
    height, width = plaque.mask.shape
    area = int(np.count_nonzero(plaque.mask))
    around = perimeter(plaque)
    long, short, _ = principal_axes(plaque)
    return {
        "area_px": area,
        "width_px": width,
        "height_px": height,
        "perimeter_px": around,
        "circularity": 4 * math.pi * area / around**2,
        "solidity": area / convex_area(plaque),
        "eccentricity": math.sqrt(1 - short / long) if long else TOO_SMALL,
        "aspect": height / width,
        "ellipse_fill": ratio(area, 4 * math.pi * math.sqrt(long * short), TOO_SMALL),
    }
