"""Intraclass correlations and limits of agreement, with 95% intervals."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri, stdtrit

from plaquecp.stats.intervals import UNDEFINED, Estimate

FEWEST = 3
"""With fewer cases, nothing is estimated."""

GRADES = {"poor": -np.inf, "moderate": 0.5, "good": 0.75, "excellent": 0.9}
"""The ICC from which each applies (Koo and Li, 2016)."""

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Limits:
    """The mean difference of two readers, and the range that holds 95% of differences."""

    bias: Estimate
    lower: Estimate
    upper: Estimate


def grades(found: Estimate) -> tuple[str, ...]:
    """The grades at the two ends of an ICC's interval: one if they agree, none without an ICC.

    >>> grades(Estimate(0.93, 0.88, 0.97))
    ('good', 'excellent')
    """
    ends = [end for end in (found.low, found.high) if not np.isnan(end)]
    reached = ([name for name, start in GRADES.items() if end >= start][-1] for end in ends)
    return tuple(dict.fromkeys(reached))


def icc(ratings: np.ndarray) -> tuple[Estimate, Estimate]:
    """ICC(2,1) and ICC(3,1) of Shrout and Fleiss (1979), for `ratings[case, reader]`.

    The first is absolute agreement. The second is consistency, which forgives a constant offset.

    >>> [round(each.value, 2) for each in icc(np.array([[1, 3], [2, 4], [3, 5]]))]
    [0.33, 1.0]
    """
    n, k = ratings.shape
    if n < FEWEST or np.ptp(ratings) <= _ROUNDING * np.abs(ratings).max():
        return UNDEFINED, UNDEFINED
    centered = (ratings - ratings.mean()) / np.ptp(ratings)
    by_case, by_reader = centered.mean(axis=1, keepdims=True), centered.mean(axis=0)
    cases, readers = k * by_case.var(ddof=1), n * by_reader.var(ddof=1)
    freedom = (n - 1) * (k - 1)
    error = ((centered - by_case - by_reader) ** 2).sum() / freedom
    if cases + error < _ROUNDING**2:  # Each reader gives all cases one value.
        return UNDEFINED, UNDEFINED
    error = max(error, _ROUNDING**2)

    def estimate(noise: float, degrees: float) -> Estimate:
        # Each bound is the estimate itself, with the cases' mean square moved by an F quantile.
        moved = cases / fdtri(n - 1, degrees, np.array([0.975, 0.025]))
        squares = np.array([cases, *moved])
        return Estimate(*((squares - error) / (squares + noise)).tolist())

    noise = (k - 1) * error + k * (readers - error) / n
    value = (cases - error) / (cases + noise)
    # Satterthwaite's degrees of freedom, since absolute agreement mixes two mean squares.
    a, b = k * value * readers, (n * (1 + (k - 1) * value) - k * value) * error
    mixed = (a + b) ** 2 / ((a**2 / (k - 1) + b**2 / freedom) or np.nan)
    with np.errstate(all="ignore"):
        return estimate(noise, mixed), estimate((k - 1) * error, freedom)


def limits_of_agreement(differences: np.ndarray) -> Limits:
    """Bland and Altman's limits, 1.96 standard deviations to either side of the mean."""
    n = len(differences)
    if n < FEWEST:
        return Limits(UNDEFINED, UNDEFINED, UNDEFINED)
    bias, spread = float(differences.mean()), float(differences.std(ddof=1))

    def at(steps: float) -> Estimate:
        value = bias + steps * spread
        reach = float(stdtrit(n - 1, 0.975)) * spread * (1 / n + steps**2 / (2 * n - 2)) ** 0.5
        return Estimate(value, value - reach, value + reach)

    return Limits(at(0), at(-1.96), at(1.96))
