"""Spatial gray-level dependence matrices (Haralick, Shanmugam and Dinstein, 1973)."""

import math

import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.levels import entropy
from plaquecp.features.pairs import pair_counts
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
    pairs = pair_counts(plaque, settings.sgldm_distance)
    directions = [_haralick(*counts) for counts in zip(*pairs, strict=True) if len(counts[0])]
    if not directions:
        return dict.fromkeys(COLUMNS, TOO_SMALL)
    features = list(zip(*directions, strict=True))
    means = [sum(values) / len(values) for values in features]
    ranges = [max(values) - min(values) for values in features]
    return dict(zip(COLUMNS, means + ranges, strict=True))


@kernel
def _haralick(
    cells: np.ndarray, gaps: np.ndarray, sums: np.ndarray, marginal: np.ndarray, equal: np.ndarray
) -> tuple[float, ...]:
    """The features of one direction, in the order of NAMES, from its `Pairs`."""
    pairs, sum_mean, sum_variance = _moments(sums)
    _, gap_mean, gap_variance = _moments(gaps)
    contrast = gap_variance + gap_mean * gap_mean
    variance = (sum_variance + contrast) / 4
    # A count of unequal levels is split between two cells of the symmetric matrix.
    joint_entropy = entropy(cells) + math.log(2) * (1 - gaps[0] / pairs)
    marginal_entropy = entropy(marginal)
    information = 2 * marginal_entropy - joint_entropy
    if information < 1e-14:  # Mere rounding, which the root below would magnify.
        information = 0.0
    closeness = 0.0
    for gap in range(len(gaps)):
        closeness += gaps[gap] / (1 + gap * gap)
    return (
        (_squares(cells) + _squares(equal)) / (2 * pairs * pairs),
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
def _squares(counts: np.ndarray) -> int:
    total = 0
    for at in range(len(counts)):
        total += counts[at] * counts[at]
    return total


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
