"""The measures by name."""

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier

from plaquecp.conformal.ann import ANN
from plaquecp.conformal.knn import KNN
from plaquecp.conformal.measure import Measure
from plaquecp.conformal.nb import NaiveBayes
from plaquecp.conformal.refit import Refit
from plaquecp.conformal.ridge import Ridge
from plaquecp.conformal.s3vm import S3VM
from plaquecp.conformal.svm import SVM
from plaquecp.errors import InputError

MEASURES: dict[str, type[Measure]] = {
    "ridge": Ridge,
    "knn": KNN,
    "nb": NaiveBayes,
    "svm": SVM,
    "ann": ANN,
    "s3vm": S3VM,
}


def resolve(measure: object, classes: np.ndarray) -> Measure:
    """A checked measure of its own for a name, a measure or a scikit-learn classifier."""
    if isinstance(measure, str) and measure in MEASURES:
        return MEASURES[measure]()
    if isinstance(measure, Measure):
        measure.check()
        return clone(measure)
    if isinstance(measure, BaseEstimator) and is_classifier(measure):
        return Refit(clone(measure), classes)
    raise InputError(
        f"Unknown measure {measure!r}. Give one of {', '.join(MEASURES)}, a measure object, "
        "or a scikit-learn classifier."
    )
