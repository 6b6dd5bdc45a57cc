"""Statistics of pairs of plaque pixels at a fixed offset."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.memo import once_per_plaque
from plaquecp.features.undefined import NO_VARIATION, TOO_SMALL
from plaquecp.features.windows import OUTSIDE, direction_steps, framed
from plaquecp.plaque import Plaque

_NO_PAIR = 0xFF00
"""No two levels have this code, since the lower comes first."""


class Pairs(NamedTuple):
    """Counts of unordered pairs of pixels. Each has a row for each of the four directions."""

    cells: list[np.ndarray]
    """For each two levels that occur together: the co-occurrence matrix, without its zeros."""
    by_gap: np.ndarray
    by_sum: np.ndarray
    by_level: np.ndarray
    """A pair counts for both of its levels."""
    equal: np.ndarray
    """The pairs of one level, by that level."""


@once_per_plaque
def pair_counts(plaque: Plaque, distance: int) -> Pairs:
    levels = framed(plaque, distance)
    by_gap, by_level, equal = np.zeros((3, 4, 256), np.int64)
    by_sum = np.zeros((4, 511), np.int64)
    codes, filled = np.empty((2, levels.size), np.uint16)
    matrix = np.zeros(256 * 256, np.uint32)
    cells = []
    for at, step in enumerate(direction_steps(levels, distance)):
        found = _list_pairs(levels.ravel(), step, codes, matrix, filled)
        counts = np.empty(found, np.int64)
        _tally_pairs(filled, matrix, counts, by_gap[at], by_sum[at], by_level[at], equal[at])
        cells.append(counts)
    return Pairs(cells, by_gap, by_sum, by_level, equal)


def difference_sums(values: np.ndarray, offsets: np.ndarray) -> tuple[list[int], list[int]]:
    """For each offset in framed `values`, the summed difference of its pairs, and their number."""
    sums, pairs = np.zeros(len(offsets), np.int64), np.zeros(len(offsets), np.int64)
    _sum_differences(values.ravel(), values.shape[1], offsets, sums, pairs)
    return sums.tolist(), pairs.tolist()


def hurst(sums: list[int], pairs: list[int]) -> float:
    """The log-log slope of the mean difference against the distances 1, 2, 3 and so on."""
    if not all(pairs):
        return TOO_SMALL
    if not all(sums):
        return NO_VARIATION
    return sum(
        weight * math.log(total / count)
        for weight, total, count in zip(_slope_weights(len(sums)), sums, pairs, strict=True)
    )


@cache
def _slope_weights(count: int) -> list[float]:
    """What each point counts for in a least-squares slope against log 1, log 2 and so on."""
    distance = np.log(np.arange(1, count + 1))
    distance -= distance.mean()
    return (distance / (distance @ distance)).tolist()


@kernel
def _list_pairs(
    levels: np.ndarray, step: int, codes: np.ndarray, matrix: np.ndarray, filled: np.ndarray
) -> int:
    """Count pairs in `matrix`, at 256 times the lower level plus the higher. Work in `codes`.

    The places that this fills are listed in `filled`. Returns their number.
    """
    others = levels[step:]
    for at in range(len(others)):
        low, high = min(levels[at], others[at]), max(levels[at], others[at])
        codes[at] = np.uint16(_NO_PAIR) if high == OUTSIDE else np.uint16(low * 256 + high)
    found = np.uint64(0)
    for at in range(len(others)):
        code = codes[at]
        if code != _NO_PAIR:
            count = matrix[code]
            matrix[code] = count + 1
            filled[found] = code
            found += np.uint64(count == 0)
    return int(found)


@kernel
def _tally_pairs(
    filled: np.ndarray,
    matrix: np.ndarray,
    counts: np.ndarray,
    by_gap: np.ndarray,
    by_sum: np.ndarray,
    by_level: np.ndarray,
    equal: np.ndarray,
) -> None:
    """Move the `filled` cells of `matrix` to `counts`, which leaves it empty, and sum them up."""
    for at in range(len(counts)):
        code = filled[at]
        counts[at] = count = matrix[code]
        matrix[code] = 0
        low, high = np.uint8(code >> 8), np.uint8(code)
        by_gap[np.uint8(high - low)] += count
        by_sum[np.uint16(high + low)] += count
        by_level[high] += count
        by_level[low] += count
        if high == low:
            equal[low] = count


@kernel
def _sum_differences(
    values: np.ndarray, width: int, offsets: np.ndarray, sums: np.ndarray, pairs: np.ndarray
) -> None:
    # Pieces stay in the cache for all steps, and their sums fit the narrow types that vectorize.
    piece = 8192
    for start in range(0, len(values), piece):
        firsts = values[start:]
        for offset in range(len(offsets)):
            seconds = firsts[offsets[offset, 0] * width + offsets[offset, 1] :]
            total, count = np.uint32(0), np.uint16(0)
            for at in range(min(piece, len(seconds))):
                low, high = min(firsts[at], seconds[at]), max(firsts[at], seconds[at])
                inside = high != OUTSIDE
                total = np.uint32(total + (np.uint16(high - low) if inside else np.uint16(0)))
                count = np.uint16(count + inside)
            sums[offset] += total
            pairs[offset] += count
