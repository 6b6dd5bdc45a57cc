"""Kernel ridge regression with a free intercept, factored once for any targets and new cases."""

from itertools import pairwise

import numpy as np
from scipy.linalg import blas, lapack


class KernelRidge:
    """Fits any targets on one kernel, with `ridge` added to its diagonal.

    Everything follows from P, the matrix that takes targets to dual weights: with A the inverse
    of the penalized kernel, P = A - A1 (A1)' / 1'A1 (Cawley and Talbot, 2004).
    """

    def __init__(self, gram: np.ndarray, ridge: float) -> None:
        self._ridge = ridge
        penalized = np.array(gram.T, order="F")
        np.fill_diagonal(penalized, gram.diagonal() + ridge)
        factor, _ = lapack.dpotrf(penalized, lower=True, overwrite_a=True)
        self._root, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)  # A = root' root
        self._sums = self._inverse_times(np.ones((len(gram), 1)))[:, 0]
        self._shares = self._sums / self._sums.sum()

    def intercepts(self, targets: np.ndarray) -> np.ndarray:
        """A prediction is a row of the kernel @ `dual(targets)`, plus these."""
        return self._shares @ targets

    def dual(self, targets: np.ndarray) -> np.ndarray:
        """The dual weights, P @ `targets`."""
        return self._inverse_times(targets - self.intercepts(targets))

    def rows(self, cases: np.ndarray) -> np.ndarray:
        """Some rows of P."""
        rows = blas.dtrmm(1, self._root, self._root[:, cases], lower=True, trans_a=True).T
        rows -= np.outer(self._shares[cases], self._sums)
        return rows

    def blocks(self, starts: np.ndarray) -> np.ndarray:
        """The blocks on P's diagonal that run from each of `starts` to the next, laid flat."""
        root, sums, shares = self._root, self._sums, self._shares
        if len(starts) > len(root):
            return np.einsum("ij,ij->j", root, root) - sums * shares
        runs = (slice(*ends) for ends in pairwise(starts))
        blocks = [root[:, run].T @ root[:, run] - sums[run, None] * shares[run] for run in runs]
        return np.concatenate(blocks, axis=None)

    def border(self, columns: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What P needs to take in a new case, from its kernel with the known cases and itself.

        That is the weight of each known target in the new case's prediction (a column per new
        case), and the variance that the known cases leave unexplained (the Schur complement).
        """
        weights = self.dual(columns) + self._shares[:, None]
        explained = np.einsum("ij,ij->j", columns, weights) + self.intercepts(columns)
        return weights, own + self._ridge - explained + 1 / self._sums.sum()

    def _inverse_times(self, columns: np.ndarray) -> np.ndarray:
        root = self._root
        if columns.shape[1] == 1:  # The routine for matrices would first copy the factor.
            half = blas.dtrmv(root, columns[:, 0], lower=True)
            return blas.dtrmv(root, half, lower=True, trans=True)[:, None]
        half = blas.dtrmm(1, root, columns, lower=True)
        return blas.dtrmm(1, root, half, lower=True, trans_a=True, overwrite_b=True)
