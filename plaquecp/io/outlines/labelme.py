"""LabelMe's JSON, with the `plaquecp` key that the outlining page adds."""

import base64
import io
import json
import math
from typing import Any

import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.limits import MAX_OUTLINED_PIXELS, MAX_SHAPES, MAX_VERTICES, check_count
from plaquecp.io.outlines.naming import is_background
from plaquecp.io.outlines.polygons import rectangle, rounded, trace
from plaquecp.io.outlines.shapes import Drawing, NotAnOutline, Shape, check_coordinates
from plaquecp.io.scans.raster import open_png
from plaquecp.scan import Region

VERSION = 1
"""Of the `plaquecp` key."""

_NOT_AREAS = ("line", "linestrip", "point", "points")


def read_labelme(text: str) -> Drawing:
    # Parsing takes far more memory than the text, so count first.
    check_count(text.count(",") + text.count("["), 4 * MAX_VERTICES, "values")
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"is not valid JSON at line {error.lineno}, or is cut short; save it again"
        ) from error
    return parse_labelme(document)


def parse_labelme(document: Any) -> Drawing:
    """The areas of a LabelMe document."""
    if not isinstance(document, dict) or not isinstance(document.get("shapes"), list):
        raise NotAnOutline("is not LabelMe JSON or COCO JSON; export the outline as one of those")
    check_count(len(document["shapes"]), MAX_SHAPES, "shapes")
    shapes: list[Shape] = []
    erasers, vertices, painted = [], 0, 0.0
    for entry in document["shapes"]:
        name, group = str(entry.get("label") or "").strip(), entry.get("group_id")
        kind = entry.get("shape_type") or "polygon"
        if kind in _NOT_AREAS:
            continue
        points = np.array(entry["points"], float).reshape(len(entry["points"]), 2)
        check_coordinates(points)
        if kind == "mask":
            painted += (np.ptp(points, axis=0) + 1).prod()
            check_count(painted, MAX_OUTLINED_PIXELS, "outlined pixels")
            polygon = _painted(entry["mask"], points)
        else:
            polygon = _polygon(kind, points)
        vertices += len(polygon)
        check_count(vertices, MAX_VERTICES, "vertices")
        shape = Shape(name, polygon, group=None if group is None else str(group))
        if is_background(name):  # LabelMe paints each shape over those before it.
            erasers.append((len(shapes), shape))
        else:
            shapes.append(shape)
    rows, columns = document.get("imageHeight"), document.get("imageWidth")
    size = (int(rows), int(columns)) if rows and columns else None
    details, frame = _details(document.get("plaquecp") or {})
    return Drawing(shapes, size, details, frame, "plaquecp" in document, erasers)


def _polygon(kind: str, points: np.ndarray) -> np.ndarray:
    if kind == "rectangle" and len(points) == 2:
        return rectangle(*points[0], *points[1])
    if kind == "circle" and len(points) == 2:
        (x, y), radius = points[0], math.dist(*points)
        return rounded(x - radius, y - radius, x + radius, y + radius)
    if kind in ("polygon", "rectangle", "rotation", "oriented_rectangle"):
        return points
    raise InputError(f"has a shape of type {kind!r}, which is not read; draw it as a polygon")


def _painted(encoded: str, points: np.ndarray) -> np.ndarray:
    """A mask shape is a PNG of its own bounding box."""
    pixels = open_png(io.BytesIO(base64.b64decode(encoded))).decode(0).pixels
    left, top = points.min(axis=0).astype(int).tolist()
    region = Region.of(np.atleast_3d(pixels)[..., 0] > 0, top, left)
    if region is None or (np.abs(np.ptp(points, axis=0)[::-1] - pixels.shape[:2]) > 2).any():
        raise InputError("has a mask shape that is empty or does not fit its box; draw it again")
    return trace(region)


def _details(ours: dict[str, Any]) -> tuple[dict[str, Any], int | None]:
    if ours.get("version", VERSION) > VERSION:
        raise InputError("was saved by a newer plaquecp; upgrade to read it")
    details: dict[str, Any] = {
        key: text
        for key in ("patient", "side", "label")
        if ours.get(key) is not None and (text := str(ours[key]).strip())
    }
    scale, frame = ours.get("px_per_mm"), ours.get("frame")
    if scale is not None:
        if type(scale) not in (int, float) or not 0 < scale < math.inf:
            raise InputError("has a `px_per_mm` that is not a positive number; set the scale again")
        details["px_per_mm"] = float(scale)
    if frame is not None and (type(frame) is not int or frame < 1):
        raise InputError("has a `frame` that is not a whole number from 1; choose the frame again")
    return details, frame
