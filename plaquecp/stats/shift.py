"""Whether new rows could be some mix of the classes of known rows: a permutation test."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls
from scipy.special import ndtri
from scipy.stats import rankdata

LEVEL = 0.002
"""Of each test. A class alone gets two, so a false alarm is at most twice as likely."""

_SHUFFLES = 1998
_AT_ONCE = 111
_SMALLEST_CLASS = 5
"""Fewer rows have too few orders to reach `LEVEL`, so they join the largest class."""
_DIMENSIONS_PER_ROW = 0.2


def shifted(known: np.ndarray, labels: np.ndarray, new: np.ndarray) -> bool:
    """Whether the mean of `new` differs from that of every mix of the classes.

    Rows must be independent, and have no missing value. The mixes tried are the closest one and
    each class alone. For a class alone the test is exact, whatever the columns' distributions.
    """
    sizes = np.bincount(labels)
    labels = np.where(sizes[labels] < _SMALLEST_CLASS, sizes.argmax(), labels)
    everyone, batch = np.split(_whitened(_normal_scores(np.vstack([known, new]))), [len(known)])
    classes = [everyone[labels == label] for label in np.unique(labels)]
    counts = _closest_mix(classes, batch)
    if np.count_nonzero(counts) > 1 and not _differs(classes, batch, counts.tolist()):
        return False
    for place in np.argsort(-counts):
        if _differs([classes[place]], batch, [len(new)]):
            continue
        # Scaled afresh, since the spread between classes hides a shift along their direction.
        own = known[labels == np.unique(labels)[place]]
        own, alone = np.split(_whitened(_normal_scores(np.vstack([own, new]))), [len(own)])
        if not _differs([own], alone, [len(new)]):
            return False
    return True


def _normal_scores(rows: np.ndarray) -> np.ndarray:
    """Ranks tame heavy tails, and give a nearly constant column little weight."""
    scores = ndtri(rankdata(rows, axis=0) / (len(rows) + 1))
    return scores - scores.mean(axis=0)


def _whitened(rows: np.ndarray) -> np.ndarray:
    """Even out as many principal axes as the rows can support. A scanner shows in minor ones."""
    wide = rows.shape[1] > len(rows)
    variances, axes = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    variances = variances.clip(0)
    floors = np.geomspace(1e-4, 1e2, 40) * variances.mean() + 1e-12
    dimensions = (variances / (variances + floors[:, None])).sum(axis=1)
    floor = floors[abs(dimensions - _DIMENSIONS_PER_ROW * len(rows)).argmin()]
    return (axes * np.sqrt(variances) if wide else rows @ axes) / np.sqrt(variances + floor)


def _closest_mix(classes: list[np.ndarray], new: np.ndarray) -> np.ndarray:
    """How many of the new rows each class would have."""
    gaps = np.column_stack([rows.mean(axis=0) - new.mean(axis=0) for rows in classes])
    # The last equation makes the solution a multiple of the best weights that sum to 1.
    weights = nnls(np.vstack([gaps, np.ones(len(classes))]), np.eye(len(gaps) + 1)[-1])[0]
    ends = np.rint(weights.cumsum() / weights.sum() * len(new)).astype(int)
    return np.diff(ends, prepend=0)


def _differs(classes: list[np.ndarray], new: np.ndarray, counts: Sequence[int]) -> bool:
    """Deal the new rows to the classes, and shuffle them among each class's known rows."""
    random, strata = np.random.default_rng(0), []
    dealt = np.split(random.permutation(new), np.cumsum(counts)[:-1])
    for known, own in zip(classes, dealt, strict=True):
        if len(own):
            weights = np.repeat([-len(own) / len(known), 1], [len(known), len(own)])
            strata.append((weights, np.vstack([known, own])))
    observed = np.sum(sum(weights @ rows for weights, rows in strata) ** 2)
    as_large = 1
    for _ in range(_SHUFFLES // _AT_ONCE):
        gaps = sum(random.permuted(np.tile(w, (_AT_ONCE, 1)), axis=1) @ rows for w, rows in strata)
        as_large += int(np.count_nonzero(np.sum(gaps**2, axis=1) >= observed - 1e-9))
        if as_large > LEVEL * (_SHUFFLES + 1):
            return False
    return True
