"""Gray-level run lengths (Galloway, 1975)."""

import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.levels import histogram
from plaquecp.features.pairs import pair_counts
from plaquecp.features.windows import OUTSIDE, direction_steps, framed
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """Describe the lines of equal pixels, averaged over the four directions."""
    counts = histogram(plaque)
    # Every pair of equal neighbors makes one run of two.
    equal = pair_counts(plaque, 1)[:, 0]
    by_level = counts[: equal.shape[1]] - equal
    runs = by_level.sum(axis=1)
    levels = framed(plaque, 1)
    steps = direction_steps(levels, 1)
    at_least = np.zeros((len(steps), max(plaque.pixels.shape) + 2), np.int64)
    lengths, places = np.empty(levels.size, np.uint16), np.empty(levels.size, np.uint32)
    _count_long_runs(levels.ravel(), steps, lengths, places, at_least)
    at_least[:, 1] = runs
    by_length = at_least[:, 1:-1] - at_least[:, 2:]
    squared = np.arange(1.0, by_length.shape[1] + 1) ** 2
    average = 1 / (runs * len(steps))
    return {
        "short_run_emphasis": average @ by_length @ (1 / squared),
        "long_run_emphasis": average @ by_length @ squared,
        "gray_level_nonuniformity": average @ (by_level**2).sum(axis=1),
        "run_length_nonuniformity": average @ (by_length**2).sum(axis=1),
        "run_percentage": runs.sum() / (len(steps) * counts.sum()),
    }


@kernel
def _count_long_runs(
    levels: np.ndarray,
    steps: tuple[int, ...],
    lengths: np.ndarray,
    places: np.ndarray,
    at_least: np.ndarray,
) -> None:
    """Count the runs that reach each length from 2 up, in each direction."""
    for direction in range(len(steps)):
        following, grown = levels[steps[direction] :], lengths[steps[direction] :]
        for at in range(len(following)):
            lengths[at] = (levels[at] == following[at]) & (levels[at] != OUTSIDE)
        # Listing where runs go on, before following them, avoids a branch that speckle defeats.
        found = np.uint64(0)
        for at in range(len(following)):
            places[found] = at
            found += lengths[at]
        tally = at_least[direction]
        for place in places[:found]:
            length = np.uint16(lengths[place] + 1)
            grown[place] = length
            tally[length] += 1
