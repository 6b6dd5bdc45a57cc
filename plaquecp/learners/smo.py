"""The soft-margin SVM's dual, solved by sequential minimal optimization.

Pairs are chosen by second-order gain (Fan, Chen and Lin, 2005). The unknowns are the signed
coefficients: h = gram @ coefficients + bias, each between 0 and its label times C, summing to 0.
"""

from dataclasses import dataclass

import numpy as np

from plaquecp.compiled import kernel

TOLERANCE = 1e-6
"""The largest violation of the optimality conditions that is left, in units of the margin."""
_MOST_STEPS_PER_ROW = 2000
_SHUT = 1e30
"""Added to a row's residual to take it out of a search."""


@dataclass(frozen=True, eq=False)
class Solutions:
    """One row per problem."""

    coefficients: np.ndarray
    bias: np.ndarray
    decisions: np.ndarray


class Solver:
    """Solves problems that share a Gram matrix with a unit diagonal, and differ in labels."""

    def __init__(self, gram: np.ndarray, C: float) -> None:
        self._gram, self._C = gram, float(C)
        # Only for choosing pairs: rough values serve, and half the bytes stay in the cache.
        curvature = np.subtract(1 + 1e-6, gram, dtype=np.float32)
        self._flatness = np.reciprocal(curvature, out=curvature)

    def solve(self, signs: np.ndarray, start: np.ndarray | None = None) -> Solutions:
        """Solve for each row of `signs`: +1, -1, or 0 to leave a case out.

        `start` holds the coefficients of a similar problem. The optimum does not depend on it.
        """
        signs = signs.astype(float)
        coefficients, residuals = np.zeros_like(signs), signs.copy()
        if start is not None:
            coefficients += start
            residuals -= self._gram @ start
        bias = np.empty(len(signs))
        for t, limits in enumerate(signs * self._C):
            bias[t] = _solve(self._gram, self._flatness, limits, coefficients[t], residuals[t])
        return Solutions(coefficients, bias, signs - residuals + bias[:, None])


@kernel
def _solve(
    gram: np.ndarray,
    flatness: np.ndarray,
    limits: np.ndarray,
    beta: np.ndarray,
    residual: np.ndarray,
) -> float:
    """Optimize `beta` in place, keeping `residual` = labels - gram @ beta. Gives the bias."""
    n = len(beta)
    low, high = np.empty(n), np.empty(n)
    for j in range(n):
        low[j], high[j] = min(limits[j], 0.0), max(limits[j], 0.0)
    _make_feasible(gram, low, high, beta, residual)
    # 0 where a coefficient can still rise (fall); else enough to put it out of the running.
    no_rise, no_fall, merit = np.empty(n), np.empty(n), np.empty(n)
    for j in range(n):
        no_rise[j], no_fall[j] = _SHUT * (beta[j] >= high[j]), _SHUT * (beta[j] <= low[j])
    merit_bits = merit.view(np.int64)

    level = 0.0
    for j in range(n):
        merit[j] = residual[j] - no_rise[j]
    for _ in range(_MOST_STEPS_PER_ROW * n):
        up = _largest(merit_bits)
        level = merit[up]
        for j in range(n):
            gap = level - residual[j] - no_fall[j]
            merit[j] = gap * gap * flatness[up, j] if gap > TOLERANCE else 0.0
        down = _largest(merit_bits)
        if merit[down] == 0:
            break
        room_up, room_down = high[up] - beta[up], beta[down] - low[down]
        step = (level - residual[down]) / max(2 - 2 * gram[up, down], 1e-12)
        step = min(step, room_up, room_down)
        beta[up] = high[up] if step >= room_up * (1 - 1e-12) else beta[up] + step
        beta[down] = low[down] if step >= room_down * (1 - 1e-12) else beta[down] - step
        for j in (up, down):
            no_rise[j], no_fall[j] = _SHUT * (beta[j] >= high[j]), _SHUT * (beta[j] <= low[j])
        for j in range(n):
            residual[j] -= step * (gram[up, j] - gram[down, j])
            merit[j] = residual[j] - no_rise[j]

    # The bias lies between these two, which meet if any support vector is free.
    ceiling = _SHUT
    for j in range(n):
        ceiling = min(ceiling, residual[j] + no_fall[j])
    if ceiling > _SHUT / 2:  # Only one label is present: it is the answer everywhere.
        return 1.0
    if level < -_SHUT / 2:
        return -1.0
    return (level + ceiling) / 2


@kernel
def _largest(bits: np.ndarray) -> int:
    """The index of the largest of some doubles, given as their bits, to nine digits.

    A maximum of integers vectorizes where one of floats does not; the index rides in the low bits.
    """
    best = -(2**63)
    for j in range(len(bits)):
        ordered = bits[j] ^ ((bits[j] >> 63) & (2**63 - 1))
        best = max(best, (ordered & ~0xFFFFF) | j)
    return best & 0xFFFFF


@kernel
def _make_feasible(
    gram: np.ndarray, low: np.ndarray, high: np.ndarray, beta: np.ndarray, residual: np.ndarray
) -> None:
    """Zero the coefficients whose labels changed, and let others take up the difference."""
    excess = 0.0
    for sweep in range(3):  # The changed ones, then free ones, then any.
        for i in range(len(beta)):
            if sweep == 0:
                target = min(max(beta[i], low[i]), high[i])
            elif abs(excess) > 1e-14 and (sweep == 2 or low[i] < beta[i] < high[i]):
                target = min(max(beta[i] - excess, low[i]), high[i])
            else:
                continue
            change, beta[i] = target - beta[i], target
            if change:
                excess += change
                for j in range(len(beta)):
                    residual[j] -= change * gram[i, j]
