"""YOLO labels: on each line a class number, then x and y as shares of the picture's size."""

import re

import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.limits import MAX_SHAPES, MAX_VERTICES, check_count
from plaquecp.io.outlines.legends import yolo_classes
from plaquecp.io.outlines.shapes import TURNED, Drawing, Shape, without_boxes
from plaquecp.scan import Scan

_FIRST_LINE = re.compile(r"\s*\d+(\.0*)?([ \t]+-?[\d.]+(e-?\d+)?){4}", re.IGNORECASE)


def is_yolo(text: str) -> bool:
    return bool(_FIRST_LINE.match(text[:1000]))


def read_yolo(text: str, path: str, scan: Scan) -> Drawing:
    check_count(text.count("\n"), 2 * MAX_SHAPES, "lines")
    check_count(text.count(" ") + text.count("\t"), 4 * MAX_VERTICES, "values")
    classes = yolo_classes(path)
    shapes, boxes = [], 0
    # Like Ultralytics, take a repeated line once.
    for line in dict.fromkeys(filter(None, map(str.strip, text.splitlines()))):
        try:
            number, *values = map(float, line.split())
        except ValueError:
            number, values = 0, []
        if len(values) in (4, 5):  # A predicted box ends with its confidence.
            boxes += 1
        elif len(values) < 6 or len(values) % 2 or not all(-0.1 <= v <= 1.1 for v in values):
            raise InputError(
                f"the line {line[:30]!r} is not a YOLO polygon; give a class number, then pairs "
                "of x and y from 0 to 1, with no confidence after them"
            )
        else:
            name = f"{number:.0f}"
            polygon = np.reshape(values, (-1, 2)) * scan.shape[::-1]
            shapes.append(Shape(classes.get(name, name), polygon))
    if shapes and scan.orientation > 1:
        raise InputError(TURNED)
    return without_boxes(Drawing(shapes), boxes)
