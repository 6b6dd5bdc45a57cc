"""Which of many columns go with the classes, beyond chance and beyond each other."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

LEVEL = 0.05
ALIKE = 0.8
"""Columns whose ranks correlate more than this tell the same."""


@dataclass(frozen=True)
class Association:
    column: int
    label: int
    """The class, as a row of `members`, that it best tells from the rest."""
    higher: bool
    """Whether that class has the higher values."""
    p_value: float
    """After Bonferroni's correction for all columns and classes."""
    adds: bool
    """Whether it also passes once the earlier columns are allowed for."""
    alike: tuple[int, ...]
    """The other columns that it stands for."""


def associations(X: np.ndarray, members: np.ndarray, patients: np.ndarray) -> Iterator[Association]:
    """The columns that pass a rank test, each next one being that which adds most to the others.

    `members` has a Boolean row for each class to test. Each patient weighs the same, and counts as
    one observation.
    """
    codes = np.unique(patients, return_inverse=True)[1]
    weights = 1 / np.bincount(codes)[codes]
    root = np.sqrt(weights)[:, None]
    owners = csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    ranks, targets = (_standardized(each, root) for each in (_ranks(X), members.T.astype(float)))
    tests = len(members) * np.count_nonzero(ranks.any(axis=0))

    def adjusted(z: np.ndarray) -> np.ndarray:
        return np.minimum(2 * ndtr(-np.abs(z)) * tests, 1)

    by_class = _z_scores(ranks, targets, owners)
    labels = np.abs(by_class).argmax(axis=0)
    alone = np.take_along_axis(by_class, labels[None], axis=0)[0]
    waiting = np.flatnonzero(adjusted(alone) <= LEVEL)
    rest = ranks[:, waiting]
    while len(waiting):
        added = np.abs(_z_scores(rest, targets, owners)).max(axis=0)
        adds = bool(adjusted(added.max()) <= LEVEL)
        place = added.argmax() if adds else np.abs(alone[waiting]).argmax()
        column = int(waiting[place])
        done = np.abs(ranks[:, column] @ ranks)[waiting] > ALIKE
        alike = tuple(other for other in waiting[done].tolist() if other != column)
        higher, p_value = bool(alone[column] > 0), float(adjusted(alone[column]))
        yield Association(column, int(labels[column]), higher, p_value, adds, alike)
        axis = rest[:, place] / (np.linalg.norm(rest[:, place]) + 1e-12)
        rest, targets = (each - np.outer(axis, axis @ each) for each in (rest[:, ~done], targets))
        waiting = waiting[~done]


def _ranks(X: np.ndarray) -> np.ndarray:
    """Mid-ranks around 0, which a missing value takes."""
    ranks = np.zeros(X.shape[::-1])
    for own, values in zip(ranks, X.T, strict=True):
        known = ~np.isnan(values)
        _, kinds, counts = np.unique(values[known], return_inverse=True, return_counts=True)
        own[known] = (counts.cumsum() - counts / 2)[kinds] - known.sum() / 2
    return ranks.T


def _standardized(X: np.ndarray, root: np.ndarray) -> np.ndarray:
    """Columns whose products are weighted correlations."""
    X = (X - np.average(X, axis=0, weights=root[:, 0] ** 2)) * root
    lengths = np.linalg.norm(X, axis=0)
    return X / np.where(lengths > 1e-9, lengths, np.inf)


def _z_scores(X: np.ndarray, targets: np.ndarray, owners: csr_array) -> np.ndarray:
    """Targets x columns: score tests of no correlation, with a patient's cases as a cluster."""
    scores, squares = [], X**2
    for target in targets.T:
        totals = owners @ (X * target[:, None])
        # A rare value that no case of a rare class has would show too little spread.
        expected = squares.mean(axis=0) * (target @ target)
        lacking = np.maximum(expected / (target**2 @ squares + 1e-18), 1)
        scores.append(totals.sum(axis=0) / np.sqrt((totals**2).sum(axis=0) * lacking + 1e-18))
    return np.array(scores)
