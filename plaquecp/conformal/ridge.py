"""The default measure: stacked kernel ridge regressions on normal scores."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import nnls
from scipy.special import ndtri
from scipy.stats import rankdata

from plaquecp.conformal.measure import Bag, Measure, Scorer, best_rival, own
from plaquecp.learners.kernel_ridge import PENALTIES, RidgePath


class Ridge(Measure):
    """How far a member's leave-one-out prediction puts its label behind the best other."""

    capacity = 2000

    def learn(self, bag: Bag) -> Scorer:
        raise NotImplementedError

    def scores(self, bag: Bag, members: np.ndarray, labels: np.ndarray) -> np.ndarray:
        codes = np.eye(bag.n_classes)
        targets, shifts = codes[bag.y], codes[labels] - codes[bag.y[members]]
        Z = ndtri(rankdata(bag.X, axis=0) / (len(bag.X) + 1))
        fits = [
            _retuned(RidgePath(gram), targets, members, shifts) for gram in _kernels(Z, bag.groups)
        ]
        scores = np.empty((len(members), len(bag.y)))
        for t, y in enumerate(bag.relabeled(members, labels)):
            residuals = np.array([r[p[t]] + np.outer(g[t], shifts[t]) for r, p, g in fits])
            support = codes[y] - np.tensordot(_stack(residuals), residuals, 1)
            scores[t] = own(best_rival(support) - support, y)
        return scores


def _kernels(Z, groups):
    Z = Z - Z.mean(0)
    lin = []
    for g in np.unique(groups):
        K = Z[:, groups == g] @ Z[:, groups == g].T
        lin.append(K / (K.diagonal().mean() or 1))
    if len(lin) > 1:
        lin.append(np.mean(lin, 0))
    for K in lin:
        d = K.diagonal()
        yield np.exp(K - d / 2 - d[:, None] / 2)
        yield K


def _retuned(path, targets, members, shifts):
    """Each trial's best penalty, and the influence of its relabeled member at that penalty."""
    residuals = path.residuals(targets)
    distinct, which = np.unique(members, return_inverse=True)
    lowest, best = np.full(len(members), np.inf), np.zeros(len(members), int)
    influence = np.empty((len(members), len(targets)))
    for penalty, residual in enumerate(residuals):
        g = path.influence(penalty, distinct)
        error = (
            (residual**2).sum()
            + 2 * ((g @ residual)[which] * shifts).sum(1)
            + (g**2).sum(1)[which] * (shifts**2).sum(1)
        )
        better = error < lowest * (1 - 1e-9)
        lowest[better], best[better], influence[better] = error[better], penalty, g[which[better]]
    return residuals, best, influence


def _stack(residuals):
    R = residuals.reshape(len(residuals), -1)
    w = nnls(
        np.vstack([R.T / np.sqrt(R.shape[1]), np.ones(len(R))]), np.append(np.zeros(R.shape[1]), 1)
    )[0]
    return w / w.sum()
