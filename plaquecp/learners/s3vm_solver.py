"""Label switching (Joachims, 1999) around a hinge-loss SVM that resumes from its last solution."""

from dataclasses import dataclass

import numpy as np

from plaquecp.compiled import kernel

STAGES = 2.0 ** np.arange(-7, 1)  # The unlabeled rows' cost, as shares of its final value.
MAX_SWITCHES = 20  # Rounds of switching in one stage.
MAX_VISITS = 20_000  # Visits to each row in one solve, on average.
ROUGH, FINE = 1e-1, 1e-4  # How far a margin may be from optimal: on the way, and at the end.


@dataclass
class Machine:
    """An SVM on the rows of `basis`: centered features or, if `gram`, a centered Gram matrix."""

    basis: np.ndarray
    gram: bool

    def __post_init__(self) -> None:
        basis = self.basis
        self.norms = basis.diagonal().copy() if self.gram else np.einsum("ij,ij->i", basis, basis)
        self.dual = np.zeros(len(basis))
        self.bias = 0.0
        self.converged = True

    def solve(self, signs: np.ndarray, costs: np.ndarray, tolerance: float) -> np.ndarray:
        """Minimize ½‖w‖² + Σ cost · hinge(sign · f) and return f for every row."""
        self.dual = signs * np.clip(signs * self.dual, 0, costs)
        state = self.dual @ self.basis
        self.bias, self.converged = _descend(
            self.basis, self.gram, self.norms, signs, costs, self.dual, state, self.bias, tolerance
        )
        return (state if self.gram else self.basis @ state) + self.bias


def transduce(
    machine: Machine, known: np.ndarray, C: float, C_unlabeled: float, share: float
) -> np.ndarray:
    pool = np.flatnonzero(known == 0)
    signs, costs = known.astype(float), np.where(known == 0, 0.0, C)
    if not len(pool) or not C_unlabeled:
        return machine.solve(signs, costs, FINE)
    scores = machine.solve(signs, costs, ROUGH)
    ranked = np.where(np.arange(len(pool)) < round(share * len(pool)), 1.0, -1.0)
    for stage in STAGES:
        costs[pool] = stage * C_unlabeled
        for switch in range(MAX_SWITCHES):
            order = pool[np.argsort(-scores[pool], kind="stable")]
            if switch and np.array_equal(signs[order], ranked):
                break
            signs[order] = ranked
            scores = machine.solve(signs, costs, ROUGH)
    return machine.solve(signs, costs, FINE)


@kernel
def _descend(
    basis: np.ndarray,
    gram: bool,
    norms: np.ndarray,
    signs: np.ndarray,
    costs: np.ndarray,
    dual: np.ndarray,
    state: np.ndarray,
    bias: float,
    tolerance: float,
) -> tuple[float, bool]:
    n, width = basis.shape
    stiffness = 0.1 * norms.mean() + 1e-300
    excess = dual.sum()
    order = np.arange(n)
    active, bar, seed, visits = n, np.inf, 1, 0
    while visits < MAX_VISITS * n:
        whole, worst, kept = active == n, 0.0, 0
        visits += active + 1
        for at in range(active):
            seed = seed * 48271 % 2147483647
            other = at + seed % (active - at)
            i = order[other]
            order[other] = order[at]
            order[at] = i
            if costs[i] == 0:
                continue
            row = basis[i]
            score = 0.0
            if gram:
                score = state[i]
            else:
                for j in range(width):
                    score += row[j] * state[j]
            slope = signs[i] * (score + bias + stiffness * excess) - 1
            alpha = signs[i] * dual[i]
            stuck = (alpha <= 0 and slope > 0) or (alpha >= costs[i] and slope < 0)
            if not (stuck and abs(slope) > bar):
                order[at] = order[kept]
                order[kept] = i
                kept += 1
            if not stuck:
                worst = max(worst, abs(slope))
                moved = signs[i] * min(max(alpha - slope / (norms[i] + stiffness), 0.0), costs[i])
                step = moved - dual[i]
                dual[i] = moved
                excess += step
                for j in range(width):
                    state[j] += step * row[j]
        bias += stiffness * excess
        worst = max(worst, abs(stiffness * excess))
        if worst > tolerance:
            active, bar = kept, worst
        elif whole:
            return bias, True
        else:
            active = n
    return bias, False
