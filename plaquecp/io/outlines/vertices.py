"""Text files that list a polygon's vertices, one to a line."""

import re

import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.limits import MAX_VERTICES, check_count
from plaquecp.io.outlines.shapes import Drawing, NotAnOutline, Shape

_WAY_OUT = "give one x,y pair to a line, in pixels"
_HEADINGS = (r"x([\W_].*|coord.*|pos.*)?|col(umn)?", r"y([\W_].*|coord.*|pos.*)?|row")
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
