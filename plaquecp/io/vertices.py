"""Text files that list a polygon's vertices, one to a line."""

import re

import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.limits import MAX_VERTICES, check_count
from plaquecp.io.shapes import Drawing, NotAnOutline, Shape

_WAY_OUT = "give one x,y pair to a line, in pixels"
_X, _Y = ("x", "col", "column"), ("y", "row")


def read_vertices(text: str) -> Drawing:
    """Read x, y, or the columns that a header calls so. An empty line starts another polygon."""
    check_count(text.count("\n") + text.count("\r") / 2, 2 * MAX_VERTICES, "lines")
    polygons: list[list[tuple[float, float]]] = [[]]
    header: list[str] = []
    columns, has_started = (0, 1), False
    for number, line in enumerate(text.splitlines(), 1):
        cells = _cells(line[:1000])
        if not cells:
            polygons.append([])
        elif not has_started and (named := _named_columns(cells)):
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
            polygons[-1].append((x, y))
    polygons = [polygon for polygon in polygons if polygon]
    if not polygons:
        raise NotAnOutline(f"holds no vertices; {_WAY_OUT}")
    if max(map(len, polygons)) == 1:  # Double spacing, as Windows programs often write.
        polygons = [[vertex for (vertex,) in polygons]]
    return Drawing([Shape("", np.array(polygon)) for polygon in polygons])


def _cells(line: str) -> list[str]:
    """Split a line. A comma is a decimal mark where something else parts the numbers."""
    line = re.sub(r"""[#"'()\[\]]""", "", line).strip(" \t,;").lower()
    has_decimal_commas = re.search(r"[;\t]|[^,\s] +[^,\s]", line)
    cells = re.split(r"[;\s]+" if has_decimal_commas else r"[,\s]+", line)
    return [cell for part in cells if (cell := part.strip(","))]


def _named_columns(cells: list[str]) -> tuple[int, int] | None:
    x, y = ([at for at, cell in enumerate(cells) if cell in names] for names in (_X, _Y))
    return (x[0], y[0]) if x and y else None
