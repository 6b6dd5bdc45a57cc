"""ROC curves, and their bands from resampling patients."""

import numpy as np

_RESAMPLES = 500


def roc_curve(scores: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The false and the true positive rate at each threshold, from (0, 0) to (1, 1)."""
    return _curve(np.unique(-scores, return_inverse=True)[1], positive, np.ones(len(scores)))


def roc_band(
    scores: np.ndarray, positive: np.ndarray, patients: np.ndarray, at: np.ndarray
) -> np.ndarray:
    """The 95% bootstrap interval of the true positive rate, `at` some false positive rates."""
    steps, codes = (np.unique(each, return_inverse=True)[1] for each in (-scores, patients))
    random, count, curves = np.random.default_rng(0), codes.max() + 1, list[np.ndarray]()
    while len(curves) < _RESAMPLES:
        weights = np.bincount(random.integers(count, size=count), minlength=count)[codes]
        if weights[positive].any() and weights[~positive].any():
            curves.append(np.interp(at, *_curve(steps, positive, weights)))
    return np.quantile(curves, [0.025, 0.975], axis=0)


def _curve(
    steps: np.ndarray, positive: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    false, true = (
        np.bincount(steps + 1, side * weights).cumsum() for side in (~positive, positive)
    )
    return false / false[-1], true / true[-1]
