"""Kernel ridge regression with a free intercept, for every penalty from one decomposition."""

import numpy as np
from scipy.linalg import eigh

PENALTIES = np.logspace(-3.5, 0.5, 9)
"""As shares of the trace of the centered kernel."""


class RidgePath:
    """Fits of any targets on one kernel. `gram` is overwritten."""

    def __init__(self, gram: np.ndarray) -> None:
        means = gram.mean(axis=0)
        gram -= means
        gram -= gram.mean(axis=1, keepdims=True)
        self._means = means
        values, self._vectors = eigh(gram.T, overwrite_a=True, check_finite=False, driver="evd")
        values = values.clip(0)
        self._penalties = PENALTIES * (values.sum() or 1.0)
        # The share of each eigenvector that a fit leaves in its residuals, by penalty.
        self._left = self._penalties[:, None] / (values + self._penalties[:, None])
        self._own = self._left @ (self._vectors**2).T - 1 / len(values)
        self._own = self._own.clip(1e-12)

    def residuals(self, targets: np.ndarray) -> np.ndarray:
        """Leave-one-out residuals (penalties x cases x targets)."""
        return self._fitted_residuals(targets) / self._own[..., None]

    def influence(self, penalty: int, cases: np.ndarray) -> np.ndarray:
        """How all leave-one-out residuals (columns) move per unit of the target of `cases` (rows)."""
        response = (self._vectors[cases] * self._left[penalty]) @ self._vectors.T
        return (response - 1 / len(self._means)) / self._own[penalty]

    def coefficients(self, penalty: int, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Dual weights and intercepts: a prediction is kernel row @ weights + intercepts."""
        weights = self._fitted_residuals(targets)[penalty] / self._penalties[penalty]
        return weights, targets.mean(axis=0) - self._means @ weights

    def _fitted_residuals(self, targets: np.ndarray) -> np.ndarray:
        spectrum = self._vectors.T @ (targets - targets.mean(axis=0))
        return self._vectors @ (self._left[..., None] * spectrum)
