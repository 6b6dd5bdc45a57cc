"""The risk of an event by a fixed time, from follow-up of unequal length."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import ndtr

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.predictors import Predictors
from plaquecp.hashing import row_keys
from plaquecp.learners.cox import RiskSets, fit_cox
from plaquecp.spreading import spread
from plaquecp.stats.survival import Outcomes

FOLDS = 10
LEVELS = np.linspace(-3, 3, 13)
"""The normal scores at which a column's values are kept."""
_SLOPE_DOUBT = 0.5
"""The prior standard deviation, around 1, of the calibration slope at another site."""


@dataclass(frozen=True, eq=False)
class RiskModel:
    """A Cox model on the normal scores of features, and on covariates as they are."""

    knots: np.ndarray
    """For each column, the values that stand for `LEVELS`. Values beyond count as the last."""
    centers: np.ndarray
    """Each column's mean level, which a missing value takes."""
    coefficients: np.ndarray
    """The log hazard ratio for one level."""
    baseline: float
    """The cumulative hazard at the horizon, where every column is at its center."""

    @classmethod
    def fit(cls, values: np.ndarray, predictors: Predictors, outcomes: Outcomes) -> "RiskModel":
        """`values` has a row for each case."""
        knots = _knots(values, len(predictors.features))
        centers, levels = _centered(_levels(values, knots))
        scale, coefficients = levels.std(axis=0), np.zeros(len(knots))
        if (varies := scale > 1e-9).any():
            coefficients[varies] = fit_cox(
                levels[:, varies] / scale[varies],
                outcomes.times,
                outcomes.events,
                _shares(np.array(predictors.groups)[varies]),
                _worth(outcomes),
            )
            coefficients[varies] /= scale[varies]
        return cls(knots, centers, coefficients, _baseline(levels @ coefficients, outcomes))

    def contributions(self, values: np.ndarray) -> np.ndarray:
        """What each column adds to each case's log hazard, against an average training case."""
        return np.nan_to_num(_levels(values, self.knots) - self.centers) * self.coefficients

    def risks(self, values: np.ndarray) -> np.ndarray:
        return -np.expm1(-self.baseline * np.exp(self.contributions(values).sum(axis=1)))

    def calibrated(
        self, values: np.ndarray, predictors: Predictors, outcomes: Outcomes
    ) -> "RiskModel":
        """The model for the site of these cases.

        Features are ranked among that site's, which undoes a scanner's shift of scale. The
        baseline is the site's own, and one factor shrinks or stretches all coefficients.
        """
        count = len(predictors.features)
        knots = np.vstack([_knots(values, count)[:count], self.knots[count:]])
        centers, levels = _centered(_levels(values, knots))
        scores, sets = levels @ self.coefficients, RiskSets(outcomes.times, outcomes.events)

        def misfit(slope: float) -> float:
            likelihood = slope * scores @ outcomes.events
            likelihood -= sets.deaths @ np.log(sets.totals(np.exp(slope * scores)))
            return ((slope - 1) / _SLOPE_DOUBT) ** 2 / 2 - _worth(outcomes) * likelihood

        slope = minimize_scalar(misfit, bounds=(0, 4), method="bounded").x
        baseline = _baseline(slope * scores, outcomes)
        return RiskModel(knots, centers, slope * self.coefficients, baseline)


def outcomes_of(cohort: Cohort) -> Outcomes:
    """Of the labeled exams of a cohort with a horizon."""
    assert cohort.follow_up and cohort.horizon and cohort.positive
    events = cohort.labels == cohort.classes.index(cohort.positive)
    everyone = Outcomes(cohort.follow_up.times, events, cohort.patients, cohort.horizon.time)
    return everyone[cohort.labeled]


def held_out_risks(values: np.ndarray, predictors: Predictors, outcomes: Outcomes) -> np.ndarray:
    """Each case's risk, by a model that saw nothing of the patients in its fold.

    Patients are dealt to the folds in the order of their outcomes. Otherwise a fold with many
    events would get its baseline from folds with few, and pooled risks would do worse than chance.
    """
    codes = np.unique(outcomes.patients, return_inverse=True)[1]
    keys, times = np.zeros(codes.max() + 1, np.uint64), np.full(codes.max() + 1, np.inf)
    np.add.at(keys, codes, row_keys(values))
    np.minimum.at(times, codes, outcomes.times)
    events = np.bincount(codes, outcomes.events) > 0
    folds = (np.lexsort((keys, times, ~events)).argsort() % FOLDS)[codes]
    risks = np.empty(len(values))
    members = [folds == fold for fold in np.unique(folds)]
    results = spread(partial(_fold_risks, values, predictors, outcomes), members, "Testing")
    for own, found in zip(members, results, strict=True):
        risks[own] = found
    return risks


def _fold_risks(
    values: np.ndarray, predictors: Predictors, outcomes: Outcomes, own: np.ndarray
) -> np.ndarray:
    return RiskModel.fit(values[~own], predictors, outcomes[~own]).risks(values[own])


def expected_events(times: np.ndarray, events: np.ndarray) -> np.ndarray:
    """What each case should have had in its follow-up, if all had one hazard."""
    return RiskSets(times, events).expected(np.zeros(len(times)))


def _knots(values: np.ndarray, features: int) -> np.ndarray:
    ordered, last = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0).clip(1) - 1
    places = np.outer(ndtr(LEVELS), last).round().astype(int)
    knots = np.nan_to_num(np.take_along_axis(ordered, places, axis=0)).T
    ends = knots[features:, 0], knots[features:, -1]
    knots[features:] = np.linspace(*ends, len(LEVELS), axis=1)
    return knots


def _levels(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Equal knots share their mean level."""
    equal = knots[:, :, None] == knots[:, None, :]
    at_knots = equal @ LEVELS / equal.sum(axis=2)
    return np.column_stack(list(map(np.interp, values.T, knots, at_knots)))


def _centered(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centers = np.nansum(levels, axis=0) / (~np.isnan(levels)).sum(axis=0).clip(1)
    return centers, np.nan_to_num(levels - centers)


def _shares(groups: np.ndarray) -> np.ndarray:
    """Half for the covariates, so that they do not drown. Groups of features share the rest."""
    names, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    weights = np.where(names == "covariates", max(len(names) - 1, 1), 1)
    return (weights / sizes / weights.sum())[codes]


def _worth(outcomes: Outcomes) -> float:
    """One stroke that is written beside both of a patient's plaques counts once."""
    return len(np.unique(outcomes.patients[outcomes.events])) / outcomes.events.sum()


def _baseline(scores: np.ndarray, outcomes: Outcomes) -> float:
    sets = RiskSets(outcomes.times, outcomes.ill)
    return float(sets.baseline(scores)[-1])
