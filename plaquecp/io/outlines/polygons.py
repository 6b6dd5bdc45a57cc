"""From polygons to pixels, as ImageJ fills them, and back.

A polygon is an (n, 2) array of x, y, with whole numbers on pixel corners. Holes and separate
pieces are part of the one polygon: `joined` ties them in by cuts that have no width.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from plaquecp.scan import Region


def fill(polygon: np.ndarray, shape: tuple[int, int]) -> Region | None:
    """The pixels of a picture of `shape` whose centers pass the even-odd test. None if none do.

    A center that lies on an edge belongs to the area on its left, or above it.

    >>> int(fill(rectangle(0, 0, 10, 10), (20, 20)).mask.sum())
    100
    """
    rows, columns, _ = _crossings(polygon, shape)
    if not rows.size:
        return None
    top, left = int(rows.min()), int(columns.min())
    flips = np.zeros((rows.max() - top + 1, columns.max() - left + 1), np.uint8)
    np.bitwise_xor.at(flips, (rows - top, columns - left), 1)
    np.bitwise_xor.accumulate(flips, axis=1, out=flips)
    return Region.of(flips.view(bool), top, left)


def crossed_share(polygon: np.ndarray, shape: tuple[int, int]) -> float:
    """The share of the enclosed pixels that lie in loops where the outline crosses itself.

    An outline that does not cross itself winds once, and the same way, around all of them.
    """
    enclosed = plain = 0
    for ring in _rings(polygon):
        if (ring == np.roll(ring, -1, axis=0)).any(axis=1).all():
            continue  # Along pixel edges, `trace` passes straight through corners that touch.
        rows, columns, rises = _crossings(ring, shape)
        order = np.lexsort((columns, rows))
        winding, widths = np.where(rises, 1, -1)[order].cumsum()[:-1], np.diff(columns[order])
        enclosed += widths[winding != 0].sum()
        plain += max(widths[winding == 1].sum(), widths[winding == -1].sum())
    return float(1 - plain / enclosed) if enclosed else 0.0


def detour(polygon: np.ndarray) -> float:
    """The length of an outline, as a multiple of the shortest way around it."""
    points = polygon.astype(np.float32)
    return cv2.arcLength(points, True) / (cv2.arcLength(cv2.convexHull(points), True) or 1)


def trace(region: Region) -> np.ndarray:
    """A polygon along pixel edges that fills to exactly `region`."""
    padded = np.pad(region.mask, 1)
    turns = padded[:-1, :-1] ^ padded[:-1, 1:] ^ padded[1:, :-1] ^ padded[1:, 1:]
    ys, xs = np.nonzero(turns)
    # Along any row, and down any column, the corners pair off into edges.
    by_column = np.lexsort((ys, xs))
    above_or_below = np.empty_like(by_column)
    above_or_below[by_column] = by_column[np.arange(len(xs)) ^ 1]
    partner, seen = above_or_below.tolist(), [False] * len(xs)
    rings: dict[int, list[int]] = defaultdict(list)
    for first in range(len(xs)):
        corner = first
        while not seen[corner]:
            seen[corner] = seen[corner ^ 1] = True
            rings[first] += [corner, corner ^ 1]
            corner = partner[corner ^ 1]
    corners = np.column_stack([xs + region.left, ys + region.top]).astype(float)
    return joined([corners[ring] for ring in rings.values()])


def joined(rings: Sequence[np.ndarray]) -> np.ndarray:
    """One polygon that fills as all of `rings` do together under the even-odd rule."""
    if len(rings) == 1:
        return rings[0]
    there = [part for ring in rings for part in (ring, ring[:1])]
    back = [ring[:1] for ring in rings[-2:0:-1]]
    return np.concatenate(there + back)


def rectangle(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)


def rounded(
    left: float, top: float, right: float, bottom: float, corner: float = np.inf
) -> np.ndarray:
    """A box with corners of diameter `corner`; by default, the ellipse inside it.

    There is a vertex on every row of pixel centers, so the polygon fills as the curve would.
    """
    across, down = min(corner, right - left) / 2, min(corner, bottom - top) / 2
    y = np.arange(np.floor(top + 0.5), np.floor(bottom + 0.5)) + 0.5
    into_corner = np.maximum(np.maximum(top + down - y, y - bottom + down), 0)
    inset = across * (1 - np.sqrt(np.maximum(1 - (into_corner / down) ** 2, 0)))
    x = np.r_[left + across, right - across, right - inset]
    x = np.r_[x, right - across, left + across, (left + inset)[::-1]]
    return np.column_stack([x, np.r_[top, top, y, bottom, bottom, y[::-1]]])


def _crossings(polygon: np.ndarray, shape: tuple[int, int]) -> tuple[np.ndarray, ...]:
    """Where edges cross the rows of pixel centers: the row, the next column, and if they rise."""
    following = np.roll(polygon, -1, axis=0)
    # Every edge points down, so that the two sides of a cut cross each row at the same place.
    rises = following[:, 1:] < polygon[:, 1:]
    start, end = np.where(rises, following, polygon), np.where(rises, polygon, following)
    first, last = (_next_center(point[:, 1], shape[0]) for point in (start, end))
    counts = last - first
    edge = np.repeat(np.arange(len(polygon)), counts)
    rows = np.arange(edge.size) - (np.cumsum(counts) - last)[edge]
    (x, y), (across, down) = start[edge].T, (end - start)[edge].T
    columns = _next_center(x + (rows + 0.5 - y) * across / down + 1e-8, shape[1])
    return rows, columns, rises[edge, 0]


def _rings(polygon: np.ndarray) -> list[np.ndarray]:
    """Undo `joined`: a cut is an edge that is travelled there and back."""
    points = list(map(tuple, polygon.tolist()))
    edges = set(pairwise([*points, points[0]]))
    ties = {start for start, end in edges if start != end and (end, start) in edges}
    rings, path, places = [], list[Any](), dict[Any, int]()
    for point in points:
        at = places.get(point, len(path))
        if path[at : at + 1] == [point]:
            rings.append(path[at:])
            del path[at:]
        if point in ties:
            places[point] = len(path)
        path.append(point)
    return [np.array(ring) for ring in (*rings, path) if len(ring) > 2]


def _next_center(positions: np.ndarray, size: int) -> np.ndarray:
    """The first pixel whose center is past each position."""
    return np.floor(positions + 0.5).clip(0, size).astype(np.intp)
