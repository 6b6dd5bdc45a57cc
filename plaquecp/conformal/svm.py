"""The support vector machine measure."""

import numpy as np

from plaquecp.conformal.measure import Bag, Measure, Scorer
from plaquecp.learners.distances import squared_distances
from plaquecp.learners.smo import Solutions, Solver

_TIE_BREAK = 1e-4
"""The weight of the dual coefficient, which orders the cases that lie on the margin."""


class SVM(Measure):
    """-y h(x) of an RBF machine; for more classes, the mean over one-against-the-rest machines.

    `spread` is σ in exp(-d² / 2σ²). By default 2σ² is the bag's total variance.
    """

    description = "a support vector machine with an RBF kernel"
    capacity = 4000

    def __init__(self, spread: float | None = None, C: float = 1.0) -> None:
        self.spread = spread
        self.C = C

    def check(self) -> None:
        self._require_positive("C")
        if self.spread is not None:
            self._require_positive("spread")

    def learn(self, bag: Bag) -> Scorer:
        codes = _codes(bag)
        machines = self._solver(bag).solve(codes[:, bag.y])

        def scorer(X: np.ndarray) -> np.ndarray:
            decisions = self._gram(X, bag) @ machines.coefficients.T + machines.bias
            return -decisions @ codes / len(codes)

        return scorer

    def scores(self, bag: Bag, members: np.ndarray, labels: np.ndarray) -> np.ndarray:
        solver, codes = self._solver(bag), _codes(bag)
        labelings = bag.relabeled(members, labels)
        scores = np.zeros(labelings.shape)
        for code in codes:
            signs = code[labelings]
            # One new case starts cold, so that not even the solver's last digits single it out.
            cold = (members == members[0]).all()
            machines = solver.solve(signs) if cold else _warm(solver, code[bag.y], signs)
            weight = _shared(np.abs(machines.coefficients) / self.C, bag.keys, signs)
            # Optimality puts support vectors on or inside the margin, and all but the
            # bounded ones on or outside it. Holding them to that removes the solver's noise.
            score = -signs * machines.decisions
            score = np.where(weight > 0, np.maximum(score, -1), score)
            score = np.where(weight < 1, np.minimum(score, -1), score)
            scores += score + _TIE_BREAK * weight
        return scores / len(codes)

    def plain(self, bag: Bag, members: np.ndarray) -> np.ndarray:
        solver, codes = self._solver(bag), _codes(bag)
        trials = np.arange(len(members))
        decisions = []
        for code in codes:
            signs = np.tile(code[bag.y], (len(members), 1))
            signs[trials, members] = 0
            decisions.append(_warm(solver, code[bag.y], signs).decisions[trials, members])
        return (np.transpose(decisions) @ codes).argmax(axis=1)

    def _solver(self, bag: Bag) -> Solver:
        return Solver(self._gram(bag.X, bag), self.C)

    def _gram(self, X: np.ndarray, bag: Bag) -> np.ndarray:
        width = bag.X.var(axis=0).sum() if self.spread is None else 2 * self.spread**2
        exponent = squared_distances(X, bag.X)
        exponent *= -1 / max(width, 1e-100)
        return np.exp(np.maximum(exponent, -200, out=exponent), out=exponent)  # No denormals.


def _codes(bag: Bag) -> np.ndarray:
    """The sign of each class (columns) in each machine (rows). Two classes need one machine."""
    codes = 2 * np.eye(bag.n_classes) - 1
    return codes[1:] if bag.n_classes == 2 else codes


def _warm(solver: Solver, base: np.ndarray, signs: np.ndarray) -> Solutions:
    return solver.solve(signs, solver.solve(base[None]).coefficients[0])


def _shared(weight: np.ndarray, keys: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Even out the weight among identical cases of one sign: the solver may split it any way."""
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    if len(starts) == len(keys):
        return weight
    run = np.searchsorted(keys[starts], keys)
    for side in (signs > 0, signs < 0):
        total, count = (np.add.reduceat(v, starts, axis=1) for v in (weight * side, side * 1))
        weight = np.where(side, (total / count.clip(1))[:, run], weight)
    return weight
