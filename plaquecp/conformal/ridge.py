"""The default measure: stacked kernel ridge regressions on normal scores."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from scipy.optimize import nnls
from threadpoolctl import ThreadpoolController

from plaquecp.conformal.kernels import EDITIONS, Kernels
from plaquecp.conformal.measure import Bag, Measure, Scorer, best_rival, own
from plaquecp.conformal.ranks import normal_scores
from plaquecp.errors import InputError

_thread_pools = cache(ThreadpoolController)


@contextmanager
def _one_thread() -> Iterator[None]:
    """NumPy and SciPy each bring a BLAS. Used in turn, their idle threads starve each other."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


class Ridge(Measure):
    """How far a member's leave-one-out prediction puts its label behind the best other label.

    Features become normal scores of their ranks. A regression on the class indicators is fitted
    for each kernel and penalty, and the regressions are averaged with the weights that give the
    least leave-one-out squared error (Breiman's stacking). All of it is redone in every bag.

    `edition` names the set of kernels. A saved model keeps the one that it was trained with.
    """

    description = "stacked kernel ridge regressions on rank-normalized features"
    capacity = 2000

    def __init__(self, edition: int = max(EDITIONS)) -> None:
        self.edition = edition

    def check(self) -> None:
        if self.edition not in list(EDITIONS):
            raise InputError(f"`edition` must be from 1 to {max(EDITIONS)}, not {self.edition!r}.")

    @_one_thread()
    def learn(self, bag: Bag) -> Scorer:
        reference, targets = np.sort(bag.X.T), _codes(bag)[bag.y]
        families = list(self._families(_grouped(bag.X, reference, bag.groups)))
        fits = [
            (model.residuals(targets), *model.coefficients(targets))
            for kernels in families
            for model in kernels.regressions()
        ]
        residuals, duals, intercepts = map(np.array, zip(*fits, strict=True))
        weights = _stack(residuals)
        weighted = iter(weights[:, None, None] * duals)
        predictors = [kernels.predictor(weighted) for kernels in families]

        @_one_thread()
        def scorer(X: np.ndarray) -> np.ndarray:
            rows = _grouped(X, reference, bag.groups)
            return _strangeness(sum((each(rows) for each in predictors), weights @ intercepts))

        return scorer

    @_one_thread()
    def scores(self, bag: Bag, members: np.ndarray, labels: np.ndarray) -> np.ndarray:
        codes = _codes(bag)
        distinct, which = np.unique(members, return_inverse=True)
        # Residuals are linear in the targets, so a relabeling only adds one member's influence.
        base, influences = [], []
        for kernels in self._families(_grouped(bag.X, np.sort(bag.X.T), bag.groups)):
            for model in kernels.regressions():
                base.append(model.residuals(codes[bag.y]))
                influences.append(model.influence(distinct))
        unchanged = np.array(base)
        scores = np.empty((len(members), len(bag.y)))
        for t, y in enumerate(bag.relabeled(members, labels)):
            influence = np.array([rows[which[t]] for rows in influences])
            shift = codes[labels[t]] - codes[bag.y[members[t]]]
            residuals = unchanged + influence[..., None] * shift
            weights = _stack(residuals)
            scores[t] = own(_strangeness(codes[y] - np.tensordot(weights, residuals, 1)), y)
        return scores

    def _families(self, groups: list[np.ndarray]) -> Iterator[Kernels]:
        return (Kernels(family, groups) for family in EDITIONS[self.edition])


def _codes(bag: Bag) -> np.ndarray:
    """The targets of each class: an indicator per class, or one sign for two classes."""
    return np.array([[-1.0], [1.0]]) if bag.n_classes == 2 else np.eye(bag.n_classes)


def _strangeness(predictions: np.ndarray) -> np.ndarray:
    if predictions.shape[1] == 1:
        return predictions * [1, -1]
    return best_rival(predictions) - predictions


def _grouped(X: np.ndarray, reference: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
    Z = normal_scores(X, reference)
    return [Z[:, groups == group] for group in np.unique(groups)]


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
