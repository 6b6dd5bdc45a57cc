"""Residuals of kernel ridge regressions with each patient left out, all in closed form.

A patient's residuals are its dual weights, divided by its block of the matrix P (see
`KernelRidge`). A case that joins, or a patient who leaves, changes P by a matrix of low rank.
The last axis of every array is the regression, so that the loops run in vector lanes.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from plaquecp.compiled import kernel

_LEAST_PIVOT = 1e-12
"""A pivot is 0 only where a patient is left out and nobody remains."""


@dataclass(frozen=True, eq=False)
class Residuals:
    """Regressions on the same cases, which are in runs by patient."""

    starts: np.ndarray
    """Each patient's first case, and then the number of cases."""
    targets: np.ndarray
    """Cases x targets."""
    duals: np.ndarray
    """Cases x targets x regressions."""
    blocks: np.ndarray
    """The entries of `KernelRidge.blocks` x regressions."""

    def left_out(self) -> np.ndarray:
        """Each target less its prediction from the other patients, shaped as `duals`."""
        residuals = self.duals.copy()
        _solve_blocks(self.blocks.copy(), self.starts, residuals)
        return residuals

    def joined(self, weights: np.ndarray, variances: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The residuals if one new patient joined, with each of some cases and each of `codes`.

        `weights` (cases x new cases x regressions) and `variances` are `KernelRidge.border`'s.
        The result is new cases x codes x cases x targets x regressions, the new case last.
        """
        residuals = self._blank(len(variances), codes)
        blocks = self.blocks.copy()
        _join(self.starts, self.targets, self.duals, blocks, weights, variances, codes, residuals)
        return residuals

    def rejoined(self, patients: np.ndarray, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """As `joined`, if each of `patients` in turn left and came back with one of its cases.

        `rows` are those cases' rows of P (cases x regressions x all cases). The residuals of the
        patient who left are 0.
        """
        residuals = self._blank(len(rows), codes)
        _rejoin(
            self.starts, self.targets, self.duals, self.blocks, patients, rows, codes, residuals
        )
        return residuals

    def _blank(self, cases: int, codes: np.ndarray) -> np.ndarray:
        return np.empty((cases, len(codes), len(self.duals) + 1, *self.duals.shape[1:]))


def lanes(results: Iterable[tuple[np.ndarray, ...]]) -> list[np.ndarray]:
    """From some arrays per regression to as many arrays whose last axis is the regression."""
    return [np.moveaxis(np.array(each), 0, -1).copy() for each in zip(*results, strict=True)]


@kernel
def _solve_blocks(blocks: np.ndarray, starts: np.ndarray, vectors: np.ndarray) -> None:
    """Divide each patient's rows of `vectors` by its block, by Gauss-Jordan elimination."""
    lanes, offset = blocks.shape[1], 0
    for patient in range(len(starts) - 1):
        first, size = starts[patient], starts[patient + 1] - starts[patient]
        for i in range(size):
            row = offset + i * size
            for k in range(lanes):
                blocks[row + i, k] = 1 / max(blocks[row + i, k], _LEAST_PIVOT)
            for column in range(i + 1, size):
                for k in range(lanes):
                    blocks[row + column, k] *= blocks[row + i, k]
            for v in range(vectors.shape[1]):
                for k in range(lanes):
                    vectors[first + i, v, k] *= blocks[row + i, k]
            for j in range(size):
                if j == i:
                    continue
                other = offset + j * size
                for column in range(i + 1, size):
                    for k in range(lanes):
                        blocks[other + column, k] -= blocks[other + i, k] * blocks[row + column, k]
                for v in range(vectors.shape[1]):
                    for k in range(lanes):
                        vectors[first + j, v, k] -= blocks[other + i, k] * vectors[first + i, v, k]
        offset += size * size


@kernel
def _join(
    starts: np.ndarray,
    targets: np.ndarray,
    duals: np.ndarray,
    blocks: np.ndarray,
    weights: np.ndarray,
    variances: np.ndarray,
    codes: np.ndarray,
    residuals: np.ndarray,
) -> None:
    """Sherman and Morrison's formula in each block: r - v (e + u'r) / (s + u'v).

    u is the new case's weights, s its variance and e its error. r is the residuals so far, and v
    is u divided by the block. `blocks` is used up.
    """
    size, width, lanes = duals.shape
    solved = np.empty((size, width + len(variances), lanes))
    for i in range(size):  # Plain loops compile seconds sooner than NumPy's functions do.
        for target in range(width):
            for k in range(lanes):
                solved[i, target, k] = duals[i, target, k]
        for case in range(len(variances)):
            for k in range(lanes):
                solved[i, width + case, k] = weights[i, case, k]
    _solve_blocks(blocks, starts, solved)
    predicted, ur, uv = np.empty(lanes), np.empty(lanes), np.empty(lanes)
    for case in range(len(variances)):
        v = width + case
        for target in range(width):
            predicted[:] = 0
            for i in range(len(targets)):
                for k in range(lanes):
                    predicted[k] += weights[i, case, k] * targets[i, target]
            for patient in range(len(starts) - 1):
                for k in range(lanes):
                    ur[k], uv[k] = 0.0, variances[case, k]
                for i in range(starts[patient], starts[patient + 1]):
                    for k in range(lanes):
                        ur[k] += weights[i, case, k] * solved[i, target, k]
                        uv[k] += weights[i, case, k] * solved[i, v, k]
                for i in range(starts[patient], starts[patient + 1]):
                    for code in range(len(codes)):
                        for k in range(lanes):
                            step = (codes[code, target] - predicted[k] + ur[k]) / uv[k]
                            change = solved[i, v, k] * step
                            residuals[case, code, i, target, k] = solved[i, target, k] - change
            for code in range(len(codes)):
                for k in range(lanes):
                    residuals[case, code, -1, target, k] = codes[code, target] - predicted[k]


@kernel
def _rejoin(
    starts: np.ndarray,
    targets: np.ndarray,
    duals: np.ndarray,
    blocks: np.ndarray,
    patients: np.ndarray,
    rows: np.ndarray,
    codes: np.ndarray,
    residuals: np.ndarray,
) -> None:
    """Take each patient out of P, and then join each of its cases as a new one."""
    lanes, done = duals.shape[2], 0
    for patient in patients:
        first, size = starts[patient], starts[patient + 1] - starts[patient]
        own = np.empty((len(duals), size, lanes))
        for i in range(len(duals)):
            for case in range(size):
                for k in range(lanes):
                    own[i, case, k] = rows[done + case, k, i]
        weights, variances = _as_new(own, first)
        kept_duals, kept_blocks, entry = duals.copy(), blocks.copy(), 0
        for other in range(len(starts) - 1):
            for i in range(starts[other], starts[other + 1]):
                for case in range(size):
                    for target in range(duals.shape[1]):
                        for k in range(lanes):
                            lost = weights[i, case, k] * duals[first + case, target, k]
                            kept_duals[i, target, k] += lost
                for j in range(starts[other], starts[other + 1]):
                    for case in range(size):
                        for k in range(lanes):
                            kept_blocks[entry, k] += weights[i, case, k] * own[j, case, k]
                    entry += 1
        kept_duals[first : first + size] = 0
        out = residuals[done : done + size]
        _join(starts, targets, kept_duals, kept_blocks, weights, variances, codes, out)
        done += size


@kernel
def _as_new(own: np.ndarray, first: int) -> tuple[np.ndarray, np.ndarray]:
    """`KernelRidge.border` for a patient's cases, from their columns of P and the first's place."""
    _, size, lanes = own.shape
    inverse = np.zeros((size, size, lanes))
    for case in range(size):
        inverse[case, case, :] = 1
    block = own[first : first + size].copy().reshape(size * size, lanes)
    _solve_blocks(block, np.array([0, size]), inverse)
    weights, variances = np.zeros(own.shape), np.empty((size, lanes))
    for i in range(len(own)):
        for case in range(size):
            for other in range(size):
                for k in range(lanes):
                    weights[i, case, k] -= inverse[case, other, k] * own[i, other, k]
    weights[first : first + size] = 0
    for case in range(size):
        for k in range(lanes):
            variances[case, k] = inverse[case, case, k]
    return weights, variances
