"""The kernels of the default measure: several views of each group of features."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from plaquecp.conformal.preparation import Transform
from plaquecp.learners.kernel_ridge import KernelRidge

_NOISE_FLOOR = 0.01
"""Decorrelating shrinks the directions that hold more than this share of a group's variance."""


class Family(NamedTuple):
    """Kernels of one form, on one view of the normal scores."""

    spans: tuple[int, ...]
    """Besides one kernel for all groups, there is one for every choice of so many."""
    penalties: tuple[float, ...]
    """Ratios of noise to signal. Each kernel is fitted with each."""
    width: float | None = None
    """The kernel is exp(-d² / width), or linear if None."""
    bent: bool = False
    """Split each feature into a low and a high soft step, so that its ends can act apart."""
    decorrelated: bool = False
    """Even out the principal axes, so that what many columns repeat does not count many times."""
    joint: bool = False
    """Take distances across the groups, which lets them interact. Otherwise their kernels add."""


EDITIONS = {
    1: (
        Family((1,), (0.1, 1), width=4),
        Family((2,), (0.1, 1)),
        Family((), (0.1, 1), width=2, joint=True),
    ),
    2: (
        Family((1, 2), (0.5,), width=4, decorrelated=True),
        Family((1, 2), (1,), bent=True),
        Family((1,), (0.1,), width=4, bent=True, decorrelated=True),
        Family((), (1,), width=1, joint=True),
        Family((), (1, 10)),  # All that a few noisy columns can support.
    ),
}
"""A saved model names its edition and is refitted on loading, so never edit one: add the next."""


class Kernels:
    """A family's kernels on one bag. Every group has the same total variance."""

    def __init__(self, family: Family, groups: Sequence[np.ndarray]) -> None:
        self.family = family
        self._views, members = zip(*(_view(family, Z) for Z in groups), strict=True)
        self._members = self._parts(members)
        count = len(self._members)
        spans = [span for span in family.spans if span < count] + [count]
        self._sums = [parts for span in spans for parts in combinations(range(count), span)]

    def regressions(self) -> Iterator[KernelRidge]:
        """One for each kernel and penalty."""
        grams = [_gram(part, part, self.family.width) for part in self._members]
        for parts in self._sums:
            gram = reduce(np.add, (grams[part] for part in parts))
            yield from (KernelRidge(gram, penalty) for penalty in self.family.penalties)

    def predictor(
        self, duals: Iterator[np.ndarray]
    ) -> Callable[[Sequence[np.ndarray]], np.ndarray]:
        """The sum of the regressions, less intercepts. Each takes its dual weights from `duals`."""
        terms = [(parts, next(duals)) for parts in self._sums for _ in self.family.penalties]
        # Kernels add, so each part is computed once, and only if some regression has weight on it.
        totals = np.zeros((len(self._members), *terms[0][1].shape))
        for parts, dual in terms:
            totals[list(parts)] += dual

        def predict(groups: Sequence[np.ndarray]) -> np.ndarray:
            rows = self._parts([view(Z) for view, Z in zip(self._views, groups, strict=True)])
            predictions = np.zeros((len(rows[0]), totals.shape[-1]))
            for a, b, dual in zip(rows, self._members, totals, strict=True):
                if self.family.width is None:
                    predictions += a @ (b.T @ dual)
                elif dual.any():
                    predictions += _gram(a, b, self.family.width) @ dual
            return predictions

        return predict

    def _parts(self, groups: Sequence[np.ndarray]) -> Sequence[np.ndarray]:
        return [np.hstack(groups) / np.sqrt(len(groups))] if self.family.joint else groups


def _view(family: Family, Z: np.ndarray) -> tuple[Transform, np.ndarray]:
    """A map to centered coordinates with a total variance of 1 in the bag `Z`, and the bag's."""
    bend: Transform = _steps if family.bent else np.asarray
    turn: Transform = np.asarray
    members = bend(Z)
    center = members.mean(axis=0)
    members, scale = members - center, 1.0
    if np.vdot(members, members) > 1e-12:
        if family.decorrelated:
            turn, members = _decorrelation(members)
        scale = np.sqrt(np.vdot(members, members) / len(members))
    return lambda rows: turn(bend(rows) - center) / scale, members / scale


def _decorrelation(X: np.ndarray) -> tuple[Transform, np.ndarray]:
    """Coordinates with the Mahalanobis distances of centered `X`, a floor added to its variances.

    Cholesky factors give them several times quicker than principal axes do.
    """
    total, wide = np.vdot(X, X), X.shape[1] > len(X)
    # More columns than members: work in the space that the members span.
    spanned = _factor(X @ X.T, 1e-10 * total) if wide else X
    factor = _factor(spanned.T @ spanned, _NOISE_FLOOR * total)

    def turn(rows: np.ndarray) -> np.ndarray:
        return _divided(_divided(rows @ X.T, spanned) if wide else rows, factor)

    return turn, _divided(spanned, factor)


def _factor(products: np.ndarray, floor: float) -> np.ndarray:
    products.flat[:: len(products) + 1] += floor
    return cholesky(products.T, lower=True, overwrite_a=True, check_finite=False)


def _divided(rows: np.ndarray, factor: np.ndarray) -> np.ndarray:
    return solve_triangular(factor, rows.T, lower=True, check_finite=False).T


def _steps(Z: np.ndarray) -> np.ndarray:
    """Soft steps near the two quartiles."""
    return np.tanh(1.5 * np.hstack([Z + 0.7, Z - 0.7]))


def _gram(a: np.ndarray, b: np.ndarray, width: float | None) -> np.ndarray:
    gram = a @ b.T
    if width is None:
        return gram
    gram *= 2 / width
    gram -= np.einsum("ij,ij->i", a, a)[:, None] / width
    gram -= np.einsum("ij,ij->i", b, b) / width
    return np.exp(gram, out=gram)
