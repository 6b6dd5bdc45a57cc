"""The default measure: stacked kernel ridge regressions on normal scores."""

from typing import ClassVar

import numpy as np
from scipy.optimize import nnls

from plaquecp.conformal.kernels import EDITIONS, STEADY_FROM, Kernels
from plaquecp.conformal.measure import Bag, Measure, Scorer
from plaquecp.errors import InputError
from plaquecp.learners.residuals import Residuals, lanes
from plaquecp.prediction import best_rival
from plaquecp.spreading import one_thread


class Ridge(Measure):
    """How far a case's prediction from the other patients puts its label behind the best other.

    Features become normal scores of their ranks. A regression on the class indicators is fitted
    for each kernel and penalty, and the regressions are averaged with the weights that give the
    least squared error with each patient left out (Breiman's stacking). Full conformal prediction
    redoes that in every bag: see `Updated`.

    `edition` names the set of kernels. A saved model keeps the one that it was trained with.
    """

    description = "stacked kernel ridge regressions on rank-normalized features"
    capacity: ClassVar[int] = 2000

    def __init__(self, edition: int = max(EDITIONS)) -> None:
        self.edition = edition

    @property
    def steady(self) -> bool:
        return self.edition >= STEADY_FROM

    def check(self) -> None:
        if self.edition not in list(EDITIONS):
            raise InputError(f"`edition` must be from 1 to {max(EDITIONS)}, not {self.edition!r}.")

    @one_thread()
    def learn(self, bag: Bag) -> Scorer:
        order = np.argsort(bag.patients, kind="stable")
        kernels = Kernels(self.edition, bag.X[order], bag.groups)
        starts, targets = runs(bag.patients[order]), class_codes(bag.n_classes)[bag.y[order]]
        duals, blocks, intercepts = lanes(
            (model.dual(targets), model.blocks(starts), model.intercepts(targets))
            for model in kernels.regressions()
        )
        residuals = Residuals(starts, targets, duals, blocks).left_out()
        flat = residuals.reshape(1, targets.size, -1)
        sizes = np.array([[len(targets)], [len(starts) - 1]])
        (weights,) = stack(flat, *targets.shape[1] * sizes)
        predict = kernels.predictor(np.moveaxis(duals * weights, -1, 0))

        @one_thread()
        def scorer(X: np.ndarray) -> np.ndarray:
            return strangeness(predict(X) + intercepts @ weights)

        return scorer


def class_codes(n_classes: int) -> np.ndarray:
    """The targets of each class: an indicator per class, or one sign for two classes."""
    return np.array([[-1.0], [1.0]]) if n_classes == 2 else np.eye(n_classes)


def strangeness(predictions: np.ndarray) -> np.ndarray:
    """From predicted targets, along the last axis, to a score for each class."""
    if predictions.shape[-1] == 1:
        return predictions * [1, -1]
    return best_rival(predictions) - predictions


def runs(patients: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and where the last one ends."""
    return np.flatnonzero(np.r_[True, patients[1:] != patients[:-1], True])


def stack(residuals: np.ndarray, count: np.ndarray, independent: np.ndarray) -> np.ndarray:
    """Weights, none negative and 1 in sum, that make the mean of the regressions' residuals least.

    `residuals` is trials x values x regressions. Of a trial's values `count` are real, and the rest
    0. The fewer of them are `independent`, the more the weights are drawn toward equal ones.
    """
    size = residuals.shape[-1]
    moments = residuals.mT @ residuals / count[:, None, None]
    # w'Mw + (1 - sum w)² is least at a multiple of the answer. The diagonal makes that unique.
    pull = moments.diagonal(axis1=1, axis2=2).min(axis=1) / independent + 1e-9
    moments += pull[:, None, None] * np.eye(size)
    systems, goal = np.ones((len(moments), size + 1, size)), np.zeros(size + 1)
    systems[:, :-1], goal[-1] = np.linalg.cholesky(moments).mT, 1
    weights = np.array([nnls(system, goal, maxiter=100 * size)[0] for system in systems])
    return weights / weights.sum(axis=1, keepdims=True)
