"""The outline of a plaque that has no outline file: a cut-out on a blank background."""

import cv2
import numpy as np

from plaquecp.errors import InputError
from plaquecp.preprocess.depth import full_scale
from plaquecp.preprocess.nearest import rim_of
from plaquecp.scan import Region, Scan

CLEAR_RIM = 16
"""How far nine tenths of a cut-out's rim must lie from its background, of 255."""

_JPEG_NOISE = 24
_SQUARE = np.ones((3, 3), np.uint8)
_WHOLE_SCAN = (
    "there is no outline, and the picture looks like a whole scan, not like a cut-out plaque; "
    "add a mask or an outline file (`plaquecp annotate` draws one), or use `--outline whole` "
    "if it is a ready-cut patch"
)
_ON_BLACK = (
    "there is no outline, and in this cut-out on black, dark plaque cannot be told from the "
    "background; add a mask or an outline file, or use `--outline nonzero` to measure what "
    "is not black"
)
_ON_WHITE = (
    "there is no outline, and the picture is not one plaque set off clearly from a white "
    "background; add a mask or an outline file"
)


def find_outline(scan: Scan, mode: str = "auto") -> Region:
    """The plaque of a cut-out (`auto`), all that is not black (`nonzero`), or the `whole`."""
    if mode == "whole":
        return Region(0, 0, np.ones(scan.shape, bool))
    if mode == "nonzero":
        lit = scan.gray() > 0
        return _region(_filled(lit if scan.alpha is None else lit & _opaque(scan.alpha)))
    if scan.alpha is not None and not (opaque := _opaque(scan.alpha)).all():
        region = _region(opaque)
        if not _is_scan_shaped(region, scan):
            return region
        raise InputError(_WHOLE_SCAN)
    return _on_background(scan)


def _on_background(scan: Scan) -> Region:
    gray = np.nan_to_num(scan.gray() * np.float32(255 / (full_scale(scan) or 1)))
    noise = _JPEG_NOISE if scan.lossy else 0
    corners = gray[[0, 0, -1, -1], [0, -1, 0, -1]]
    background = np.sort(corners)[1]
    is_white = background >= 250 - noise
    is_blank = np.count_nonzero(np.abs(corners - background) <= noise) >= 3
    if not is_blank or not (is_white or background <= 2):
        raise InputError(_WHOLE_SCAN)
    contrast = np.abs(gray - background).astype(np.float32)
    inside = _filled(contrast > noise)
    if _is_scan_shaped(_region(inside), scan):
        raise InputError(_WHOLE_SCAN)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(inside.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    largest = labels == 1 + areas.argmax()
    if _is_scan_shaped(_region(largest), scan):  # Amid labels and rulers.
        raise InputError(_WHOLE_SCAN)
    refusal = InputError(_ON_WHITE if is_white else _ON_BLACK)
    if areas.max() < 0.98 * areas.sum():
        raise refusal
    if scan.lossy:
        inside = _cut_at_half_height(largest, contrast)
        # Ringing is a pixel or two wide. Anything wider that was dropped may be dark plaque.
        faint = ((contrast > noise / 2) & ~inside).view(np.uint8)
        if not is_white and cv2.erode(faint, _SQUARE).any():
            raise refusal
    elif is_white and _has_soft_edge(inside, contrast):
        inside = _cut_at_half_height(inside, contrast)
    if np.percentile(contrast[rim_of(inside)], 10) < CLEAR_RIM + noise:
        raise refusal
    return _region(inside)


def _is_scan_shaped(region: Region, scan: Scan) -> bool:
    """Whether `region` is a scanner's field of view: a box, a trapezoid, a fan or most of one."""
    height, width = region.mask.shape
    if np.count_nonzero(region.mask) > 0.9 * scan.shape[0] * scan.shape[1]:
        return True
    if min(height, width) < 64:
        return False
    # The hull bridges the gaps that shadows and vessels leave in a field's border.
    hull = cv2.convexHull(cv2.findNonZero(region.mask.view(np.uint8)))
    corners = cv2.approxPolyDP(hull, 1.5, True)[:, 0]
    across, down = (np.roll(corners, -1, axis=0) - corners).T
    has_flat_top = (np.abs(across[(np.abs(down) <= 1) & (corners[:, 1] <= 1)]) > 0.4 * width).any()
    if has_flat_top and height >= 200:
        return True
    field = cv2.fillConvexPoly(np.zeros((height, width), np.uint8), hull, 1).view(bool)
    is_symmetric = any(
        np.count_nonzero(field & turned) > 0.95 * np.count_nonzero(field)
        for turned in (field[:, ::-1], field[::-1, ::-1])
    )
    return bool(is_symmetric and min(down.max(), -down.min()) > 0.55 * height)


def _has_soft_edge(inside: np.ndarray, contrast: np.ndarray) -> bool:
    rim = rim_of(inside)
    core = inside & ~rim
    return bool(core.any() and contrast[rim].mean() < 0.85 * contrast[rim_of(core)].mean())


def _cut_at_half_height(inside: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """Drop the outer pixels that are more background than plaque."""
    core = cv2.erode(inside.view(np.uint8), _SQUARE, iterations=3).view(bool)
    total, count = (cv2.blur(part, (11, 11)) for part in (contrast * core, core.astype(np.float32)))
    nearby = cv2.dilate(contrast, _SQUARE, iterations=2)  # For tips too thin to have a core.
    np.divide(total, count, out=nearby, where=count > 1e-3)
    return _filled(core | (inside & (2 * contrast >= nearby)))


def _opaque(alpha: np.ndarray) -> np.ndarray:
    """Alpha that is zero all over is an unused channel."""
    return alpha >= alpha.max() / 2


def _filled(inside: np.ndarray) -> np.ndarray:
    outside = np.pad(inside, 1).astype(np.uint8)
    cv2.floodFill(outside, None, (0, 0), (2,))
    return outside[1:-1, 1:-1] != 2


def _region(inside: np.ndarray) -> Region:
    region = Region.of(inside)
    if region is None:
        raise InputError("there is no outline, and the picture is blank; check the export")
    return region
