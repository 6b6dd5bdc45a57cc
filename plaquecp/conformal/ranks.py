"""Normal scores: features freed of their units and outliers."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri

from plaquecp.compiled import kernel

_NOISE = 1e-9
"""Values that differ by less than this share of their size differ only by rounding."""
_NEAR_ZERO = 1e-11
"""So do values this close, unless the whole column is tiny."""
_KNOTS = np.array([-np.inf, -1.9, -1.2, -0.6, 0, 0.6, 1.2, 1.9, np.inf])
"""The normal scores between which the smooth form runs straight."""


def normal_scores(X: np.ndarray, reference: np.ndarray, steady: bool, smooth: bool) -> np.ndarray:
    """The normal quantile of each value's mid-rank in `reference` (sorted, a row per column).

    If `steady`, values tie that differ only by rounding noise. If `smooth`, those that do not tie
    are interpolated between a few quantiles: the chance gaps in a small reference would otherwise
    add noise, which decorrelating magnifies.
    """
    values, reference = np.ascontiguousarray(X.T), np.ascontiguousarray(reference)
    counts = np.empty((2, *values.shape), np.uint32)
    _count(reference, values, _NOISE if steady else 0.0, counts)
    quantiles, segments = _tables(reference.shape[1])
    scores = quantiles.take(counts[0] + counts[1])
    if smooth:
        _interpolate(reference, values, counts, quantiles, segments, scores)
    return scores.T


@lru_cache(maxsize=8)
def _tables(n: int) -> tuple[np.ndarray, np.ndarray]:
    """The score for twice each rank, and the knots on either side of each gap in `n` values."""
    knots = np.unique(np.rint(ndtr(_KNOTS) * (n - 1)).astype(np.uint32))
    after = np.searchsorted(knots, np.arange(n))
    return ndtri(np.arange(1, 2 * n + 2) / (2 * n + 2)), np.c_[knots[after - 1], knots[after]]


@kernel
def _count(reference: np.ndarray, values: np.ndarray, noise: float, counts: np.ndarray) -> None:
    """Count the known values below each value, and those at most it.

    A column's binary searches advance together, with no branch to mispredict.
    """
    x = np.empty(values.shape[1])
    for column in range(len(values)):
        known = reference[column]
        least = min(noise * max(-known[0], known[-1]), _NEAR_ZERO)
        for ties in (False, True):
            found = counts[int(ties), column]
            for i in range(len(x)):
                slack = noise * abs(values[column, i]) + least
                x[i] = values[column, i] + (slack if ties else -slack)
                found[i] = 0
            size = len(known) + 1
            while size > 1:
                half = size // 2
                probes = known[half - 1 :]
                for i in range(len(x)):
                    probe = probes[found[i]]
                    found[i] += half * ((probe < x[i]) | (ties & (probe == x[i])))
                size -= half


@kernel
def _interpolate(
    reference: np.ndarray,
    values: np.ndarray,
    counts: np.ndarray,
    quantiles: np.ndarray,
    segments: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Replace the scores of the values within the known range that do not tie with several."""
    for column in range(len(values)):
        known = reference[column]
        for i in range(values.shape[1]):
            below, at_most = counts[0, column, i], counts[1, column, i]
            if 0 < below < len(known) and at_most <= below + 1:
                low, high = segments[below, 0], segments[below, 1]
                share = (values[column, i] - known[low]) / (known[high] - known[low])
                start, end = quantiles[2 * low + 1], quantiles[2 * high + 1]
                scores[column, i] = start + min(share, 1.0) * (end - start)
