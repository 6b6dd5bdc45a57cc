"""Kernel ridge regression with a free intercept, factored once for any targets and new cases."""

from itertools import pairwise

import numpy as np
from scipy.linalg import blas, lapack

from plaquecp.compiled import kernel


class KernelRidge:
    """Fits any targets on one kernel, with `ridge` added to its diagonal.

    Everything follows from P, the matrix that takes targets to dual weights: with A the inverse
    of the penalized kernel, P = A - A1 (A1)' / 1'A1 (Cawley and Talbot, 2004).
    """

    def __init__(self, gram: np.ndarray, ridge: float) -> None:
        self._ridge = ridge
        penalized = np.array(gram.T, order="F")
        np.fill_diagonal(penalized, gram.diagonal() + ridge)
        factor, _ = lapack.dpotrf(penalized, overwrite_a=True)
        self._root, _ = lapack.dtrtri(factor, overwrite_c=True)  # Upper, and A = root root'.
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
        rows = blas.dtrmm(1, self._root, self._root[cases].T, overwrite_b=True).T
        rows -= np.outer(self._shares[cases], self._sums)
        return rows

    def blocks(self, starts: np.ndarray) -> np.ndarray:
        """The blocks on P's diagonal that run from each of `starts` to the next, laid flat."""
        root, sums, shares = self._root, self._sums, self._shares
        if len(starts) > len(root):
            return np.einsum("ij,ij->i", root, root) - sums * shares
        runs = (slice(*ends) for ends in pairwise(starts))
        blocks = [root[run] @ root[run].T - sums[run, None] * shares[run] for run in runs]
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
        if columns.shape[1] == 1:
            return _one_pass(root.T, columns.ravel())[:, None]
        half = blas.dtrmm(1, root, columns, trans_a=True)
        return blas.dtrmm(1, root, half, overwrite_b=True)


@kernel
def _one_pass(lower: np.ndarray, x: np.ndarray) -> np.ndarray:
    """`lower.T @ lower @ x`, reading each row once: memory sets the pace for a single case."""
    product = np.zeros(len(x))
    for i in range(len(x)):
        row, total = lower[i], 0.0
        for j in range(i + 1):
            total += row[j] * x[j]
        for j in range(i + 1):
            product[j] += row[j] * total
    return product
