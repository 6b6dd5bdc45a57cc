"""Finding white and gray marks that are not tissue: calipers, their lines, lettering.

An echo fades over several pixels across the beam, and a drawn stroke ends at once. Only the
region's own pixels are read, so what is measured stays independent of what lies outside it.
"""

import cv2
import numpy as np

from plaquecp.compiled import kernel
from plaquecp.preprocess.nearest import spread

_LEAST_FALL = 30
"""How many levels a stroke stands above the tissue beside it, at least."""
_SOFT = 1.7
"""How much higher an edge must be if it takes two pixels, as antialiased ones do."""
_STROKE, _LEVEL_LINE = 5, 25
"""The least length of an edge that runs along the beam, and of a line that runs across it."""
_REACH = 6
"""How far around an edge the grain of the tissue is judged."""
_LEAST_AREA = 200
"""A smaller region holds too little tissue to judge an edge by."""
_BODY = np.ones((5, 5), np.uint8)
"""Whatever holds this square is no stroke, however bright: calcium, say."""
_EDGE, _STARK_EDGE, _RIDGE = 1, 2, 4


def find_marks(levels: np.ndarray, inside: np.ndarray, lossy: bool = False) -> np.ndarray | None:
    """The pixels of `inside` that marks and their fringes cover, in 8-bit `levels`; or None."""
    kinds = _thin_edges(levels, inside) if np.count_nonzero(inside) >= _LEAST_AREA else None
    if kinds is None or (seeds := _sure_ink(kinds)) is None:
        return None
    ink = int(np.median(levels[seeds]))
    # A stroke goes on wherever something thin stands well on the way from the tissue to the ink.
    ground = cv2.dilate(cv2.erode(np.where(inside, levels, np.uint8(255)), _BODY) * inside, _BODY)
    each = np.arange(256)
    bar = each + np.maximum(_LEAST_FALL / 2, 0.4 * (ink - each))
    strokes = levels > cv2.LUT(ground, np.minimum(bar, 255).astype(np.uint8))
    strokes &= spread(kinds > 0, 8)  # But not far along a bright wall that it touches.
    crossings = spread(seeds, 4) & (np.abs(levels.astype(np.int16) - ink) <= 2)
    pieces = ((seeds | strokes | crossings) & inside).view(np.uint8)
    for x, y in cv2.findNonZero(seeds.view(np.uint8)).reshape(-1, 2).astype(int).tolist():
        if pieces[y, x] == 1:
            cv2.floodFill(pieces, None, (x, y), (2,), flags=8)
    # Ink of several levels was smoothed or compressed, which disturbs the tissue farther out.
    is_crisp = np.mean(levels[seeds] == ink) > 0.9
    return spread(pieces == 2, 4 if lossy else 1 if is_crisp else 3) & inside


def _thin_edges(levels: np.ndarray, inside: np.ndarray) -> np.ndarray | None:
    """The kinds of abrupt edge at each pixel, less those of bodies. None if there are none."""
    margin = _REACH + 1
    framed = np.full([side + 2 * margin for side in levels.shape], -1, np.int16)
    box = slice(margin, -margin), slice(margin, -margin)
    np.copyto(framed[box], levels, where=inside)
    kinds, falls = np.zeros((2, *framed.shape), np.uint8)
    least = max(_LEAST_FALL, 5 * _upper_quartile_step(framed.ravel(), np.zeros(256, np.int64)))
    flat, width, steep = framed.ravel(), framed.shape[1], np.zeros(framed.size, bool)
    _flag_steep(flat, width, least, steep)
    if not _find_edges(flat, width, least, steep.nonzero()[0], kinds.ravel(), falls.ravel()):
        return None
    bodies = cv2.dilate(cv2.erode(levels * inside, _BODY, borderValue=(0,)), _BODY, iterations=2)
    return kinds[box] * (cv2.subtract(levels, bodies) > falls[box] // 2)


def _sure_ink(kinds: np.ndarray) -> np.ndarray | None:
    """The edges and the long ridges, unless all of them may be specks."""
    lines = _long_pieces(kinds & _RIDGE, cv2.CC_STAT_WIDTH, _LEVEL_LINE)
    edges = kinds & _EDGE
    is_drawn = (
        (kinds & _STARK_EDGE).any()
        or lines.any()
        or _long_pieces(edges, cv2.CC_STAT_HEIGHT, _STROKE).any()
    )
    return lines | (edges > 0) if is_drawn else None


def _long_pieces(flags: np.ndarray, extent: int, least: int) -> np.ndarray:
    if np.count_nonzero(flags) < least:
        return np.zeros(flags.shape, bool)
    _, pieces, sizes, _ = cv2.connectedComponentsWithStats(flags)
    return (flags > 0) & (sizes[:, extent] >= least).take(np.asarray(pieces, np.int32))


@kernel
def _flag_steep(levels: np.ndarray, width: int, least: int, steep: np.ndarray) -> None:
    """Flag the few pixels that stand `least` above one nearby, in a loop that vectorizes."""
    above, row, below = levels, levels[2 * width - 2 :], levels[4 * width :]
    flags = steep[2 * width :]
    for at in range(len(below)):
        beside = min(row[at], row[at + 1], row[at + 3], row[at + 4])
        foot = min(beside, max(above[at], below[at]))
        flags[at] = row[at + 2] - max(foot, np.int16(0)) >= least


@kernel
def _find_edges(
    levels: np.ndarray,
    width: int,
    least: int,
    places: np.ndarray,
    kinds: np.ndarray,
    falls: np.ndarray,
) -> bool:
    """At `places`, flag crests that fall abruptly to one side, and ridges, which do so up and down.

    `levels` is a flat picture that is -1 outside the region. Returns whether there is any.
    """
    found = False
    for at in places:
        top = levels[at]
        for side in (-1, 1):
            fall = _fall(levels, at, side, least)
            is_crest = levels[at - side] - top <= fall / 8
            if fall and is_crest and _stands_out(levels, at, width, fall):
                kinds[at] |= _EDGE
                falls[at] = max(falls[at], fall)
                if fall >= 2 * least and _stands_out(levels, at, width, fall / 3):
                    kinds[at] |= _STARK_EDGE
        if top - max(levels[at - 2 * width], levels[at + 2 * width]) >= least:
            fall = min(_fall(levels, at, -width, least), _fall(levels, at, width, least))
            is_even = levels[at - 1] == top == levels[at + 1]
            if fall >= least * (1 if is_even else _SOFT) and _stands_out(levels, at, width, fall):
                kinds[at] |= _RIDGE
                falls[at] = max(falls[at], fall)
        found |= kinds[at] > 0
    return found


@kernel
def _upper_quartile_step(levels: np.ndarray, counts: np.ndarray) -> int:
    """Of the steps between neighbors in a row, from every third pair. `counts` is to tally in."""
    pairs = 0
    for at in range(0, len(levels) - 1, 3):
        if min(levels[at], levels[at + 1]) >= 0:
            counts[abs(levels[at] - levels[at + 1])] += 1
            pairs += 1
    step, above = 255, pairs / 4
    while step and counts[step] <= above:
        above -= counts[step]
        step -= 1
    return step


@kernel
def _fall(levels: np.ndarray, at: int, step: int, least: int) -> float:
    """The height of an edge that is over within two pixels, discounted if it takes both; or 0."""
    top = levels[at]
    for reach in (1, 2):
        foot = at + reach * step
        if levels[foot] < 0:
            break
        fall = top - levels[foot]
        further = 0
        for beyond in (levels[foot + step], levels[foot + 2 * step]):
            if beyond >= 0:
                further = max(further, levels[foot] - beyond)
        if further > fall / 9:
            continue
        if reach == 1 and fall >= least:
            return float(fall)
        is_thin = levels[at - 3 * step] - levels[foot] <= fall / 5
        if reach == 2 and is_thin and fall >= _SOFT * least:
            return fall / _SOFT
    return 0.0


@kernel
def _stands_out(levels: np.ndarray, at: int, width: int, fall: float) -> bool:
    """Whether `fall` is seven times the median step nearby. In fine speckle, no edge is."""
    pairs = rough = 0
    for row in range(at - _REACH * width, at + _REACH * width + 1, width):
        for place in range(row - _REACH, row + _REACH):
            if min(levels[place], levels[place + 1]) >= 0:
                pairs += 1
                rough += 7 * abs(levels[place] - levels[place + 1]) > fall
    return 2 * rough < pairs
