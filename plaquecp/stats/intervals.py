"""Estimates with 95% confidence intervals that allow for several cases of one patient.

Where predictions are `cross_validated`, an interval is for what the model that is trained on the
whole study achieves on fresh patients.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, expit, logit, ndtri, stdtrit

_Z = float(ndtri(0.975))
WIDER = 1.45
"""In cross-validation each of two patients helps to predict the other, so their errors go together
(Bates, Hastie and Tibshirani, 2024). For a linear learner that up to doubles the variance, and does
so where the signal is weak. The rest is a margin for tuning. See benchmarks/intervals.py."""


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. NaN where there are too few cases to say."""

    value: float
    low: float
    high: float


UNDEFINED = Estimate(np.nan, np.nan, np.nan)


def share(
    hits: np.ndarray, patients: np.ndarray, cross_validated: bool = False, chance: float = 0
) -> Estimate:
    """Wilson's interval, at the number of independent cases that these are worth.

    `chance` is the share of hits that guessing would get.
    """
    if not len(hits):
        return UNDEFINED
    value, count = float(hits.mean()), _worth(hits, patients)
    if not cross_validated:
        return _wilson(value, count)
    error = np.sqrt(chance * (1 - chance) / count)
    return _widened(_wilson(value, count), _wilson(value, count / WIDER**2), chance + _Z * error)


def weighted_share(
    hits: np.ndarray, patients: np.ndarray, weights: np.ndarray, cross_validated: bool = False
) -> Estimate:
    """As `share`, where the weights follow from whether a case is a hit."""
    plain = share(hits, patients, cross_validated)
    if hits.all() or not hits.any():
        return plain
    change = np.log(weights[hits].mean() / weights[~hits].mean())
    return Estimate(*expit(logit([plain.value, plain.low, plain.high]) + change).tolist())


def from_influence(
    value: float, influence: np.ndarray, patients: np.ndarray, least: float = -np.inf
) -> Estimate:
    """The robust interval of a value, given how much each case moves it."""
    totals = np.bincount(np.unique(patients, return_inverse=True)[1], influence)
    reach = float(stdtrit(len(totals) - 1, 0.975) * np.linalg.norm(totals))
    return Estimate(value, max(value - reach, least), value + reach)


def chance_of_share(hits: np.ndarray, patients: np.ndarray, rate: float) -> float:
    """The binomial chance of at least this share of hits, were their true rate `rate`."""
    if not hits.any():
        return 1.0
    count, value = _worth(hits, patients), hits.mean()
    return float(betainc(count * value, count * (1 - value) + 1, rate))


def auc(
    scores: np.ndarray, positive: np.ndarray, patients: np.ndarray, cross_validated: bool = False
) -> Estimate:
    """The area under the ROC curve, with DeLong's interval on the logit scale.

    The cases of one patient are summed first, as in Obuchowski (1997). Where `scores` and
    `positive` have a row for each of several curves, it is their mean area.
    """
    if not (positive.any(axis=-1) & ~positive.all(axis=-1)).all():
        return UNDEFINED
    value, influence, fewest = _placements(scores, positive, patients)
    error = float(np.linalg.norm(influence))
    if error < 1e-12 or fewest < 2:  # No spread to go by: as sure as the smaller class allows.
        plain = wide = _wilson(value, fewest)
    else:
        reach = _Z * error / (value * (1 - value)) * np.array([-1, 1])
        plain, wide = (
            Estimate(value, *expit(logit(value) + times * reach).tolist()) for times in (1, WIDER)
        )
    return _widened(plain, wide, 0.5 + _Z * error) if cross_validated else plain


def auc_difference(
    first: np.ndarray,
    second: np.ndarray,
    positive: np.ndarray,
    patients: np.ndarray,
    cross_validated: bool = False,
) -> Estimate:
    """The `auc` of one score less that of another for the same cases, with a paired interval."""
    (a, on_a, _), (b, on_b, _) = (_placements(s, positive, patients) for s in (first, second))
    gain, reach = a - b, _Z * float(np.linalg.norm(on_a - on_b))
    if not cross_validated:
        return Estimate(gain, gain - reach, gain + reach)
    # An AUC under 0.5 stands for chance, so the interval moves to take in the gain over that.
    plain, spare = max(a, 0.5) - max(b, 0.5), (WIDER - 1) * reach
    center, reach = float(np.clip(gain, plain - spare, plain + spare)), WIDER * reach
    return Estimate(gain, min(center - reach, gain), max(center + reach, gain))


def mean(values: np.ndarray, patients: np.ndarray) -> Estimate:
    """Student's interval for the mean over patients."""
    codes = np.unique(patients, return_inverse=True)[1]
    means = np.bincount(codes, values) / np.bincount(codes)
    value, count = float(means.mean()), len(means)
    reach = stdtrit(count - 1, 0.975) * means.std(ddof=1) / count**0.5 if count > 1 else np.nan
    return Estimate(value, float(value - reach), float(value + reach))


def _worth(hits: np.ndarray, patients: np.ndarray) -> float:
    value, codes = float(hits.mean()), np.unique(patients, return_inverse=True)[1]
    if value in (0, 1):
        return int(codes.max()) + 1
    variance = (np.bincount(codes, hits - value) ** 2).sum() / len(hits) ** 2
    return value * (1 - value) / max(variance, value * (1 - value) / len(hits))


def _widened(plain: Estimate, wide: Estimate, chance: float) -> Estimate:
    """`wide`, but neither arm over `WIDER` times that of `plain`, and reaching up to `chance`.

    Holding cases out can make noise look far worse than guessing. On new cases it is not.
    """
    value = plain.value
    low = max(wide.low, value - WIDER * (value - plain.low))
    high = min(wide.high, value + WIDER * (plain.high - value))
    return Estimate(value, low, float(np.clip(chance, high, 1)))


def _wilson(value: float, count: float) -> Estimate:
    prior = _Z**2 / count
    reach = np.sqrt(prior * value * (1 - value) + prior**2 / 4)
    low, high = (np.array([-reach, reach]) + value + prior / 2) / (1 + prior)
    return Estimate(value, float(np.clip(low, 0, value)), float(np.clip(high, value, 1)))


def _placements(
    scores: np.ndarray, positive: np.ndarray, patients: np.ndarray
) -> tuple[float, np.ndarray, int]:
    """The mean area, each patient's influence on it, and the patients of the smallest side."""
    codes = np.unique(patients, return_inverse=True)[1]
    areas, influence, sizes = [], np.zeros(len(codes)), []
    for score, ill in zip(np.atleast_2d(scores), np.atleast_2d(positive), strict=True):
        beats = _share_below(score[ill], score[~ill])
        beaten = 1 - _share_below(score[~ill], score[ill])
        areas.append(beats.mean())
        for side, placed in ((ill, beats), (~ill, beaten)):
            sizes.append(size := len(np.unique(codes[side])))
            influence[side] += (placed - areas[-1]) / len(placed) * np.sqrt(size / max(size - 1, 1))
    return float(np.mean(areas)), np.bincount(codes, influence) / len(areas), min(sizes)


def _share_below(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each score, the share of `others` below it. A tie counts half."""
    others = np.sort(others)
    return (others.searchsorted(scores) + others.searchsorted(scores, "right")) / (2 * len(others))
