"""Neighborhood gray-tone difference matrix (Amadasun and King, 1989)."""

import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.undefined import TOO_SMALL, Undefined, ratio
from plaquecp.features.windows import OUTSIDE, block_sums, framed
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings

NAMES = ("coarseness", "contrast", "busyness", "complexity", "strength")
NO_ERROR = Undefined("every pixel equals the mean of its neighbors")
BALANCED = Undefined("level times count is the same for every level")


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """Describe how far pixels lie from the mean of their neighbors, per center pixel."""
    radius, levels = settings.ngtdm_radius, framed(plaque, 1)
    side, to_center = 2 * radius + 1, radius * (levels.shape[1] + 1)
    counts, errors = np.zeros(256, np.int64), np.zeros(256, np.int64)
    _tally(levels.ravel()[to_center:], block_sums(levels, side).ravel(), side**2, counts, errors)
    (present,) = counts.nonzero()
    if not present.size:
        return dict.fromkeys(NAMES, TOO_SMALL)
    centers = int(counts.sum())
    error = errors[present] / ((side**2 - 1) * centers)
    total_error, weighted_error = error.sum(), float(counts[present] @ error) / centers
    coarseness = ratio(1, weighted_error, NO_ERROR)
    if present.size == 1:
        return dict.fromkeys(NAMES, 0.0) | {"coarseness": coarseness}
    spread, imbalance, complexity, strength = _double_sums(
        present.astype(float), counts[present].astype(float), error
    )
    return {
        "coarseness": coarseness,
        "contrast": total_error * spread / centers**2 / (present.size * (present.size - 1)),
        "busyness": ratio(weighted_error, imbalance / centers, BALANCED),
        "complexity": complexity,
        "strength": ratio(strength / centers, total_error, NO_ERROR),
    }


@kernel
def _tally(
    levels: np.ndarray, blocks: np.ndarray, area: int, counts: np.ndarray, errors: np.ndarray
) -> None:
    """Count the centers of each level, and sum their errors times the number of neighbors."""
    for at in range(len(levels)):
        if blocks[at] != OUTSIDE:
            level = levels[at]
            counts[level] += 1
            errors[level] += abs(area * level - blocks[at])


@kernel
def _double_sums(
    level: np.ndarray, count: np.ndarray, error: np.ndarray
) -> tuple[float, float, float, float]:
    """The definition's four sums over ordered pairs of levels, with counts in place of shares."""
    spread = imbalance = complexity = strength = 0.0
    for g in range(len(level)):
        for h in range(g):
            gap, both = level[g] - level[h], count[g] + count[h]
            spread += count[g] * count[h] * gap * gap
            imbalance += abs(level[g] * count[g] - level[h] * count[h])
            complexity += gap * (count[g] * error[g] + count[h] * error[h]) / both
            strength += both * gap * gap
    return 2 * spread, 2 * imbalance, 2 * complexity, 2 * strength
