"""Gray-level difference statistics (Weszka, Dyer and Rosenfeld, 1976)."""

import numpy as np

from plaquecp.features.levels import entropy
from plaquecp.features.pairs import gap_counts
from plaquecp.features.undefined import TOO_SMALL
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """Describe how much brightness changes between nearby pixels, all directions pooled."""
    counts = gap_counts(plaque, settings.glds_distance).sum(axis=0)
    if not counts.any():
        return dict.fromkeys(("homogeneity", "contrast", "asm", "entropy", "mean"), TOO_SMALL)
    share = counts / counts.sum()
    gap = np.arange(float(share.size))
    return {
        "homogeneity": share @ (1 / (1 + gap**2)),
        "contrast": share @ gap**2,
        "asm": share @ share,
        "entropy": entropy(counts),
        "mean": share @ gap,
    }
