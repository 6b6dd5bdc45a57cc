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
        vectors = np.concatenate([self.duals, weights], axis=1)
        _solve_blocks(self.blocks.copy(), self.starts, vectors)
        predictions = self.targets.T @ weights.reshape(len(weights), -1)
        errors = codes[:, :, None] - predictions
        errors = errors.reshape(*codes.shape, *variances.shape)
        residuals = np.empty((len(variances), len(codes), len(weights) + 1, *self.duals.shape[1:]))
        _join(self.starts, vectors, weights, variances, errors, residuals)
        return residuals

    def rejoined(self, run: slice, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """As `joined`, if the patient with the cases `run` left and came back with one of them.

        `rows` are those cases' rows of P (regressions x run x cases). The residuals of the
        patient who left are 0.
        """
        inverse = np.linalg.inv(rows[:, :, run] + _LEAST_PIVOT * np.eye(rows.shape[1]))
        weights = np.ascontiguousarray((-inverse @ rows).T)
        weights[run] = 0
        duals, blocks = self.duals.copy(), self.blocks.copy()
        _leave(self.starts, weights, np.ascontiguousarray(rows.T), self.duals[run], duals, blocks)
        duals[run] = 0
        variances = np.ascontiguousarray(inverse.diagonal(axis1=1, axis2=2).T)
        return Residuals(self.starts, self.targets, duals, blocks).joined(weights, variances, codes)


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
def _leave(
    starts: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    leaving: np.ndarray,
    duals: np.ndarray,
    blocks: np.ndarray,
) -> None:
    """Update `duals` and `blocks` for the loss of some cases, whose dual weights are `leaving`."""
    lanes, entry = blocks.shape[1], 0
    for patient in range(len(starts) - 1):
        for i in range(starts[patient], starts[patient + 1]):
            for case in range(len(leaving)):
                for target in range(duals.shape[1]):
                    for k in range(lanes):
                        duals[i, target, k] += weights[i, case, k] * leaving[case, target, k]
            for j in range(starts[patient], starts[patient + 1]):
                for case in range(len(leaving)):
                    for k in range(lanes):
                        blocks[entry, k] += weights[i, case, k] * rows[j, case, k]
                entry += 1


@kernel
def _join(
    starts: np.ndarray,
    solved: np.ndarray,
    weights: np.ndarray,
    variances: np.ndarray,
    errors: np.ndarray,
    residuals: np.ndarray,
) -> None:
    """Sherman and Morrison's formula in each block: r - v (e + u'r) / (s + u'v).

    u is the new case's weights, s its variance and e its error. `solved` holds the residuals r so
    far, and then v, which is u divided by the block.
    """
    codes, targets, cases, lanes = errors.shape
    ur, uv = np.empty(lanes), np.empty(lanes)
    for case in range(cases):
        v = targets + case
        for target in range(targets):
            for patient in range(len(starts) - 1):
                for k in range(lanes):
                    ur[k], uv[k] = 0.0, variances[case, k]
                for i in range(starts[patient], starts[patient + 1]):
                    for k in range(lanes):
                        ur[k] += weights[i, case, k] * solved[i, target, k]
                        uv[k] += weights[i, case, k] * solved[i, v, k]
                for i in range(starts[patient], starts[patient + 1]):
                    for code in range(codes):
                        for k in range(lanes):
                            step = (errors[code, target, case, k] + ur[k]) / uv[k]
                            change = solved[i, v, k] * step
                            residuals[case, code, i, target, k] = solved[i, target, k] - change
            for code in range(codes):
                for k in range(lanes):
                    residuals[case, code, -1, target, k] = errors[code, target, case, k]
