"""The geometry of an outline, in pixels."""

import math

import cv2
import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.memo import once_per_plaque
from plaquecp.plaque import Plaque


@once_per_plaque
def principal_axes(plaque: Plaque) -> tuple[float, float, float]:
    """The variance of the pixel centers along the long and the short axis, and the long's angle."""
    raw = cv2.moments(plaque.mask.view(np.uint8))
    n, x, y, xx, xy, yy = (round(raw[key]) for key in ("m00", "m10", "m01", "m20", "m11", "m02"))
    # Whole numbers, so that a straight line has no width at all.
    across, mixed, down = n * xx - x * x, n * xy - x * y, n * yy - y * y
    long = (across + down + math.hypot(across - down, 2 * mixed)) / 2
    short = min(long, (across * down - mixed**2) / long) if long else 0
    return long / n**2, short / n**2, math.atan2(2 * mixed, across - down) / 2


@once_per_plaque
def contours(plaque: Plaque) -> list[np.ndarray]:
    """The outer contour of each piece, as (x, y) of the pixels where it turns."""
    found, _ = cv2.findContours(
        plaque.mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    return [contour.reshape(-1, 2) for contour in found]


def perimeter(plaque: Plaque) -> float:
    """Crofton's estimate, from the outline's crossings by lines in four directions."""
    mask = plaque.mask
    area = np.count_nonzero(mask)

    def entries(first: np.ndarray, second: np.ndarray) -> int:
        return int(area - np.count_nonzero(first & second))

    straight = entries(mask[:, 1:], mask[:, :-1]) + entries(mask[1:], mask[:-1])
    slanted = entries(mask[1:, 1:], mask[:-1, :-1]) + entries(mask[1:, :-1], mask[:-1, 1:])
    return math.pi / 4 * (straight + slanted / math.sqrt(2))


def convex_area(plaque: Plaque) -> int:
    """The pixels whose centers lie in the convex hull of the midpoints of the pixels' sides."""
    corners = cv2.convexHull(np.concatenate(contours(plaque))).reshape(-1, 1, 2)
    midpoints = 2 * corners + np.array([(0, 1), (1, 0), (0, -1), (-1, 0)], np.int32)
    return _centers_within(cv2.convexHull(midpoints.reshape(-1, 2)).reshape(-1, 2))


@kernel
def _centers_within(hull: np.ndarray) -> int:
    """Count the pixel centers in a hull of midpoints, given in half pixels in OpenCV's order."""
    count = 0
    for at in range(len(hull)):
        x, y = hull[at - 1, 0], hull[at - 1, 1]
        across, down = hull[at, 0] - x, hull[at, 1] - y
        # Each row is crossed twice: on the right by a side going down, and on the left going up.
        for row in range((min(y, y + down) + 1) // 2, (max(y, y + down) + 1) // 2):
            column = (x * down + across * (2 * row - y)) / (2 * down)
            count += math.floor(column) + 1 if down > 0 else -math.ceil(column)
    return count


def length(plaque: Plaque) -> float:
    """The extent along the long axis."""
    angle = principal_axes(plaque)[2]
    along = np.concatenate(contours(plaque)) @ (math.cos(angle), math.sin(angle))
    return along.max() - along.min() + 1


def thickness(plaque: Plaque) -> float:
    """The diameter of the largest circle inside the outline, holes filled."""
    height, width = plaque.mask.shape
    solid = np.zeros((height + 2, width + 2), np.uint8)
    cv2.drawContours(solid, contours(plaque), -1, (1,), cv2.FILLED, offset=(1, 1))
    depth = cv2.distanceTransform(solid, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    depth = np.sqrt(np.rint(depth**2))  # OpenCV's last digit depends on its number of threads.
    # Centers between pixels make bands of even and of odd thickness both come out exact.
    rows = depth[1:] + depth[:-1]
    return max(1.0, float((rows[:, 1:] + rows[:, :-1]).max()) / 2)
