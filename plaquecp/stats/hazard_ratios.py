"""Plain Cox regression, for the hazard ratios that a paper reports."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr, ndtri

from plaquecp.stats.intervals import UNDEFINED, Estimate
from plaquecp.stats.survival import Outcomes


def log_hazard_ratios(X: np.ndarray, outcomes: Outcomes) -> list[Estimate]:
    """Each column's coefficient in one Cox model of the complete cases, with Efron's rule for ties.

    Where a patient has several cases, the intervals are Lin and Wei's robust ones. A coefficient
    is undefined if its column repeats earlier ones, or if no finite value fits best.
    """
    from statsmodels.duration.hazard_regression import PHReg

    found = [UNDEFINED] * X.shape[1]
    complete = ~np.isnan(X).any(axis=1)
    X, outcomes = X[complete], outcomes[complete]
    if not outcomes.events.any():
        return found
    X = X - X.mean(axis=0)
    scale = X.std(axis=0)
    X = X / np.where(scale > 0, scale, 1)
    kept: list[int] = []
    for column in range(X.shape[1]):
        if np.linalg.matrix_rank(X[:, [*kept, column]], 1e-6) > len(kept):
            kept.append(column)
    if not 0 < len(kept) < outcomes.events.sum():
        return found
    X = X[:, kept]
    model = PHReg(outcomes.times, X, outcomes.events.astype(float), ties="efron")
    with np.errstate(all="ignore"):
        # The plain Newton steps of `model.fit` overshoot where a rare trait has a large effect.
        best = minimize(
            lambda b: -model.loglike(b),
            np.zeros(len(kept)),
            method="trust-exact",
            jac=lambda b: -model.score(b),
            hess=lambda b: -model.hessian(b),
            options={"gtol": 1e-6, "maxiter": 40, "max_trust_radius": 2},
        )
    covariance = np.linalg.inv(best.hess + 1e-10 * np.eye(len(kept)))
    finite = (np.diag(covariance) > 0) & (np.diag(covariance) < 100)
    codes = np.unique(outcomes.patients, return_inverse=True)[1]
    if codes.max() + 1 < len(codes):
        totals = np.zeros((codes.max() + 1, len(kept)))
        np.add.at(totals, codes, _score_residuals(X, best.x, outcomes))
        covariance = covariance @ totals.T @ totals @ covariance
    for place in np.flatnonzero(finite):
        reach = ndtri(0.975) * np.sqrt(covariance[place, place])
        ends = (best.x[place] + np.array([0, -reach, reach])) / scale[kept[place]]
        found[kept[place]] = Estimate(*ends.tolist())
    return found


def trend_test(values: np.ndarray, outcomes: Outcomes) -> float:
    """The p-value of no link between `values` and the hazard: a robust log-rank test for trend."""
    residuals = _score_residuals(values[:, None], np.zeros(1), outcomes)[:, 0]
    totals = np.bincount(np.unique(outcomes.patients, return_inverse=True)[1], residuals)
    spread = np.linalg.norm(totals)
    return float(2 * ndtr(-abs(totals.sum()) / spread)) if spread > 1e-9 else 1.0


def _score_residuals(X: np.ndarray, coefficients: np.ndarray, outcomes: Outcomes) -> np.ndarray:
    """Each case's part in the likelihood's slope. Those of statsmodels take quadratic time."""
    places = np.unique(outcomes.times, return_inverse=True)[1]
    hazards = np.exp(X @ coefficients)[:, None]
    sums = np.zeros((places.max() + 1, 1 + X.shape[1]))
    np.add.at(sums, places, np.hstack([hazards, hazards * X]))
    sums = sums[::-1].cumsum(axis=0)[::-1]
    means = sums[:, 1:] / sums[:, :1]
    rates = np.bincount(places, outcomes.events)[:, None] / sums[:, :1]
    expected = X * rates.cumsum(axis=0)[places] - (means * rates).cumsum(axis=0)[places]
    return outcomes.events[:, None] * (X - means[places]) - hazards * expected
