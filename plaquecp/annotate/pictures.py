"""Scans and plaques as PNG files for the page."""

import base64

import cv2
import numpy as np

from plaquecp.features.colors import colored_picture
from plaquecp.plaque import Plaque
from plaquecp.preprocess.depth import plain_levels
from plaquecp.preprocess.normalize import References, to_8_bits
from plaquecp.scan import Scan
from plaquecp.settings import DEFAULTS, Settings


def displayed(scan: Scan, anchors: References | None, settings: Settings = DEFAULTS) -> np.ndarray:
    """The scan in 8 bits, normalized if there are `anchors`. Doppler keeps its color."""
    if anchors:
        return to_8_bits(scan, scan.pixels, anchors, settings)
    return plain_levels(scan, scan.pixels)


def png(pixels: np.ndarray) -> bytes:
    """Encode gray, RGB or RGBA pixels."""
    if pixels.ndim == 3:
        pixels = pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]
    return cv2.imencode(".png", np.ascontiguousarray(pixels))[1].tobytes()


def plaque_pictures(plaque: Plaque, settings: Settings) -> dict[str, str]:
    """The plaque as it is measured and in colors, as data URLs."""
    colored = colored_picture(plaque, settings)
    gray = np.dstack([plaque.pixels] * 3 + [plaque.tissue * np.uint8(255)])
    return {
        name: f"data:image/png;base64,{base64.b64encode(png(pixels)).decode()}"
        for name, pixels in {"gray": gray, "colored": colored}.items()
    }
