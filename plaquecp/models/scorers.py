"""The learner under a conformal predictor, for work that needs many fits or many answers."""

from collections.abc import Callable
from dataclasses import replace
from itertools import compress

import numpy as np

from plaquecp.cohort.predictors import Predictors, family_of
from plaquecp.conformal.plain import plain_scorer, split_leave_one_out
from plaquecp.models.method import Method
from plaquecp.models.training import Training
from plaquecp.prediction import best_rival

MOST_GROUPS = 12
_STRANGEST = 1e6


def scorer(method: Method, training: Training) -> Callable[[np.ndarray], np.ndarray]:
    """From rows of predictors to how far each class leads its best rival (rows x classes)."""
    classifier = method.fit(training)
    strangeness = plain_scorer(classifier)

    def leads(values: np.ndarray) -> np.ndarray:
        support = np.full((len(values), len(training.classes)), -_STRANGEST)
        known = np.isin(training.classes, classifier.classes_)
        support[:, known] = -strangeness(values).clip(-_STRANGEST, _STRANGEST)
        return support - best_rival(support)

    return leads


def held_out_p(method: Method, training: Training, most: int | None = None) -> np.ndarray:
    """The held-out p-values of each exam. A short cut is three fits on at `most` so many each."""
    classifier = method.fit(training)
    p = split_leave_one_out(classifier, most) if most else classifier.leave_one_out()
    return p[training.first_rows]


def with_columns(training: Training, chosen: np.ndarray) -> Training:
    """Some predictors, by a Boolean for each column. A covariate's columns go together."""
    old = training.predictors
    kept = set(compress(old.columns, chosen))
    predictors = Predictors(
        tuple(compress(old.features, chosen)),
        tuple(each for each in old.covariates if each.columns[0] in kept),
        tuple(compress(old.feature_groups, chosen)),
    )
    values, pool = training.values[:, chosen], training.pool[:, chosen]
    borrowed = training.borrowed and with_columns(training.borrowed, chosen)
    return replace(training, predictors=predictors, values=values, pool=pool, borrowed=borrowed)


def few_groups(predictors: Predictors, ours: bool) -> list[str]:
    """Each feature's group, by the first division that gives a few; else `features` for all."""
    features = predictors.features
    divisions = [family_of(features, ours), list(features)]
    if ours:
        divisions.insert(0, list(predictors.feature_groups))
    few = (names for names in divisions if 1 < len(set(names)) <= MOST_GROUPS)
    return next(few, ["features"] * len(features))
