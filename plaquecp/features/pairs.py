"""Statistics of pairs of plaque pixels at a fixed offset."""

from typing import Any

import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.levels import histogram
from plaquecp.features.memo import once_per_plaque
from plaquecp.features.undefined import NO_VARIATION, TOO_SMALL
from plaquecp.features.windows import DIRECTIONS, OUTSIDE, block_sums, flatten
from plaquecp.plaque import Plaque


@once_per_plaque
def pair_counts(plaque: Plaque, distance: int) -> np.ndarray:
    """Count unordered pairs as `[direction, gap between the levels, lower level]`.

    It is the symmetric co-occurrence matrix by diagonals, less those that are empty.
    """
    levels = int(np.flatnonzero(histogram(plaque))[-1]) + 1
    counts = np.zeros((len(DIRECTIONS), levels, levels), np.int32)
    widest = _count_pairs(*flatten(block_sums(plaque, 1), DIRECTIONS * distance), counts)
    return counts[:, : widest + 1].copy()


@once_per_plaque
def gap_counts(plaque: Plaque, distance: int) -> np.ndarray:
    """Count pairs as `[direction, gap between the levels]`."""
    return pair_counts(plaque, distance).sum(axis=2, dtype=np.int32).astype(np.int64)


def difference_sums(values: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each offset, the summed absolute difference of its pairs, and their number."""
    sums, pairs = np.zeros((2, len(offsets)), np.int64)
    _sum_differences(*flatten(values, offsets), sums, pairs)
    return sums, pairs


def hurst(sums: np.ndarray, pairs: np.ndarray) -> float:
    """The log-log slope of the mean difference against the distances 1, 2, 3 and so on."""
    if not pairs.all():
        return TOO_SMALL
    if not sums.all():
        return NO_VARIATION
    distance = np.log(np.arange(1, len(sums) + 1))
    distance -= distance.sum() / len(sums)
    return distance @ np.log(sums / pairs) / (distance @ distance)


@kernel
def _count_pairs(levels: np.ndarray, steps: np.ndarray, counts: np.ndarray) -> int:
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
    values: np.ndarray, steps: np.ndarray, sums: np.ndarray, pairs: np.ndarray
) -> None:
    # Pieces stay in the cache for all steps, and their sums fit the narrow types that vectorize.
    piece = 8192
    for start in range(0, len(values), piece):
        firsts = values[start:]
        for offset in range(len(steps)):
            seconds = firsts[steps[offset] :]
            total, count = np.uint32(0), np.uint16(0)
            for at in range(min(piece, len(seconds))):
                low, high = min(firsts[at], seconds[at]), max(firsts[at], seconds[at])
                inside = high != OUTSIDE
                total = np.uint32(total + (np.uint16(high - low) if inside else np.uint16(0)))
                count = np.uint16(count + inside)
            sums[offset] += total
            pairs[offset] += count
