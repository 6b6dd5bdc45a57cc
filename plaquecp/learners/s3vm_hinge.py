"""The convex core of the semi-supervised SVM: a hinge-loss SVM that resumes from its last solution.

Dual coordinate descent needs no Gram matrix for the linear kernel, so memory follows the data.
"""

import numpy as np

from plaquecp.compiled import kernel

BURST, MAX_BURSTS = 24, 1000  # Passes of descent at a time.
STIFFNESS = 0.1  # Of the penalty that holds Σ dual at 0, relative to the variance.


class Machine:
    """An SVM on the rows of `basis`: centered features or, if `gram`, a centered Gram matrix.

    Its function is f = Σ dual · kernel + a bias, and `variance` is the kernel's mean diagonal.
    """

    def __init__(self, basis: np.ndarray, gram: bool) -> None:
        self.basis, self.gram = basis, gram
        self._norms = basis.diagonal().copy() if gram else np.einsum("ij,ij->i", basis, basis)
        self.variance = float(self._norms.mean()) or 1.0
        self.reset()

    def reset(self) -> None:
        """Forget the last solution."""
        self.dual = np.zeros(len(self.basis))
        self.bias = 0.0
        self.solves = 0
        self.converged = False

    def solve(self, signs: np.ndarray, costs: np.ndarray, tolerance: float) -> np.ndarray:
        """Minimize ½‖w‖² + Σ cost · hinge(sign · f), margins to `tolerance`; return f by row."""
        low, high = np.minimum(signs * costs, 0), np.maximum(signs * costs, 0)
        stiffness = STIFFNESS * max(self.variance, 1 / costs.max())
        visits, spent = BURST * len(signs), 0
        self.solves += 1
        for _ in range(MAX_BURSTS):
            if spent:
                free = np.flatnonzero((low < self.dual) & (self.dual < high))
                # The step is cubic in the free rows: take it once the descent has cost as much.
                if 1 < len(free) ** 3 < spent:
                    self._newton_step(free, signs[free], low[free], high[free])
                    spent = 0
            self.dual = self.dual.clip(low, high)
            state = self.dual @ self.basis
            self.bias, self.converged = _descend(
                self.basis, self.gram, self._norms, stiffness, signs, low, high,
                self.dual, state, self.bias, tolerance, visits,
            )  # fmt: skip
            if self.converged:
                break
            spent += visits * (state.size + 100)
        scores = state if self.gram else self.basis @ state
        return scores + _best_bias(scores, signs, costs)

    def _newton_step(
        self, free: np.ndarray, signs: np.ndarray, low: np.ndarray, high: np.ndarray
    ) -> None:
        """Put the free rows on their margins at once; descent is slow at it if features correlate.

        A row whose coefficient meets a bound on the way stays there, and the others go on.
        """
        n = len(free)
        rows = self.basis[free]
        scores = rows @ (self.dual if self.gram else self.dual @ self.basis) + self.bias
        system = np.ones((n + 1, n + 1))
        system[:n, :n] = (rows[:, free] if self.gram else rows @ rows.T) / self.variance
        system[np.diag_indices(n)] += 1e-9
        system[n, n] = 0
        inverse = np.linalg.inv(system)
        wanted = np.append((signs - scores) / self.variance, -self.dual.sum())
        for _ in range(n - 1):
            step = inverse @ wanted
            room = np.where(step[:n] > 0, high, low) - self.dual[free]
            reach = np.divide(room, step[:n], out=np.full(n, np.inf), where=step[:n] != 0)
            first = reach.argmin()
            length = min(reach[first], 1.0)
            self.dual[free] += length * step[:n]
            self.bias += length * step[n] * self.variance
            if length == 1 or inverse[first, first] <= 0:
                break
            wanted *= 1 - length
            inverse -= np.outer(inverse[:, first], inverse[first] / inverse[first, first])
            inverse[first] = inverse[:, first] = 0


def _best_bias(scores: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> float:
    """The bias of least hinge loss, a weighted quantile; the middle, where many are as good."""
    corners = signs - scores
    order = corners.argsort()
    wanted = costs[signs > 0].sum() * np.array([1 - 1e-12, 1 + 1e-12])
    passed = costs[order].cumsum()
    return corners[order[passed.searchsorted(wanted.clip(max=passed[-1]))]].mean()


@kernel
def _descend(
    basis: np.ndarray,
    gram: bool,
    norms: np.ndarray,
    stiffness: float,
    signs: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    dual: np.ndarray,
    state: np.ndarray,
    bias: float,
    tolerance: float,
    visits: int,
) -> tuple[float, bool]:
    """Improve `dual` and `state` (dual @ basis) in place; return the bias and whether optimal.

    The bias is the multiplier of Σ dual = 0 in an augmented Lagrangian, so it goes unpenalized.
    """
    n, width = basis.shape
    excess = dual.sum()
    order = np.arange(n)
    active, bar, seed = n, np.inf, 1
    while visits > 0:
        whole, worst, kept = active == n, 0.0, 0
        visits -= active + 1
        for at in range(active):
            seed = seed * 48271 % 2147483647  # A fixed shuffle: cyclic orders converge slowly.
            other = at + seed % (active - at)
            i = order[other]
            order[other] = order[at]
            order[at] = i
            if low[i] == high[i]:
                continue
            row = basis[i]
            score = 0.0
            if gram:
                score = state[i]
            else:
                for j in range(width):
                    score += row[j] * state[j]
            miss = signs[i] - score - bias - stiffness * excess
            stuck = dual[i] >= high[i] if miss > 0 else dual[i] <= low[i]
            if not stuck or abs(miss) <= bar:  # Rows held firmly at a bound sit out.
                order[at] = order[kept]
                order[kept] = i
                kept += 1
            if not stuck:
                worst = max(worst, abs(miss))
                moved = min(max(dual[i] + miss / (norms[i] + stiffness), low[i]), high[i])
                step = moved - dual[i]
                dual[i] = moved
                excess += step
                for j in range(width):
                    state[j] += step * row[j]
        bias += stiffness * excess
        drift = abs(stiffness * excess)
        if worst > max(tolerance, drift / 10):
            active, bar = kept, max(worst, drift)
        elif whole and drift <= tolerance:
            return bias, True
        else:
            active = n
    return bias, False
