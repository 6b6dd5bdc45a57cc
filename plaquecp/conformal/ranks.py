"""Normal scores: features freed of their units and outliers."""

import numpy as np
from scipy.special import ndtri

from plaquecp.compiled import kernel


def normal_scores(X: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The normal quantile of each value's mid-rank in `reference` (sorted, a row per column)."""
    n = reference.shape[1]
    quantiles = ndtri(np.arange(1, 2 * n + 2) / (2 * n + 2))  # By twice the rank.
    values = np.ascontiguousarray(X.T)
    ranks = np.zeros(values.shape, np.uint32)
    _add_ranks(np.ascontiguousarray(reference), values, ranks, np.empty(len(X), np.uint32))
    return quantiles.take(ranks).T


@kernel
def _add_ranks(
    reference: np.ndarray, values: np.ndarray, ranks: np.ndarray, found: np.ndarray
) -> None:
    """Count the known values below each value, and those at most it.

    A column's binary searches advance together, with no branch to mispredict.
    """
    for column in range(len(values)):
        known, x = reference[column], values[column]
        for ties in (False, True):
            for i in range(len(x)):
                found[i] = 0
            size = len(known) + 1
            while size > 1:
                half = size // 2
                probes = known[half - 1 :]
                for i in range(len(x)):
                    probe = probes[found[i]]
                    found[i] += half * ((probe < x[i]) | (ties & (probe == x[i])))
                size -= half
            for i in range(len(x)):
                ranks[column, i] += found[i]
