"""The plain classifier under a conformal one, for comparison."""

import numpy as np
from sklearn.utils.validation import check_is_fitted

from plaquecp.conformal.classifier import ConformalClassifier


def plain_leave_one_out(classifier: ConformalClassifier) -> np.ndarray:
    """The label that the measure's own classifier gives each row, with its patient held out.

    Imputing, scaling and PCA use no labels, and are those of the conformal leave-one-out.
    """
    check_is_fitted(classifier)
    predictor = classifier.predictor_
    return classifier.classes_[predictor.plain_leave_one_out()[predictor.cases.of_row]]
