"""Estimates with 95% confidence intervals that allow for several cases of one patient."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtri, stdtrit

_Z = float(ndtri(0.975))


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. NaN where there are too few cases to say."""

    value: float
    low: float
    high: float


UNDEFINED = Estimate(np.nan, np.nan, np.nan)


def share(hits: np.ndarray, patients: np.ndarray) -> Estimate:
    """Wilson's interval, at the number of independent cases that these are worth."""
    if not len(hits):
        return UNDEFINED
    value, codes = float(hits.mean()), np.unique(patients, return_inverse=True)[1]
    variance = (np.bincount(codes, hits - value) ** 2).sum() / len(hits) ** 2
    if value in (0, 1):
        return _wilson(value, codes.max() + 1)
    return _wilson(value, value * (1 - value) / max(variance, value * (1 - value) / len(hits)))


def auc(scores: np.ndarray, positive: np.ndarray, patients: np.ndarray) -> Estimate:
    """The area under the ROC curve, with DeLong's interval on the logit scale.

    The cases of one patient are summed first, as in Obuchowski (1997).
    """
    ill, well = scores[positive], scores[~positive]
    if not len(ill) or not len(well):
        return UNDEFINED
    beats, beaten = _share_below(ill, well), 1 - _share_below(well, ill)
    value, influence = float(beats.mean()), np.zeros(len(scores))
    sizes = [len(np.unique(patients[side])) for side in (positive, ~positive)]
    for side, placed, size in zip((positive, ~positive), (beats, beaten), sizes, strict=True):
        influence[side] = (placed - value) / len(placed) * np.sqrt(size / max(size - 1, 1))
    error = np.linalg.norm(np.bincount(np.unique(patients, return_inverse=True)[1], influence))
    if error < 1e-12 or min(sizes) < 2:  # No spread to go by: as sure as the smaller class allows.
        return _wilson(value, min(sizes))
    reach = _Z * error / (value * (1 - value))
    return Estimate(value, float(expit(logit(value) - reach)), float(expit(logit(value) + reach)))


def mean(values: np.ndarray, patients: np.ndarray) -> Estimate:
    """Student's interval for the mean over patients."""
    codes = np.unique(patients, return_inverse=True)[1]
    means = np.bincount(codes, values) / np.bincount(codes)
    value, count = float(means.mean()), len(means)
    reach = stdtrit(count - 1, 0.975) * means.std(ddof=1) / count**0.5 if count > 1 else np.nan
    return Estimate(value, float(value - reach), float(value + reach))


def _wilson(value: float, count: float) -> Estimate:
    prior = _Z**2 / count
    reach = np.sqrt(prior * value * (1 - value) + prior**2 / 4)
    low, high = (np.array([-reach, reach]) + value + prior / 2) / (1 + prior)
    return Estimate(value, float(np.clip(low, 0, value)), float(np.clip(high, value, 1)))


def _share_below(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each score, the share of `others` below it. A tie counts half."""
    others = np.sort(others)
    return (others.searchsorted(scores) + others.searchsorted(scores, "right")) / (2 * len(others))
