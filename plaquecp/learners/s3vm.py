"""A semi-supervised support vector machine (Vapnik, 1998; Joachims, 1999)."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from plaquecp.errors import InputError
from plaquecp.learners.s3vm_problem import UNLABELED, Parameters, Problem

_MARKING = "Give each sure case its class, and mark the others with -1."


class SemiSupervisedSVM(ClassifierMixin, Parameters):
    """An SVM whose boundary also keeps clear of the unlabeled rows, those with `y == -1`.

    It minimizes `½‖w‖² + C Σ hinge(y f(x))` over the labeled rows plus
    `C_unlabeled Σ hinge(|f(x)|)` over the others, a set share of which count as positive.
    The result does not depend on the order of the rows. Standardize columns of different units.

    Parameters
    ----------
    kernel : {"linear", "rbf"}, default="linear"
        The form of the boundary.
    C : float, optional
        The cost of a labeled row inside the margin, as in `SVC`. By default 100 (RBF: 1) over
        the rows' total variance in the kernel's space.
    C_unlabeled : float, optional
        The same for an unlabeled row; by default C / 200 (RBF: C / 2). With 0 the model is a
        supervised SVM.
    gamma : float, optional
        Of the kernel exp(-gamma d²); by default 1 / d² at the fifth percentile of distances.
    positive_share : float, optional
        The share of the unlabeled rows to be called `classes_[1]`. By default the labeled rows'
        share guides the fit, and the predictions may depart from it.

    Attributes
    ----------
    classes_ : ndarray
        The labels other than -1, sorted.
    coef_, intercept_ : ndarray
        The weights (linear kernel only) and the constant, shaped as in `SVC`.
    transduction_ : ndarray
        Each training row's label, predicted where it had none.
    C_, C_unlabeled_, gamma_ : float
        The values used; `gamma_` is None for the linear kernel.
    n_iter_ : int
        The number of SVM problems solved.

    References
    ----------
    Joachims (1999), Transductive inference for text classification using support vector machines.

    Examples
    --------
    >>> X = [[0], [1], [2], [8], [9], [10]]
    >>> SemiSupervisedSVM().fit(X, [0, -1, -1, -1, -1, 1]).transduction_.tolist()
    [0, 0, 0, 1, 1, 1]
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from labeled and unlabeled rows; with over two classes, each against the rest."""
        self.__dict__.pop("_boundary", None)  # A failed fit must not leave half a model.
        self._check_ranges()
        _refuse_missing(y)
        X, y = self._validated(X, y=y)
        self.classes_, codes = _encode(y)
        problem = Problem(self, X, len(self.classes_), ties=codes)
        self._boundary = problem.boundary(codes)
        self.intercept_, self.n_iter_ = self._boundary.intercept, problem.solves
        self.C_, self.C_unlabeled_, self.gamma_ = problem.C, problem.C_unlabeled, problem.gamma
        guesses = _winners(self._boundary(X))
        self.transduction_ = self.classes_[np.where(codes == UNLABELED, guesses, codes)]
        return self

    @property
    def coef_(self) -> np.ndarray:
        """The features' weights: one row, or one for each class if there are more than two."""
        check_is_fitted(self)
        if self.gamma_ is not None:
            raise AttributeError("Only the linear kernel has `coef_`.")
        return self._boundary.weights

    def decision_function(self, X: Any) -> np.ndarray:
        """Each row's score: above 0 for `classes_[1]`, or a column for each of many classes."""
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """The class that each row resembles."""
        winners = _winners(self._scores(X))
        return self.classes_[winners]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the labeled rows, so that cross-validation can take `y` as it is."""
        y = np.ravel(y)
        labeled = _labeled(y)
        right = self.predict(X)[labeled] == np.array(y[labeled].tolist())
        weights = None if sample_weight is None else np.asarray(sample_weight)[labeled]
        return float(np.average(right, weights=weights))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_boundary")

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._boundary(self._validated(X, reset=False))

    def _validated(self, X: Any, **options: Any) -> Any:
        try:
            return validate_data(self, X, dtype=np.float64, **options)
        except ValueError as error:
            raise InputError(str(error)) from error


def _winners(scores: np.ndarray) -> np.ndarray:
    return (scores[:, 0] > 0).astype(int) if scores.shape[1] == 1 else scores.argmax(axis=1)


def _refuse_missing(y: Any) -> None:
    from pandas import isna

    labels = np.asarray(y, dtype=object)
    if labels.ndim and (isna(labels).any() or (labels == "").any()):
        raise InputError(f"y has empty or NaN labels. {_MARKING}")


def _labeled(y: np.ndarray) -> np.ndarray:
    labeled = ~np.isin(y.astype(str), ["-1", "-1.0"])  # NumPy turns a -1 among words into text.
    if not labeled.any():
        raise InputError(f"y has no labeled rows: every label is -1. {_MARKING}")
    return labeled


def _encode(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each row's place among them or `UNLABELED`."""
    labeled = _labeled(y)
    labels = np.array(y[labeled].tolist()) if y.dtype == object else y[labeled]
    if type_of_target(labels) not in ("binary", "multiclass"):
        raise InputError("Unknown label type: y is continuous. Give text or whole numbers.")
    codes = np.full(len(y), UNLABELED)
    classes, codes[labeled] = np.unique(labels, return_inverse=True)
    if len(classes) == 1:
        hint = (
            "; -1 means unlabeled, so recode classes -1 and 1 as 0 and 1" if classes[0] == 1 else ""
        )
        raise InputError(
            f"The labeled rows hold only one class, '{classes[0]}'. Label some of another{hint}."
        )
    return classes, codes
