"""The default measure: stacked kernel ridge regressions on normal scores."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.optimize import nnls
from scipy.special import ndtri

from plaquecp.compiled import kernel
from plaquecp.conformal.measure import Bag, Measure, Scorer, best_rival, own
from plaquecp.learners.kernel_ridge import KernelRidge

PENALTIES = (0.1, 1.0)
"""Ratios of noise to signal. Stacking covers what lies between."""


class Ridge(Measure):
    """How far a member's leave-one-out prediction puts its label behind the best other label.

    Features become normal scores of their ranks. A regression on the class indicators is fitted
    for each kernel and penalty, and the regressions are averaged with the weights that give the
    least leave-one-out squared error (Breiman's stacking). All of it is redone in every bag.
    """

    capacity = 2000

    def learn(self, bag: Bag) -> Scorer:
        reference = np.sort(bag.X.T)
        Z, targets = _normal_scores(bag.X, reference), _codes(bag)[bag.y]
        fits = [(m.residuals(targets), *m.coefficients(targets)) for m in _models(Z, bag.groups)]
        residuals, duals, intercepts = map(np.array, zip(*fits, strict=True))
        weights = _stack(residuals)
        intercept = weights @ intercepts
        by_kernel = (weights[:, None, None] * duals).reshape(-1, len(PENALTIES), *targets.shape)
        duals = by_kernel.sum(axis=1)

        def scorer(X: np.ndarray) -> np.ndarray:
            grams = _kernels(_normal_scores(X, reference), Z, bag.groups)
            return _strangeness(sum(map(np.matmul, grams, duals), intercept))

        return scorer

    def scores(self, bag: Bag, members: np.ndarray, labels: np.ndarray) -> np.ndarray:
        Z, codes = _normal_scores(bag.X, np.sort(bag.X.T)), _codes(bag)
        distinct, which = np.unique(members, return_inverse=True)
        # Residuals are linear in the targets, so a relabeling only adds one member's influence.
        base, influences = [], []
        for model in _models(Z, bag.groups):
            base.append(model.residuals(codes[bag.y]))
            influences.append(model.influence(distinct))
        unchanged = np.array(base)
        scores = np.empty((len(members), len(bag.y)))
        for t, y in enumerate(bag.relabeled(members, labels)):
            influence = np.array([rows[which[t]] for rows in influences])
            shift = codes[labels[t]] - codes[bag.y[members[t]]]
            residuals = unchanged + influence[..., None] * shift
            scores[t] = own(
                _strangeness(codes[y] - np.tensordot(_stack(residuals), residuals, 1)), y
            )
        return scores


def _codes(bag: Bag) -> np.ndarray:
    """The targets of each class: an indicator per class, or one sign for two classes."""
    return np.array([[-1.0], [1.0]]) if bag.n_classes == 2 else np.eye(bag.n_classes)


def _strangeness(predictions: np.ndarray) -> np.ndarray:
    if predictions.shape[1] == 1:
        return predictions * [1, -1]
    return best_rival(predictions) - predictions


def _normal_scores(X: np.ndarray, reference: np.ndarray) -> np.ndarray:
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


def _models(Z: np.ndarray, groups: np.ndarray) -> Iterator[KernelRidge]:
    return (KernelRidge(gram, p) for gram in _kernels(Z, Z, groups) for p in PENALTIES)


def _kernels(rows: np.ndarray, Z: np.ndarray, groups: np.ndarray) -> Iterator[np.ndarray]:
    """Kernels between `rows` and the bag `Z`, in which every group has the same total variance.

    Each group alone has a wide RBF kernel, and each pair a linear one, which finds what one group
    says once the other is allowed for. All groups together have a linear kernel, the sum of the
    wide ones, and a narrower RBF kernel that lets them interact.
    """
    linear = []
    additive, squares = np.zeros((2, len(rows), len(Z)))
    for group in np.unique(groups):
        b = Z[:, groups == group]
        center, scale = b.mean(axis=0), np.sqrt(b.var(axis=0).sum()) or 1.0
        b = (b - center) / scale
        a = b if rows is Z else (rows[:, groups == group] - center) / scale
        linear.append(a @ b.T)
        square = (a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * linear[-1]
        gram = np.exp(square / -4)
        yield gram
        additive += gram
        squares += square
    if len(linear) > 2:
        yield from (first + second for first, second in combinations(linear, 2))
    if len(linear) > 1:
        yield additive
    yield sum(linear[1:], linear[0])
    yield np.exp(squares / (-2 * len(linear)))


def _stack(residuals: np.ndarray) -> np.ndarray:
    """Weights, none negative and 1 in sum, that make the mean of the models' residuals smallest."""
    flat = residuals.reshape(len(residuals), -1)
    moments = flat @ flat.T / flat.shape[1]
    # w'Mw + (1 - sum w)² is least at a multiple of the answer. The diagonal makes that unique.
    moments += np.eye(len(flat)) * (moments.diagonal().min() / flat.shape[1] + 1e-9)
    factor = np.linalg.cholesky(moments).T
    weights, _ = nnls(
        np.vstack([factor, np.ones(len(flat))]), np.eye(len(flat) + 1)[-1], maxiter=100 * len(flat)
    )
    return weights / weights.sum()
