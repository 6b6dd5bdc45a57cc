"""Any scikit-learn classifier as a measure, by fitting it afresh on every bag."""

import numpy as np
from sklearn.base import BaseEstimator, clone

from plaquecp.conformal.measure import Bag, Measure, Scorer
from plaquecp.prediction import best_rival


class Refit(Measure):
    """Scores a label by how far `estimator` puts it behind the best other label."""

    def __init__(self, estimator: BaseEstimator, classes: np.ndarray) -> None:
        self.estimator = estimator
        self.classes = classes  # The user's own labels, which `class_weight` may name.

    def learn(self, bag: Bag) -> Scorer:
        present, y = np.unique(bag.y), self.classes[bag.y]
        model = _repeatable(self.estimator).fit(bag.X, y) if len(present) > 1 else None

        def scorer(X: np.ndarray) -> np.ndarray:
            scores = np.full((len(X), bag.n_classes), np.inf)
            if model is None:
                scores[:, present] = 0
            else:
                support = _support(model, X, self.classes[present])
                scores[:, present] = best_rival(support) - support
            return scores

        return scorer


def _repeatable(estimator: BaseEstimator) -> BaseEstimator:
    """A fresh copy with every free seed fixed, and with one decision value per class."""
    model = clone(estimator)
    for name, value in model.get_params().items():
        if name.endswith("random_state") and value is None:
            model.set_params(**{name: 0})
        elif name.endswith("decision_function_shape"):
            model.set_params(**{name: "ovr"})
    return model


def _support(model: BaseEstimator, X: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Evidence for each class, on a scale that does not round sure cases into ties."""
    for method in ("decision_function", "predict_joint_log_proba"):
        if hasattr(model, method):
            values = np.nan_to_num(
                getattr(model, method)(X).astype(float), posinf=1e300, neginf=-1e300
            )
            return np.column_stack([-values, values]) if values.ndim == 1 else values
    if hasattr(model, "predict_proba"):
        return np.log(model.predict_proba(X).astype(float).clip(np.finfo(float).tiny))
    return (model.predict(X)[:, None] == classes).astype(float)
