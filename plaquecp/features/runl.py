"""Gray-level run lengths (Galloway, 1975)."""

import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.levels import histogram
from plaquecp.features.pairs import pair_counts
from plaquecp.features.windows import OUTSIDE, direction_steps, framed
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings

NAMES = (
    "short_run_emphasis",
    "long_run_emphasis",
    "gray_level_nonuniformity",
    "run_length_nonuniformity",
    "run_percentage",
)


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """Describe the lines of equal pixels, averaged over the four directions."""
    counts, levels = histogram(plaque), framed(plaque, 1)
    steps = direction_steps(levels, 1)
    at_least = np.zeros((len(steps), max(plaque.pixels.shape) + 2), np.int64)
    lengths, places = np.empty(levels.size, np.uint16), np.empty(levels.size, np.uint32)
    _count_long_runs(levels.ravel(), steps, lengths, places, at_least)
    # Every pair of equal neighbors makes one run of two.
    by_level = counts - pair_counts(plaque, 1).equal
    return dict(zip(NAMES, _galloway(by_level, at_least), strict=True))


@kernel
def _galloway(by_level: np.ndarray, at_least: np.ndarray) -> tuple[float, ...]:
    """The features in the order of NAMES, from each direction's runs by level and by length."""
    short = long = levels = lengths = total = pixels = 0.0
    for direction in range(4):
        runs = squares = 0
        for count in by_level[direction]:
            runs += count
            squares += count * count
        levels += squares / runs
        total += runs
        at_least[direction, 1] = runs
        for length in range(1, at_least.shape[1] - 1):
            count = at_least[direction, length] - at_least[direction, length + 1]
            if count:
                short += count / length**2 / runs
                long += count * length**2 / runs
                lengths += count * count / runs
                pixels += count * length
    return short / 4, long / 4, levels / 4, lengths / 4, total / pixels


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
