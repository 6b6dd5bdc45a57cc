"""Imputing, scaling and PCA, fitted on a bag so that they treat all its members alike."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from plaquecp.conformal.measure import Bag
from plaquecp.hashing import row_keys

Transform = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Preparation:
    """Everything that makes a `Bag` of raw rows."""

    n_classes: int
    standardize: bool
    pca: float | None
    groups: np.ndarray
    unlabeled: np.ndarray
    ranks_only: bool
    """The measure needs no centering or scaling, which would only blur its ties."""

    def bag(
        self, X: np.ndarray, y: np.ndarray, patients: np.ndarray | None = None
    ) -> tuple[Bag, np.ndarray, Transform]:
        """The bag, each row's position in it, and the transform for rows outside it."""
        keys = row_keys(X)
        order = np.lexsort((y, keys))  # One order for any input, down to the rounding of sums.
        X, keys = X[order], keys[order]
        transform, groups = self._fit(X)
        # Identical rows stay identical, however a matrix product rounds.
        members = transform(X)[np.searchsorted(keys, keys)]
        owners = np.arange(len(X)) if patients is None else patients[order]
        pool = transform(self.unlabeled)
        bag = Bag(members, y[order], self.n_classes, keys, groups, pool, owners)
        return bag, np.argsort(order), transform

    def _fit(self, X: np.ndarray) -> tuple[Transform, np.ndarray]:
        varying = np.flatnonzero(varying_columns(X))
        if not len(varying):
            return lambda rows: np.zeros((len(rows), 1)), np.zeros(1, np.intp)
        X = X.take(varying, axis=1)
        medians = cache(partial(_medians, X))

        def complete(rows: np.ndarray) -> np.ndarray:
            missing = np.isnan(rows)
            return np.where(missing, medians(), rows) if missing.any() else rows

        if self.ranks_only and self.pca is None:
            return lambda rows: complete(rows.take(varying, axis=1)), self.groups[varying]
        center = complete(X).mean(axis=0)
        centered, scale = complete(X) - center, np.ones(len(varying))
        if self.standardize:
            scale = np.sqrt(np.einsum("ij,ij->j", centered, centered) / len(X))
            scale[scale == 0] = 1
        axes = None if self.pca is None else _principal_axes(centered / scale, self.pca)

        def transform(rows: np.ndarray) -> np.ndarray:
            rows = complete(rows.take(varying, axis=1))
            rows -= center
            rows /= scale
            return rows if axes is None else rows @ axes

        return transform, self.groups[varying] if axes is None else np.zeros(axes.shape[1], np.intp)


def varying_columns(X: np.ndarray) -> np.ndarray:
    """Which columns hold two different values, missing ones aside."""
    return np.fmax.reduce(X) > np.fmin.reduce(X)


def _medians(X: np.ndarray) -> np.ndarray:
    """Each column's median, missing values aside; several times quicker than `np.nanmedian`."""
    ordered, columns = np.sort(X, axis=0), np.arange(X.shape[1])
    known = len(X) - np.isnan(X).sum(axis=0)
    return (ordered[(known - 1) // 2, columns] + ordered[known // 2, columns]) / 2


def _principal_axes(X: np.ndarray, share: float) -> np.ndarray:
    """The fewest leading axes (as columns) that hold `share` of the variance of centered `X`."""
    wide = X.shape[1] > len(X)
    variance, axes = np.linalg.eigh(X @ X.T if wide else X.T @ X)
    held = np.cumsum(variance[::-1].clip(0))
    count = np.searchsorted(held, min(share, 1 - 1e-10) * held[-1]) + 1
    axes = axes[:, ::-1][:, :count]
    if wide:
        axes = X.T @ axes
        axes /= np.linalg.norm(axes, axis=0).clip(np.finfo(float).tiny)
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)])
