"""The semi-supervised SVM's decision value as a biomarker (Filipovych and Davatzikos, 2011)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from plaquecp.cohort.cohort import Cohort
from plaquecp.learners.s3vm import SemiSupervisedSVM
from plaquecp.models.answers import Answer
from plaquecp.models.method import Method
from plaquecp.models.training import Training
from plaquecp.models.trajectories import Trajectory, changes

_FOLDS = 10


def fit_scorer(method: Method, training: Training) -> Pipeline:
    """A pipeline whose `decision_function` is above 0 for cases like the positive class."""
    positive = np.array(training.classes)[training.exam_labels] == training.positive
    return make_pipeline(
        SimpleImputer(strategy="median", keep_empty_features=True),
        StandardScaler(),
        SemiSupervisedSVM(**method.parameters),
    ).fit(
        np.vstack([training.means, training.pool]),
        np.concatenate([positive, np.full(len(training.pool), -1)]),
    )


def cohort_scores(cohort: Cohort, method: Method, training: Training) -> np.ndarray:
    """A score for every exam, each from a fit that saw no label of its patient."""
    scores = fit_scorer(method, training).decision_function(cohort.means)
    # Dealing patients out class by class leaves both classes in every fit.
    order = np.lexsort((np.nansum(training.values, axis=1), training.labels))
    patients = list(dict.fromkeys(training.patients[order].tolist()))
    for fold in range(min(_FOLDS, len(patients))):
        held_out = np.isin(cohort.patients, patients[fold::_FOLDS])
        rest = training.rows(~held_out[training.exams])
        scores[held_out] = fit_scorer(method, rest).decision_function(cohort.means[held_out])
    return scores


def with_scores(
    answers: Sequence[Answer],
    scores: np.ndarray,
    trajectories: Sequence[Trajectory],
    training: Training | Cohort,
) -> list[Answer]:
    """Each exam's answer with its score, and how that has changed since the first visit."""
    change = changes(trajectories)
    return [
        replace(a, score=s, resembles=resembled(s, training), score_change=change.get(place))
        for place, (a, s) in enumerate(zip(answers, scores.tolist(), strict=True))
    ]


def resembled(score: float, training: Training | Cohort) -> str:
    """The class on whose side of the boundary a score lies."""
    return next(label for label in training.classes if (label == training.positive) == (score > 0))
