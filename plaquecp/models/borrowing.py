"""A predictor for one site that also learns from the cases of others."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from plaquecp.conformal.classifier import Assessment, ConformalClassifier


class Borrowing(ConformalClassifier):
    """Takes what a measure learned elsewhere says of a case as one more input.

    That is a fixed function of the case, so the local cases and a new one stay exchangeable. As a
    group of its own, it gets from the default measure the weight that the local cases give it.
    """

    def learn_elsewhere(
        self, X: np.ndarray, y: np.ndarray, groups: np.ndarray, **more: Any
    ) -> Self:
        """Call this before `fit`, with the other sites' rows."""
        # With one patient to rank among, an inductive predictor learns once from all the rest.
        teacher = clone(ConformalClassifier(**self.get_params(deep=False) | {"inductive_above": 0}))
        self.teacher_ = teacher.fit(X, y, groups, **more, calibration=groups == groups[0])
        return self

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Iterable | None = None,
        plaques: Iterable | None = None,
        unlabeled: Any = None,
        calibration: Any = None,
    ) -> Self:
        pool = None if unlabeled is None else self._informed(unlabeled)
        return super().fit(self._informed(X), y, groups, plaques, pool, calibration)

    def assess(
        self, X: Any, groups: Iterable | None = None, plaques: Iterable | None = None
    ) -> Assessment:
        return super().assess(self._informed(X), groups, plaques)

    def _informed(self, X: np.ndarray) -> np.ndarray:
        scores = self.teacher_.assess(X).scores
        scores = scores[:, :1] - scores[:, 1:] if scores.shape[1] == 2 else scores
        # Rounded, so that a case's input does not depend on its batch through the order of sums.
        return np.hstack([X, scores.astype(np.float32)])

    def _groups(self) -> np.ndarray:
        own = np.unique(self.feature_groups or (), return_inverse=True)[1]
        return np.append(own, np.full(self.n_features_in_ - len(own), own.max() + 1))
