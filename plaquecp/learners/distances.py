"""Squared distances by plain subtraction, so that identical rows are exactly 0 apart."""

import numpy as np

from plaquecp.compiled import kernel

_BLOCK = 512


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """The squared distance from each row of `A` to each row of `B`."""
    out = np.zeros((len(A), len(B)))
    _accumulate(np.ascontiguousarray(A), np.ascontiguousarray(B.T), out)
    return out


@kernel
def _accumulate(A: np.ndarray, columns: np.ndarray, out: np.ndarray) -> None:
    for start in range(0, out.shape[1], _BLOCK):  # A block of the columns stays in the cache.
        for i in range(len(A)):
            total = out[i, start : start + _BLOCK]
            for f in range(len(columns)):
                value, others = A[i, f], columns[f, start : start + _BLOCK]
                for j in range(len(total)):
                    total[j] += (value - others[j]) ** 2
