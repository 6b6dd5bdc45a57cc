"""The regions that a mask holds: one, or one for each label."""

import cv2
import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.limits import MAX_LABELS
from plaquecp.scan import Region

_EMPTY = "the mask is empty; draw the outline and save it again"
_PICTURE = (
    "the mask looks like a picture, not like filled regions; save the outline alone, white on black"
)


class _NotAMask(InputError):
    """The levels are neither flat regions nor soft edges."""


def mask_regions(mask: np.ndarray, lossy: bool = False) -> dict[str, Region]:
    """The regions of a gray, RGB or RGBA mask, by label. A binary mask gives one, named ""."""
    if mask.ndim not in (2, 3) or mask.shape[2:] > (4,) or mask.dtype.kind not in "buif":
        raise InputError("the mask is not a 2D array of numbers; give one frame's mask")
    if mask.dtype.kind == "f":
        mask = np.nan_to_num(mask)
    part, top, left = _trimmed(np.atleast_3d(mask))
    if part.shape[2] in (2, 4):
        labels = _labels_with_alpha(part, lossy, mask.shape[0] * mask.shape[1])
    else:
        labels = _labels(part, lossy)
    regions = {name: r for name, found in labels.items() if (r := Region.of(found, top, left))}
    if not regions:
        raise InputError(_EMPTY)
    return regions if len(regions) > 1 else {"": regions.popitem()[1]}


def _trimmed(mask: np.ndarray) -> tuple[np.ndarray, int, int]:
    """Cut a blank margin down to two pixels: the only pass over a whole, ordinary mask."""
    rows, _, channels = mask.shape
    if not mask.size:
        raise InputError(_EMPTY)
    if mask[0, 0].any() or (mask.dtype.kind in "if" and mask.min() < 0):
        return mask, 0, 0
    flat = mask.reshape(rows, -1)
    x, y, width, height = cv2.boundingRect(flat if flat.dtype == np.uint8 else _bytes(flat != 0))
    if not width:
        raise InputError(_EMPTY)
    top, left = max(y - 2, 0), max(x // channels - 2, 0)
    return mask[top : y + height + 2, left : (x + width - 1) // channels + 3], top, left


def _labels_with_alpha(mask: np.ndarray, lossy: bool, area: int) -> dict[str, np.ndarray]:
    *planes, alpha = (np.ascontiguousarray(mask[..., c]) for c in range(mask.shape[2]))
    if all(np.array_equal(plane, alpha) for plane in planes):
        return _labels(alpha[..., None], lossy)
    color, seen = mask[..., :-1], alpha > 0
    if alpha.min() == alpha.max():
        return _labels(color, lossy) if seen.any() or color.min() < color.max() else {}
    if all(np.ptp(plane[seen]) == 0 for plane in planes):
        return _labels(alpha[..., None], lossy)
    if seen.all():
        return _labels(color, lossy)
    solid = alpha > alpha.max() / 2
    try:
        return _labels(color * solid[..., None], lossy)
    except _NotAMask:
        if np.count_nonzero(solid) > area / 2:  # A scan with transparent corners.
            raise
        return {"": solid}


def _labels(mask: np.ndarray, lossy: bool) -> dict[str, np.ndarray]:
    """Split gray or RGB pixels, with their channels last, into named boolean masks."""
    if mask.shape[2] == 3 and np.array_equal(mask[..., :2], mask[..., 1:]):
        mask = np.ascontiguousarray(mask[..., :1])
    low, high = mask.min(), mask.max()
    if lossy and 0 < high < 16:
        raise InputError("JPEG compression has destroyed the mask's faint levels; save it as PNG")
    if low == high:
        return {"": np.full(mask.shape[:2], high > 0)}
    if mask.shape[2] == 1:
        upper = mask[..., 0] == high
        if np.count_nonzero(upper) + np.count_nonzero(mask == low) == upper.size:
            # In a mask of zeros and ones, one means inside. White may be the paper.
            return {"": ~upper if high != 1 and surrounds(upper) else upper}
    values = mask.astype(np.float32 if mask.itemsize <= 2 else float)
    background = _background(values, (float(high) - float(low)) / 8)
    offsets = values - background
    height = np.abs(offsets).max(axis=2)
    if not height.any():  # One color all over.
        return {"": np.ones(height.shape, bool)}
    labels = None if lossy else _flat_labels(values, height)
    return labels or {"": _cut_at_half_height(offsets, height, lossy)}


def _border(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def surrounds(pixels: np.ndarray) -> bool:
    """Whether `pixels` lie around something, as a background does."""
    return bool(
        pixels[[0, 0, -1, -1], [0, -1, 0, -1]].all()
        and min(pixels.shape) >= 32
        and _border(pixels).mean() >= 0.75
        and pixels.size - np.count_nonzero(pixels) >= 25
    )


def _background(values: np.ndarray, tolerance: float) -> np.ndarray:
    """The color all around, if there is one, or else the darkest."""
    border = _border(values)
    rim = border[border.sum(axis=1).argsort()[len(border) // 2]]
    if surrounds(np.abs(values - rim).max(axis=2) <= tolerance):
        return rim
    return values.reshape(-1, values.shape[2])[values.sum(axis=2).argmin()]


def _flat_labels(values: np.ndarray, height: np.ndarray) -> dict[str, np.ndarray] | None:
    """The labels of a label map. None where some level is a speck, or the fringe of another."""
    is_gray = values.shape[2] == 1
    codes = values[..., 0] if is_gray else values @ np.array([2.0**32, 2.0**16, 1])
    inside = height > 0
    levels = np.unique(codes[inside])
    if len(levels) > MAX_LABELS:
        return None
    numbered = is_gray and (levels == levels.round()).all() and np.abs(levels).max() <= MAX_LABELS
    is_below = cv2.dilate(height, np.ones((3, 3), np.uint8)) > height
    labels, pieces = {}, 0
    for level in levels:
        found = codes == level
        if not numbered and (is_below[found].mean() > 0.7 or np.count_nonzero(found) < 4):
            return None
        pieces += cv2.connectedComponents(_bytes(found))[0] - 1
        color = values.reshape(-1, values.shape[2])[found.argmax()]
        name = f"{level:.10g}" if is_gray else "".join(f"{int(part):02x}" for part in color)
        labels[name] = found
    if len(labels) > 1 and pieces > 16 * len(labels):
        raise _NotAMask(_PICTURE)
    return labels


def _cut_at_half_height(offsets: np.ndarray, height: np.ndarray, lossy: bool) -> np.ndarray:
    """The region of a mask that was blurred, resized or compressed."""
    # JPEG overshoots, so there the full height is the usual one, not the greatest.
    peak = np.median(height[height > height.max() / 2]) if lossy else height.max()
    share = (height / peak).astype(np.float32)
    inside = share >= 0.5
    rims = sum(_count_rims(share >= level) for level in (0.35, 0.5, 0.65))
    near = cv2.dilate(_bytes(inside), np.ones((41, 41), np.uint8)).view(bool)
    if (
        rims > 3 * min(_count_rims(inside), 12) + 12
        or np.mean((share < 0.1) | (share > 0.9)) < 0.3
        or np.count_nonzero((share > 0.1) & ~near) > 0.05 * np.count_nonzero(inside)
    ):
        raise _NotAMask(_PICTURE)
    steps = cv2.morphologyEx(share, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    plateaus = offsets[(steps < 0.04) & (share > 0.15)]
    if len(plateaus) > 16 and np.ptp(np.sort(plateaus, axis=0)[8:-8], axis=0).max() > peak / 4:
        raise _NotAMask(
            f"the mask has several levels that blur into each other, or over {MAX_LABELS} labels; "
            "save it as PNG without smoothing, or as one mask for each plaque"
        )
    if np.count_nonzero(share > 0.8) < 0.3 * np.count_nonzero(inside):
        raise _NotAMask(_PICTURE)
    return inside


def _count_rims(pixels: np.ndarray) -> int:
    """The number of pieces and holes."""
    return len(cv2.findContours(_bytes(pixels), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0])


def _bytes(pixels: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(pixels).view(np.uint8)
