"""Telling a mask from a scan by its pixels, whatever the file is called."""

import cv2
import numpy as np

from plaquecp.scan import Scan

_FEW = 8
_WIDEST_EDGE = np.ones((21, 21), np.uint8)


def is_mask(picture: Scan) -> bool:
    """Whether a picture is flat, and two-valued or on black or white, as a phantom need not be."""
    if not is_flat(picture):
        return False
    gray = picture.gray()
    ground = np.median(gray)
    return bool(ground <= 2 or ground >= 253 or len(np.unique(gray)) <= 2)


def is_flat(picture: Scan) -> bool:
    """Whether a picture is two or a few flat areas, with sharp, soft or JPEG edges between them."""
    rows = np.atleast_3d(picture.pixels)[::16, :, 0]
    if _changing(rows) > 0.3:  # Speckle, which settles nearly every scan at no cost.
        return False
    gray = np.nan_to_num(picture.gray().astype(np.float32))
    if picture.alpha is not None and gray.min() == gray.max():
        gray = picture.alpha.astype(np.float32)
    span = float(gray.max()) - float(gray.min())
    if not span:
        return False
    if max(_changing(gray), _changing(gray.T)) < 0.1 and len(np.unique(gray)) <= _FEW:
        return True
    steps = cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    rough = steps > span / (10 if picture.lossy else 50)
    if cv2.erode(rough.view(np.uint8), _WIDEST_EDGE, borderValue=(0,)).any() or rough.all():
        return False
    inside = np.abs(gray - np.median(gray[~rough])) > span / 8
    core = cv2.erode(inside.view(np.uint8), _WIDEST_EDGE).view(bool)
    if np.count_nonzero(rough & core) > 0.1 * np.count_nonzero(core):
        return False  # Echoes in a dark plaque that was cut out on white.
    figure = gray[inside & ~rough]
    commonest = np.sort(np.unique(figure, return_counts=True)[1])[-_FEW:].sum()
    return bool(commonest > max(0.8 * figure.size, 0.2 * np.count_nonzero(rough)))


def _changing(pixels: np.ndarray) -> float:
    """The share of pixels that differ from the one on their left."""
    return np.count_nonzero(pixels[:, 1:] != pixels[:, :-1]) / pixels.size
