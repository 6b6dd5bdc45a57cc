"""The deepest recess in the surface that faces the lumen."""

import math

import cv2
import numpy as np

from plaquecp.compiled import kernel


def deepest_recess(mask: np.ndarray, lumen_edge: np.ndarray, radius: float) -> float:
    """How far the surface falls below a line between two lips, in pixels.

    Lips are where a disc of that `radius` rests on the outline, so a hollow that the disc can
    follow, such as a plaque's shoulder or the bend of the artery, is no recess.
    """
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    deepest = 0.0
    for outline in outlines:
        corners = np.sort(cv2.convexHull(outline, returnPoints=False).ravel()).astype(np.int64)
        x, y = np.roll(outline.reshape(-1, 2), -corners[0], axis=0).T.astype(np.int64)
        x, y = np.append(x, x[0]), np.append(y, y[0])
        corners = np.append(corners - corners[0], len(outline))
        deepest = max(deepest, _deepest(x * 1.0, y * 1.0, lumen_edge[y, x], corners, radius))
    return deepest


@kernel
def _deepest(
    x: np.ndarray, y: np.ndarray, faces: np.ndarray, corners: np.ndarray, radius: float
) -> float:
    """Lower the disc between each two `corners` of the convex hull, until it rests on two lips."""
    onward_x = onward_y = 0.0  # The way that the outline runs where it faces the lumen.
    for at in range(len(x) - 1):
        if faces[at]:
            onward_x += x[at + 1] - x[at]
            onward_y += y[at + 1] - y[at]
    deepest = 0.0
    gaps = [(corners[k], corners[k + 1]) for k in range(len(corners) - 1)]
    while gaps:
        first, last = gaps.pop()
        across, down = x[last] - x[first], y[last] - y[first]
        width = math.hypot(across, down)
        if not width or last - first < 2:
            continue
        depth, touched, highest = 0.0, first, -np.inf
        for at in range(first + 1, last):
            below = ((x[at] - x[first]) * down - (y[at] - y[first]) * across) / width
            depth = max(depth, below)
            # The disc first meets the point whose circle through both ends has the highest center.
            power = (x[at] - x[first]) * (x[at] - x[last]) + (y[at] - y[first]) * (y[at] - y[last])
            center = -power / (2 * max(below, 1e-9))
            if below >= 0 and center > highest:
                touched, highest = at, center
        if depth <= deepest:
            continue
        if width > 2 * radius or highest > math.sqrt(radius**2 - width**2 / 4):
            gaps.append((first, touched))
            gaps.append((touched, last))
        else:
            facing = 0.0
            for at in range(first, last + 1):
                facing += faces[at]
            facing /= last + 1 - first
            if facing > 0.5 or (facing > 0 and across * onward_x + down * onward_y > 0):
                deepest = depth
    return deepest
