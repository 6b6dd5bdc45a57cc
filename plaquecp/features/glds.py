"""Gray-level difference statistics (Weszka, Dyer and Rosenfeld, 1976)."""

from plaquecp.features.levels import LEVELS, SQUARES, entropy
from plaquecp.features.pairs import pair_counts
from plaquecp.features.undefined import TOO_SMALL
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings

_CLOSENESS = 1 / (1 + SQUARES)


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """Describe how much brightness changes between nearby pixels, all directions pooled."""
    counts = pair_counts(plaque, settings.glds_distance).by_gap.sum(axis=0)
    total = counts.sum()
    if not total:
        return dict.fromkeys(("homogeneity", "contrast", "asm", "entropy", "mean"), TOO_SMALL)
    share = counts / total
    return {
        "homogeneity": share @ _CLOSENESS,
        "contrast": share @ SQUARES,
        "asm": share @ share,
        "entropy": entropy(counts),
        "mean": share @ LEVELS,
    }
