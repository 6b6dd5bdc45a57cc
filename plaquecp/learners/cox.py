"""A Bayesian Cox model for many more columns than events.

The coefficients are the sum of two parts: large effects on a few unknown columns, found by
variational Bayes (Carbonetto and Stephens 2012), and a small effect on every column, as in ridge
regression. Averaging over which columns, and how large, takes the place of tuning a penalty.
"""

import numpy as np
from scipy.special import softmax

from plaquecp.compiled import kernel

_SIZES = np.array([0.25, 0.5, 1]) ** 2
"""The variances that a large effect can have, as a log hazard ratio per standard deviation."""
_EXPECTED = np.array([4, 4, 0.5])
"""How many effects of each size are expected, among very many columns."""
_SPREADS = np.array([0.05, 0.1, 0.2, 0.3, 0.45, 0.7, 1, 1.5]) ** 2
"""The variances that all small effects together can give the log hazard."""
_SPREAD_ODDS = -np.arange(len(_SPREADS)) / 4
_MOST_ROUNDS = 100
_TOLERANCE = 1e-3


class RiskSets:
    """Who was still followed at each time."""

    def __init__(self, times: np.ndarray, events: np.ndarray) -> None:
        self.steps, self.places = np.unique(times, return_inverse=True)
        self.deaths = np.bincount(self.places, events)

    def totals(self, values: np.ndarray) -> np.ndarray:
        """At each step, the sum of `values` over those at risk."""
        return np.bincount(self.places, values)[::-1].cumsum()[::-1]

    def baseline(self, scores: np.ndarray) -> np.ndarray:
        """Breslow's cumulative hazard at each step, for a score of 0."""
        return np.cumsum(self.deaths / self.totals(np.exp(scores)))

    def expected(self, scores: np.ndarray) -> np.ndarray:
        """The events that each case should have had in its follow-up."""
        return self.baseline(scores)[self.places] * np.exp(scores)


def fit_cox(
    X: np.ndarray, times: np.ndarray, events: np.ndarray, shares: np.ndarray, worth: float = 1
) -> np.ndarray:
    """The posterior mean of the coefficients of standardized columns.

    `shares` sum to 1, and say how much of the effect each column is expected to carry. `worth` is
    the part of an independent event that each event counts for.
    """
    sets, information = RiskSets(times, events), worth * events.mean()
    # Each round replaces the partial likelihood by a normal one, with its slope at the current
    # coefficients and its curvature at 0. On the principal axes, the small effects are mere noise.
    axes, strength = _principal_axes(X * np.sqrt(information), shares)
    posterior = _Posterior(axes, strength, shares)
    coefficients, scores = np.zeros(X.shape[1]), np.zeros(len(X))
    for _ in range(_MOST_ROUNDS):
        expected = sets.expected(scores)
        slope = worth * (events - expected) @ X
        change = posterior.update(axes @ coefficients + axes @ (shares * slope) / strength)
        change -= coefficients
        moved = X @ change
        if moved.std() < _TOLERANCE:
            return coefficients + change
        # A rare trait with a large effect curves the likelihood more, and needs shorter steps.
        curvature = np.cov(moved, aweights=expected, ddof=0) / moved.var()
        step = 1 / max(1, curvature, np.abs(moved).max() / 3)
        coefficients += step * change
        scores += step * moved
    return coefficients


def _principal_axes(X: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`X` turned so that its rows are uncorrelated under the prior, and their variances."""
    weighted, wide = X * np.sqrt(shares), X.shape[1] > len(X)
    strength, turn = np.linalg.eigh(weighted @ weighted.T if wide else weighted.T @ weighted)
    kept = strength > 1e-9 * strength[-1]
    strength, turn = strength[kept], turn[:, kept].T
    return turn @ X if wide else turn * np.sqrt(strength[:, None] / shares), strength


class _Posterior:
    """Of `b` in `response = axes @ b + standard normal noise`."""

    def __init__(self, axes: np.ndarray, strength: np.ndarray, shares: np.ndarray) -> None:
        self.columns, self.strength, self.shares = np.ascontiguousarray(axes.T), strength, shares
        self.squares = self.columns**2
        self.large, self.spread = np.zeros(len(shares)), _SPREADS[1]

    def update(self, response: np.ndarray) -> np.ndarray:
        """Improve each part once, and return the mean of `b`."""
        weights = 1 / (1 + self.spread * self.strength)
        precision = self.squares @ weights
        narrowing = 1 + np.outer(precision, _SIZES)
        odds = np.log(np.outer(self.shares, _EXPECTED) / np.sqrt(narrowing))
        rest = response - self.large @ self.columns
        _sweep(self.columns, weights, precision, odds, _SIZES / narrowing, self.large, rest)
        noise = 1 + np.outer(_SPREADS, self.strength)
        evidence = -(np.log(noise) + rest**2 / noise).sum(axis=1) / 2
        self.spread = softmax(_SPREAD_ODDS + evidence) @ _SPREADS
        pull = self.columns @ (rest / (1 + self.spread * self.strength))
        return self.large + self.spread * self.shares * pull


@kernel
def _sweep(
    columns: np.ndarray,
    weights: np.ndarray,
    precision: np.ndarray,
    odds: np.ndarray,
    variance: np.ndarray,
    effects: np.ndarray,
    rest: np.ndarray,
) -> None:
    """Set each effect to its mean given the others, and keep the residual `rest` in step."""
    for j in range(len(effects)):
        pull = precision[j] * effects[j]
        for i in range(len(rest)):
            pull += columns[j, i] * weights[i] * rest[i]
        top = variance[j, -1] * pull**2 / 2  # Taken out of each exponent, against overflow.
        total, mean = np.exp(-top), 0.0
        for size in range(odds.shape[1]):
            chance = np.exp(odds[j, size] + variance[j, size] * pull**2 / 2 - top)
            total += chance
            mean += chance * variance[j, size] * pull
        change = mean / total - effects[j]
        effects[j] += change
        for i in range(len(rest)):
            rest[i] -= change * columns[j, i]
