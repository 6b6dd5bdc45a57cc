"""Kernel ridge regression with a free intercept, and its leave-one-out residuals in closed form."""

import numpy as np
from scipy.linalg import lapack


class KernelRidge:
    """Fits any targets on one kernel.

    `penalty` is in units of the kernel's variance, so it reads as a ratio of noise to signal.
    Everything follows from P, the matrix that takes targets to dual weights: with A the inverse
    of the penalized kernel, P = A - A1 (A1)' / 1'A1, and case i's leave-one-out residual is its
    weight over P[i, i] (Cawley and Talbot, 2004).
    """

    def __init__(self, gram: np.ndarray, penalty: float) -> None:
        variance = gram.diagonal().mean() - gram.mean()
        penalized = np.array(gram.T, order="F")
        np.fill_diagonal(
            penalized, gram.diagonal() + penalty * (variance if variance > 1e-9 else 1)
        )
        factor, _ = lapack.dpotrf(penalized, lower=True, overwrite_a=True)
        self._root, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)  # A = root' root
        sums = self._root.sum(axis=1) @ self._root
        self._sums, self._shares = sums, sums / sums.sum()
        diagonal = np.einsum("ij,ij->j", self._root, self._root) - sums * self._shares
        self._diagonal = diagonal.clip(1e-12)  # 0 only for a single case.

    def coefficients(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Dual weights and intercepts: a prediction is kernel row @ weights + intercepts."""
        intercepts = self._shares @ targets
        return self._root.T @ (self._root @ (targets - intercepts)), intercepts

    def residuals(self, targets: np.ndarray) -> np.ndarray:
        """Each target less its prediction from the other cases (cases x targets)."""
        return self.coefficients(targets)[0] / self._diagonal[:, None]

    def influence(self, cases: np.ndarray) -> np.ndarray:
        """How far all residuals (columns) move per unit of the target of each of `cases` (rows)."""
        rows = self._root[:, cases].T @ self._root
        rows -= np.outer(self._shares[cases], self._sums)
        rows /= self._diagonal
        return rows
