"""First-order statistics of the gray levels."""

from plaquecp.features.levels import LEVELS, histogram, median
from plaquecp.features.undefined import ratio
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """Describe the histogram. Kurtosis is 3 for a Gaussian."""
    counts = histogram(plaque)
    share = counts / counts.sum()
    mean = share @ LEVELS
    deviation = LEVELS - mean
    squared = deviation**2
    variance = share @ squared
    return {
        "mean": mean,
        "median": median(plaque),
        "std": variance**0.5,
        "skewness": ratio(share @ (squared * deviation), variance**1.5, otherwise=0),
        "kurtosis": ratio(share @ squared**2, variance**2, otherwise=0),
    }
