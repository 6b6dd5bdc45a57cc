"""Spatial gray-level dependence matrices (Haralick, Shanmugam and Dinstein, 1973)."""

import math

import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.levels import entropy
from plaquecp.features.pairs import gap_counts, pair_counts
from plaquecp.features.undefined import TOO_SMALL
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings

NAMES = (
    "asm",
    "contrast",
    "correlation",
    "variance",
    "idm",
    "sum_average",
    "sum_variance",
    "sum_entropy",
    "entropy",
    "difference_variance",
    "difference_entropy",
    "imc1",
    "imc2",
)
COLUMNS = [f"{name}_{summary}" for summary in ("mean", "range") for name in NAMES]


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """The mean and the range of Haralick's features over the directions that have pairs."""
    counts = pair_counts(plaque, settings.sgldm_distance)
    gaps = gap_counts(plaque, settings.sgldm_distance)
    tallies = np.zeros((len(counts), 2, 2 * counts.shape[2]), np.int64)
    cells = np.empty(counts[0].size, np.int64)
    directions = [
        _haralick(counts[direction], gaps[direction], tallies[direction], cells)
        for direction in gaps.sum(axis=1).nonzero()[0].tolist()
    ]
    if not directions:
        return dict.fromkeys(COLUMNS, TOO_SMALL)
    features = list(zip(*directions, strict=True))
    means = [sum(values) / len(values) for values in features]
    ranges = [max(values) - min(values) for values in features]
    return dict(zip(COLUMNS, means + ranges, strict=True))


@kernel
def _haralick(
    counts: np.ndarray, gaps: np.ndarray, tallies: np.ndarray, cells: np.ndarray
) -> tuple[float, ...]:
    """The features of one direction, in the order of NAMES. The last two arrays are to work in."""
    marginal, sums = tallies[0], tallies[1]
    filled, squares = _marginals(counts, marginal, sums, cells)
    pairs, sum_mean, sum_variance = _moments(sums)
    _, gap_mean, gap_variance = _moments(gaps)
    contrast = gap_variance + gap_mean * gap_mean
    variance = (sum_variance + contrast) / 4
    # A count of unequal levels is split between two cells of the symmetric matrix.
    joint_entropy = entropy(cells[:filled]) + math.log(2) * (1 - gaps[0] / pairs)
    marginal_entropy = entropy(marginal)
    information = 2 * marginal_entropy - joint_entropy
    if information < 1e-14:  # Mere rounding, which the root below would magnify.
        information = 0.0
    closeness = 0.0
    for gap in range(len(gaps)):
        closeness += gaps[gap] / (1 + gap * gap)
    return (
        squares / (pairs * pairs),
        contrast,
        (sum_variance - contrast) / 4 / variance if variance else 1.0,
        variance,
        closeness / pairs,
        sum_mean + 2,  # Haralick counts levels from 1.
        sum_variance,
        entropy(sums),
        joint_entropy,
        gap_variance,
        entropy(gaps),
        -information / marginal_entropy if marginal_entropy else 0.0,
        math.sqrt(-math.expm1(-2 * information)),
    )


@kernel
def _marginals(
    counts: np.ndarray, marginal: np.ndarray, sums: np.ndarray, cells: np.ndarray
) -> tuple[int, float]:
    """Tally single levels and sums of levels, and list the counts that are not 0 in `cells`.

    Returns the length of that list and the summed squares of the symmetric matrix.
    """
    filled, squares = 0, 0.0
    for gap in range(len(counts)):
        squared = 0
        for low in range(counts.shape[1] - gap):
            count = counts[gap, low]
            marginal[low] += count
            marginal[low + gap] += count
            sums[2 * low + gap] += count
            squared += count * count
            cells[filled] = count
            filled += count > 0
        squares += squared / 2 if gap else squared
    return filled, squares


@kernel
def _moments(counts: np.ndarray) -> tuple[int, float, float]:
    """The number, mean and variance of the values 0, 1, 2 and so on that `counts` tallies."""
    number, total, spread = 0, 0, 0.0
    for value in range(len(counts)):
        number += counts[value]
        total += counts[value] * value
    mean = total / number
    for value in range(len(counts)):
        spread += counts[value] * (value - mean) * (value - mean)
    return number, mean, spread / number
