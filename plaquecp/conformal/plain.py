"""The plain classifier under a conformal one, for comparison."""

from copy import copy

import numpy as np
from sklearn.utils.validation import check_is_fitted

from plaquecp.conformal.classifier import ConformalClassifier
from plaquecp.conformal.folds import Inductive
from plaquecp.conformal.measure import Scorer


def plain_leave_one_out(classifier: ConformalClassifier) -> np.ndarray:
    """The label that the measure's own classifier gives each row, with its patient held out.

    Imputing, scaling and PCA use no labels, and are those of the conformal leave-one-out.
    """
    check_is_fitted(classifier)
    predictor = classifier.predictor_
    return classifier.classes_[predictor.plain_leave_one_out()[predictor.cases.of_row]]


def plain_scorer(classifier: ConformalClassifier) -> Scorer:
    """The measure's scores of new rows, learned once and not again with each row."""
    plain, known = copy(classifier), classifier.predictor_
    if not isinstance(known, Inductive):
        nobody = np.zeros_like(known.calibration)
        plain.predictor_ = Inductive(known.cases, known.preparation, known.measure, False, nobody)
    return lambda X: plain.assess(X).scores


def split_leave_one_out(classifier: ConformalClassifier, most: int) -> np.ndarray:
    """Held-out p-values by inductive prediction, whose three fits take at most so many plaques."""
    split, known = copy(classifier), classifier.predictor_
    measure = copy(known.measure)
    measure.capacity = min(most, measure.capacity or most)  # type: ignore[misc]
    split.predictor_ = Inductive(
        known.cases, known.preparation, measure, known.pooled, known.calibration
    )
    return split.leave_one_out()
