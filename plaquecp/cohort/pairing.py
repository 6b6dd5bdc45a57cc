"""Which rows of two readers' tables show the same plaque."""

import re

import numpy as np
from scipy.optimize import linear_sum_assignment

from plaquecp.cohort.table import Table
from plaquecp.columns import POSITION
from plaquecp.gathering import gathered
from plaquecp.io.tables.ids import match_ids

_LEAST_OVERLAP = 0.2
"""Of two outlines' boxes, over their union."""


def pair_rows(a: Table, b: Table) -> tuple[dict[int, int], list[int]]:
    """The second table's row for rows of the first, and the first's that would need a guess.

    Ids pair rows. But where either reader has several plaques on a scan, their ids may only tell
    the order of drawing, so they pair by where they lie.
    """
    pairs = {row: found[0] for row, found in enumerate(match_ids(a.ids, b.ids)) if len(found) == 1}
    ours, theirs = _scans(a), _scans(b)
    scan_of = {row: scan for scan, rows in theirs.items() for row in rows}
    files = [list(dict.fromkeys(image for image, _ in scans)) for scans in (ours, theirs)]
    twins = {x: files[1][y[0]] for x, y in zip(files[0], match_ids(*files), strict=True) if y}
    boxes = _boxes(a), _boxes(b)
    placed: dict[int, int] = {}
    unsure: list[int] = []
    for (image, frame), rows in ours.items():
        twin = theirs.get((twins.get(image, ""), frame), [])
        others = twin or [r for row in rows if row in pairs for r in theirs[scan_of[pairs[row]]]]
        if not others or len(rows) == len(others) == 1:
            continue
        own, other = boxes[0][rows], boxes[1][others]
        if twin and np.isfinite(own).any() and np.isfinite(other).any():
            overlap = _overlap(own, other)
            best = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
            placed |= {rows[i]: others[j] for i, j in best if overlap[i, j] >= _LEAST_OVERLAP}
            dropped = rows
        else:
            # `extract` numbers a scan's plaques after a #. Other ids are the user's word.
            dropped = [row for row in rows if "#" in a.ids[row]]
            unsure += dropped
        for row in dropped:
            pairs.pop(row, None)
    taken = set(placed.values())
    return {row: other for row, other in pairs.items() if other not in taken} | placed, unsure


def _scans(table: Table) -> dict[tuple[str, str], list[int]]:
    """The rows of each picture, by its file and frame."""
    named = zip(table.provenance("image"), table.ids, strict=True)
    images = [image or re.sub(r"(?<=\S)#\d$", "", name) for image, name in named]
    frames = table.provenance("frame")
    return gathered(((images[row], frames[row]), row) for row in range(len(table)))


def _boxes(table: Table) -> np.ndarray:
    """Each row's left, top, right and bottom; NaN where the table does not say."""
    names = table.spellings(list(POSITION))
    boxes = table.matrix(names)[0] if all(names) else np.full((len(table), 4), np.nan)
    boxes[:, 2:] += boxes[:, :2]
    return boxes


def _overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The area that each two boxes share, over that of their union."""
    starts = np.maximum(first[:, None, :2], second[:, :2])
    ends = np.minimum(first[:, None, 2:], second[:, 2:])
    shared = (ends - starts).clip(0).prod(axis=2)
    own, other = ((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (first, second))
    return np.nan_to_num(shared / (own[:, None] + other - shared).clip(1))
