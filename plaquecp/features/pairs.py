"""Statistics of pairs of plaque pixels at a fixed offset."""

import math
from functools import cache
from typing import Any

import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.memo import once_per_plaque
from plaquecp.features.undefined import NO_VARIATION, TOO_SMALL
from plaquecp.features.windows import OUTSIDE, direction_steps, framed
from plaquecp.plaque import Plaque


@once_per_plaque
def pair_counts(plaque: Plaque, distance: int) -> np.ndarray:
    """Count unordered pairs as `[direction, gap between the levels, lower level]`.

    It is the symmetric co-occurrence matrix by diagonals, less those that are empty.
    """
    levels, size = framed(plaque, distance), int(plaque.pixels.max()) + 1
    counts = np.zeros((4, size, size), np.int32)
    widest = _count_pairs(levels.ravel(), direction_steps(levels, distance), counts)
    return counts[:, : widest + 1].copy()


@once_per_plaque
def gap_counts(plaque: Plaque, distance: int) -> np.ndarray:
    """Count pairs as `[direction, gap between the levels]`."""
    return np.einsum("dgl->dg", pair_counts(plaque, distance)).astype(np.int64)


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
def _count_pairs(levels: np.ndarray, steps: tuple[int, ...], counts: np.ndarray) -> int:
    """Fill `counts`, and give the widest gap. Four directions at once keep the processor busy."""
    partners = levels[steps[0] :], levels[steps[1] :], levels[steps[2] :], levels[steps[3] :]
    widest: Any = 0
    for at in range(len(levels)):
        level = levels[at]
        if level != OUTSIDE:
            for direction in range(4):
                other = partners[direction][at]
                if other != OUTSIDE:
                    low = min(level, other)
                    gap = np.uint16(max(level, other) - low)
                    counts[direction, gap, low] += 1
                    widest = max(widest, gap)
    return widest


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
