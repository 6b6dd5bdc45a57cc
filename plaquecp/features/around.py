"""Texture of what surrounds a plaque: its cap, the wall beneath it, and any shadow."""

import cv2
import numpy as np

from plaquecp.compiled import kernel
from plaquecp.errors import InputError
from plaquecp.features.texture import texture_of
from plaquecp.features.undefined import LUMEN_APART, NO_LUMEN, Undefined
from plaquecp.plaque import Plaque, Surroundings
from plaquecp.settings import DEFAULTS, Settings

PARTS = ("band", "rim", "wall", "cap")
CUT_OUT = Undefined("the picture shows nothing around the plaque, as in a cut-out")
NOT_SHOWN = Undefined("the scan shows no tissue there")


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """The nine texture families on a band outside the outline, and on a rim astride it.

    With a lumen, also on the band's side toward the wall and on the rim's side toward the lumen.
    """
    parts: dict[str, Plaque | Undefined] = dict.fromkeys(PARTS, CUT_OUT)
    try:
        if plaque.surroundings and (scene := plaque.surroundings()):
            parts = _parts(scene, settings)
    except InputError as error:
        parts = dict.fromkeys(PARTS, Undefined(str(error)))
    values: dict[str, float] = {}
    for name in PARTS:
        values |= texture_of(name, parts[name], settings, halvings=1)
    return values


def _parts(scene: Surroundings, settings: Settings) -> dict[str, Plaque | Undefined]:
    inner, outer, half_rim, gap = (
        mm * scene.px_per_mm + 1e-3  # Roots are not exact.
        for mm in (*settings.around_band_mm, settings.around_rim_mm, settings.clinical_lumen_gap_mm)
    )
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    edge = scene.outline & ~cv2.erode(scene.outline.view(np.uint8), cross).view(bool)
    reach = int(max(outer, half_rim))
    distance = _distance_to(edge, reach)
    band = ~scene.outline & (distance > inner) & (distance <= outer)
    # The edge is the first pixel inside, so the rim is as wide inside as outside.
    rim = (distance <= half_rim - 1) | (~scene.outline & (distance <= half_rim))
    parts = {"band": _view(scene, band), "rim": _view(scene, rim)}
    if scene.lumen is None:
        return parts | dict.fromkeys(("wall", "cap"), NO_LUMEN)
    down, across = np.ogrid[-int(gap) - 1 : int(gap) + 2, -int(gap) - 1 : int(gap) + 2]
    disc = (np.hypot(down, across) <= gap + 1).view(np.uint8)
    surface = edge & cv2.dilate(scene.lumen.view(np.uint8), disc).view(bool)
    if not surface.any():
        return parts | dict.fromkeys(("wall", "cap"), LUMEN_APART)
    toward_lumen = _distance_to(surface, reach) <= distance + 1e-3
    return parts | {
        "wall": _view(scene, band & ~toward_lumen & ~scene.lumen),
        "cap": _view(scene, rim & toward_lumen),
    }


def _distance_to(pixels: np.ndarray, reach: int) -> np.ndarray:
    """The distance up to `reach` + 1, where it stops. That is quicker than OpenCV's transform."""
    height, width = pixels.shape
    far = (reach + 1) ** 2
    squared = np.full((height, width + reach), far, np.min_scalar_type(2 * far))
    squared[:, :width][pixels] = 0
    squares = np.arange(reach + 1, dtype=squared.dtype) ** 2
    for step in (1, width + reach):
        _spread_squares(squared.flatten(), step, squares, squared.ravel())
    return np.sqrt(squared[:, :width], dtype=np.float32)


@kernel
def _spread_squares(source: np.ndarray, step: int, squares: np.ndarray, target: np.ndarray) -> None:
    """Lower each of `target` to a value some steps away plus the square of their number."""
    narrow = target.dtype.type  # Narrow sums vectorize.
    for steps in range(1, len(squares)):
        square, ahead, later = squares[steps], source[steps * step :], target[steps * step :]
        for at in range(len(ahead)):
            target[at] = min(target[at], narrow(ahead[at] + square))
        for at in range(len(later)):
            later[at] = min(later[at], narrow(source[at] + square))


def _view(scene: Surroundings, part: np.ndarray) -> Plaque | Undefined:
    mask = part & scene.shown
    if not (mask if scene.overlay is None else mask & ~scene.overlay).any():
        return NOT_SHOWN
    return Plaque(scene.pixels, mask, overlay=scene.overlay)
