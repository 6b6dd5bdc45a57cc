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
    for name in PARTS:  # Each is let go when measured, so that the next reuses its memory.
        values |= texture_of(name, parts.pop(name), settings, halvings=1)
    return values


def _parts(scene: Surroundings, settings: Settings) -> dict[str, Plaque | Undefined]:
    inner, outer, half_rim, gap = (
        mm * scene.px_per_mm + 1e-3  # Products are not exact.
        for mm in (*settings.around_band_mm, settings.around_rim_mm, settings.clinical_lumen_gap_mm)
    )
    outside = ~scene.outline
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    edge = scene.outline & cv2.dilate(outside.view(np.uint8), cross).view(bool)
    surface = np.zeros_like(edge)
    if scene.lumen is not None:
        surface = edge & _within(_nearest(scene.lumen, scene.lumen, int(gap) + 1)[0], gap + 1)
    squared, toward_lumen = _nearest(edge, surface, int(max(outer, half_rim)))
    band = outside & ~_within(squared, inner) & _within(squared, outer)
    # The edge is the first pixel inside, so the rim is as wide inside as outside.
    rim = _within(squared, half_rim - 1) | (outside & _within(squared, half_rim))
    parts = {"band": _view(scene, band), "rim": _view(scene, rim)}
    if scene.lumen is None:
        return parts | dict.fromkeys(("wall", "cap"), NO_LUMEN)
    if not surface.any():
        return parts | dict.fromkeys(("wall", "cap"), LUMEN_APART)
    return parts | {
        "wall": _view(scene, band & ~toward_lumen & ~scene.lumen),
        "cap": _view(scene, rim & toward_lumen),
    }


def _within(squared: np.ndarray, distance: float) -> np.ndarray:
    return squared < (int(distance**2) + 1 if distance >= 0 else 0)


def _nearest(pixels: np.ndarray, favored: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """The squared distance to `pixels`, and whether one of the nearest is among those `favored`.

    The distance stops at `reach` + 1, which is quicker than OpenCV's transform.
    """
    height, width = pixels.shape
    far = 2 * (reach + 1) ** 2  # Squares are doubled, and the last bit counts against a pixel.
    costs = np.full((height + 2 * reach, width + reach), far, np.min_scalar_type(2 * far))
    picture = costs[reach : reach + height, :width]
    np.copyto(picture, ~favored, where=pixels)
    squares = 2 * np.arange(reach + 1, dtype=costs.dtype) ** 2
    for step in (1, width + reach):
        _spread_squares(costs.flatten(), step, squares, costs.ravel(), reach * (width + reach))
    return picture >> 1, picture & 1 == 0


@kernel
def _spread_squares(
    source: np.ndarray, step: int, squares: np.ndarray, target: np.ndarray, margin: int
) -> None:
    """Within its `margin`, lower `target` to a value some steps away plus their square."""
    narrow = target.dtype.type  # Narrow sums vectorize.
    inner = target[margin : len(target) - margin]
    for steps in range(1, len(squares)):
        square = squares[steps]
        behind, ahead = source[margin - steps * step :], source[margin + steps * step :]
        for at in range(len(inner)):
            inner[at] = min(inner[at], narrow(min(behind[at], ahead[at]) + square))


def _view(scene: Surroundings, part: np.ndarray) -> Plaque | Undefined:
    mask = part & scene.shown
    if not (mask if scene.overlay is None else mask & ~scene.overlay).any():
        return NOT_SHOWN
    return Plaque(scene.pixels, mask, overlay=scene.overlay)
