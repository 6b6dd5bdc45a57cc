"""A semi-supervised support vector machine (Vapnik, 1998; Joachims, 1999)."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.validation import check_is_fitted, validate_data

from plaquecp.errors import InputError
from plaquecp.learners.s3vm_solver import Machine, transduce


class SemiSupervisedSVM(ClassifierMixin, BaseEstimator):
    """An SVM whose boundary also avoids the unlabeled rows, those with `y == -1`."""

    def __init__(
        self,
        kernel: str = "linear",
        *,
        C: float | None = None,
        C_unlabeled: float | None = None,
        gamma: float | None = None,
        positive_share: float | None = None,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.C_unlabeled = C_unlabeled
        self.gamma = gamma
        self.positive_share = positive_share

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        labeled = ~np.isin(y.astype(str), ["-1", "-1.0"])
        self.classes_, codes = np.unique(y[labeled], return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError("The labeled rows must hold two classes.")
        known = np.zeros(len(X))
        known[labeled] = 2 * codes - 1
        self.center_ = X.mean(axis=0)
        self.rows_ = basis = X - self.center_
        if self.kernel == "rbf":
            self.gamma_ = self.gamma or 1 / X.var(axis=0).sum()
            basis = rbf_kernel(basis, gamma=self.gamma_)
        machine = Machine(basis, self.kernel == "rbf")
        C = self.C or 10 / machine.norms.mean()
        C_unlabeled = C / 10 if self.C_unlabeled is None else self.C_unlabeled
        transduce(machine, known, C, C_unlabeled, self.positive_share or codes.mean())
        self.dual_coef_ = machine.dual[None]
        self.intercept_ = np.array([machine.bias])
        if self.kernel == "linear":
            self.coef_ = self.dual_coef_ @ basis
            self.intercept_ -= self.coef_ @ self.center_
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        if self.kernel == "linear":
            return X @ self.coef_[0] + self.intercept_
        similarity = rbf_kernel(X - self.center_, self.rows_, gamma=self.gamma_)
        return similarity @ self.dual_coef_[0] + self.intercept_

    def predict(self, X: Any) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]
