"""Text files that list a polygon's vertices, one to a line."""

import re

import cv2
import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.limits import MAX_VERTICES, check_count
from plaquecp.io.outlines.polygons import crossed_share, detour
from plaquecp.io.outlines.shapes import UNORDERED, Drawing, NotAnOutline, Shape

_WAY_OUT = "give one x,y pair to a line, in pixels"
_HEADINGS = (r"x([\W_].*|coord.*|pos.*)?|col(umn)?", r"y([\W_].*|coord.*|pos.*)?|row")
_UNIT = r"(?<![a-z])([mcµμu]m|inch(es)?|microns?)(?![a-z])|%"
_IN_PIXELS = "give them in pixels, or save the ImageJ selection as a .roi file"
_PACKING = r"""[#"'()\[\]]|\b(px|pixels?)\b"""


def read_vertices(text: str) -> Drawing:
    """Read x, y, or the columns that a header calls so."""
    check_count(max(text.count("\n"), text.count("\r")), 2 * MAX_VERTICES, "lines")
    blocks: list[list[tuple[float, float]]] = [[]]
    header: list[str] = []
    columns, has_started = (0, 1), False
    for number, line in enumerate(text.splitlines(), 1):
        cells = _cells(line[:1000])
        if not cells:
            blocks.append([])
        elif not has_started and not header and (named := _named_columns(cells)):
            header, columns = cells, named
            if unit := re.search(_UNIT, " ".join(cells[columns[0] :][:2])):
                raise InputError(f"has coordinates in {unit[0]}; {_IN_PIXELS}")
        elif not line.lstrip().startswith("#"):
            if header and len(cells) == len(header) + 1 and cells[0].isdigit():
                del cells[0]  # Row numbers, under an empty heading.
            try:
                x, y = (float(cells[column].replace(",", ".")) for column in columns)
                is_vertex = len(cells) == (len(header) or 2)
            except (ValueError, IndexError):
                is_vertex = False
            if not is_vertex:
                kind = InputError if has_started else NotAnOutline
                raise kind(f"line {number} is not a vertex; {_WAY_OUT}")
            has_started = True
            blocks[-1].append((x, y))
    if not has_started:
        raise NotAnOutline(f"holds no vertices; {_WAY_OUT}")
    polygons = _polygons([np.array(block) for block in blocks if block])
    if header == ["0", "1"] and len(polygons) == 1 and (polygons[0].min(axis=0) <= 1).any():
        polygons = [np.vstack([(0, 1), polygons[0]])]  # At the picture's edge, it was a vertex.
    return Drawing([Shape("", polygon) for polygon in polygons])


def check_boundaries(polygons: list[np.ndarray], size: tuple[int, int]) -> None:
    """Refuse points that are no boundary in pixels. Their file does not say what they are."""
    # At 4 or more pixels to the mm, coordinates in mm all land in the picture's first quarter.
    points = np.concatenate(polygons)
    is_whole = (points == points.round()).all()
    if (points.max(axis=0) <= np.divide(size[::-1], 8 if is_whole else 4)).all():
        raise InputError(
            "has all its points in the scan's top left corner, so they seem to be in mm or in "
            f"shares of its size, not pixel coordinates; {_IN_PIXELS}"
        )
    for polygon in polygons:
        _check_course(polygon, size)


def _check_course(polygon: np.ndarray, size: tuple[int, int]) -> None:
    length = detour(polygon)
    if length > 2.5 or (length > 1.3 and len(polygon) > 5 and crossed_share(polygon, size) > 0.1):
        raise InputError(UNORDERED)
    gap, *steps = np.hypot(*(polygon - np.roll(polygon, 1, axis=0)).T)
    is_open = len(steps) > 3 and gap > max(2.5 * max(steps), 0.8 * np.hypot(*np.ptp(polygon, 0)))
    thickness = 2 * cv2.contourArea(polygon.astype(np.float32)) / (gap + sum(steps) or 1)
    if is_open or (0 < thickness < 1.5 and gap + sum(steps) > 50):
        raise InputError(
            "is a line, not a boundary; outline the whole plaque, and end with the first point"
        )


def _polygons(blocks: list[np.ndarray]) -> list[np.ndarray]:
    """Empty lines part closed polygons, or are stray."""
    if len(blocks) == 1 or min(map(len, blocks)) < 3:
        return [np.concatenate(blocks)]
    if all((block[0] == block[-1]).all() for block in blocks):
        return blocks
    raise InputError(
        "has empty lines that may or may not part polygons; remove them, or end each polygon "
        "with its first vertex"
    )


def _cells(line: str) -> list[str]:
    """Split a line. A comma is a decimal mark where something else parts the numbers."""
    line = re.sub(_PACKING, "", line.lower()).strip(" \t,;")
    has_decimal_commas = re.search(r"[;\t]|[^,\s] +[^,\s]", line)
    cells = re.split(r"[;\s]+" if has_decimal_commas else r"[,\s]+", line)
    return [cell for part in cells if (cell := part.strip(","))]


def _named_columns(cells: list[str]) -> tuple[int, int] | None:
    if cells == ["0", "1"]:  # pandas heads unnamed columns so.
        return 0, 1
    x, y = ([at for at, c in enumerate(cells) if re.fullmatch(h, c)] for h in _HEADINGS)
    return (x[0], y[0]) if x and y else None
