"""How true and how useful the probabilities of one outcome are."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from plaquecp.stats.intervals import UNDEFINED, Estimate, from_influence, weighted_share

THRESHOLDS = np.arange(1, 100) / 100
_FLAT = 0.25
"""Log odds with a smaller standard deviation are all but equal, and have no slope."""
_LEAST_IN_BIN, _MOST_BINS = 15, 10


@dataclass(frozen=True)
class Bin:
    """Cases with similar probabilities."""

    cases: int
    predicted: float
    observed: Estimate


@dataclass(frozen=True)
class Calibration:
    """The measures of Van Calster et al. (2019)."""

    prevalence: float
    brier: Estimate
    """The mean squared error of the probabilities."""
    brier_of_prevalence: float
    """The same if everyone were given the prevalence."""
    slope: Estimate
    """Of the outcome's log odds on the predicted ones. Under 1, they are too extreme."""
    intercept: Estimate
    """With the slope held at 1. Under 0, the probabilities are too high."""
    bins: tuple[Bin, ...]


@dataclass(frozen=True)
class DecisionCurve:
    """The net benefit at each threshold (Vickers and Elkin, 2006). That of treating none is 0."""

    thresholds: tuple[float, ...]
    net_benefit: tuple[float, ...]
    treat_all: tuple[float, ...]


def calibration(
    probabilities: np.ndarray, ill: np.ndarray, patients: np.ndarray, weights: np.ndarray
) -> Calibration:
    """`weights` give the cases another prevalence; their mean is 1."""
    prevalence, errors = float(np.mean(weights * ill)), (probabilities - ill) ** 2
    brier = float(np.mean(weights * errors))
    odds = logit(probabilities.clip(1e-9, 1 - 1e-9))
    is_flat = bool(odds.std() <= _FLAT)
    ones, slope, intercept = np.ones((len(odds), 1)), UNDEFINED, UNDEFINED
    if ill.any() and not ill.all():
        intercept = _last_coefficient(ones, odds, ill, patients, weights)
        overlap = odds[ill].min() < odds[~ill].max() and odds[~ill].min() < odds[ill].max()
        if overlap and not is_flat:
            slope = _last_coefficient(np.c_[ones, odds], 0 * odds, ill, patients, weights)
    influence = weights * (errors - brier) / len(errors)
    return Calibration(
        prevalence,
        from_influence(brier, influence, patients, least=0),
        prevalence * (1 - prevalence),
        slope,
        intercept,
        _bins(probabilities, ill, patients, weights, is_flat),
    )


def decision_curve(
    probabilities: np.ndarray, ill: np.ndarray, weights: np.ndarray
) -> DecisionCurve:
    """Of acting on every probability from a threshold up, in true positives per case."""
    treated, harm = probabilities >= THRESHOLDS[:, None], THRESHOLDS / (1 - THRESHOLDS)
    true, false = weights * ill / len(ill), weights * ~ill / len(ill)
    benefits = treated @ true - harm * (treated @ false), true.sum() - harm * false.sum()
    return DecisionCurve(*(tuple(values.tolist()) for values in (THRESHOLDS, *benefits)))


def _last_coefficient(
    X: np.ndarray, offset: np.ndarray, ill: np.ndarray, patients: np.ndarray, weights: np.ndarray
) -> Estimate:
    """Of a logistic regression, with a robust interval. statsmodels takes a second to import."""

    def misfit(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offset + X @ coefficients
        return weights @ (np.logaddexp(0, odds) - ill * odds), weights * (expit(odds) - ill) @ X

    best = minimize(misfit, np.zeros(X.shape[1]), jac=True).x
    fitted = expit(offset + X @ best)
    inverse = np.linalg.pinv(X.T * (weights * fitted * (1 - fitted)) @ X)
    return from_influence(float(best[-1]), weights * (ill - fitted) * (X @ inverse[-1]), patients)


def _bins(
    probabilities: np.ndarray,
    ill: np.ndarray,
    patients: np.ndarray,
    weights: np.ndarray,
    is_flat: bool,
) -> tuple[Bin, ...]:
    """About equally many cases in each. Probabilities that are all but equal share one."""
    count = min(max(len(ill) // _LEAST_IN_BIN, 2), _MOST_BINS)
    edges = np.quantile(probabilities, np.arange(1, count) / count)
    places = np.searchsorted(edges, probabilities)
    if is_flat:
        places[:] = 0
    return tuple(
        Bin(
            int(own.sum()),
            float(np.average(probabilities[own], weights=weights[own])),
            weighted_share(ill[own], patients[own], weights[own]),
        )
        for own in places == np.unique(places)[:, None]
    )
