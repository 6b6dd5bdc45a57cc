"""A semi-supervised support vector machine (Vapnik, 1998; Joachims, 1999)."""

import warnings
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils import gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from plaquecp.errors import InputError
from plaquecp.learners.s3vm_hinge import Machine
from plaquecp.learners.s3vm_solver import transduce

MAX_RBF_ROWS = 8_000  # Their Gram matrix takes 512 MB.
COST, UNLABELED_COST = 100.0, 1.0  # The defaults, for rows of unit variance.
MARKING = "Give each sure case its class, and mark the others with -1."


class SemiSupervisedSVM(ClassifierMixin, BaseEstimator):
    """An SVM whose boundary also keeps clear of the unlabeled rows, those with `y == -1`.

    It minimizes `½‖w‖² + C Σ hinge(y f(x))` over the labeled rows plus
    `C_unlabeled Σ hinge(|f(x)|)` over the others, a set share of which count as positive.
    The result does not depend on the order of the rows. Standardize columns of different units.

    Parameters
    ----------
    kernel : "linear" or "rbf"
    C : float, optional
        Cost of a labeled row inside the margin, as in `SVC`. By default 100 over the rows' total
        variance in the kernel's space.
    C_unlabeled : float, optional
        The same for an unlabeled row; by default `C / 100`. With 0 the model is a supervised SVM.
    gamma : float, optional
        Of the kernel `exp(-gamma d²)`. By default 1 / d² at the tenth percentile of distances.
    positive_share : float, optional
        The share of unlabeled rows that `predict` assigns to `classes_[1]`. By default the
        labeled rows' share guides the fit, and the predictions may depart from it.

    Attributes
    ----------
    classes_, intercept_, coef_ (linear only), C_, C_unlabeled_, gamma_ (RBF only)
    transduction_ : each training row's label, predicted where it was unlabeled.
    n_iter_ : the number of SVM problems solved.

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [8.0], [9.0], [10.0]]
    >>> SemiSupervisedSVM().fit(X, [0, -1, -1, -1, -1, 1]).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        kernel: str = "linear",
        *,
        C: float | None = None,
        C_unlabeled: float | None = None,
        gamma: float | None = None,
        positive_share: float | None = None,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.C_unlabeled = C_unlabeled
        self.gamma = gamma
        self.positive_share = positive_share

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from labeled and unlabeled rows; with over two classes, each against the rest."""
        _refuse_missing(y)
        X, y = validate_data(self, X, y, dtype=np.float64)
        self.classes_, codes = _encode(y)
        problem = Problem(self, X, codes, len(self.classes_))
        fits = [problem.solve(codes, target) for target in problem.targets]
        scores, duals = np.array(fits).transpose(1, 0, 2)
        # The machine's kernel is centered; centering the coefficients instead comes to the same.
        duals = (duals - duals.mean(axis=1, keepdims=True))[:, problem.order]
        self.intercept_ = scores[:, problem.order].mean(axis=1)
        self._center, self._gamma = problem.center, problem.gamma
        if problem.gamma is None:
            self._weights = duals @ problem.rows
            self.intercept_ -= self._weights @ problem.center
        else:
            self._rows, self._weights = problem.rows, duals
            self.intercept_ -= duals @ problem.kernel_means
        self.C_, self.C_unlabeled_, self.n_iter_ = problem.C, problem.C_unlabeled, problem.solves
        self.transduction_ = self.classes_[np.where(codes < 0, _winners(scores.T), codes)]
        return self

    @property
    def coef_(self) -> np.ndarray:
        """The features' weights: one row, or one for each class if there are more than two."""
        if self._gamma is not None:
            raise AttributeError("Only the linear kernel has coef_.")
        return self._weights

    @property
    def gamma_(self) -> float:
        """The value of `gamma` that was used."""
        if self._gamma is None:
            raise AttributeError("Only the RBF kernel has gamma_.")
        return self._gamma

    def decision_function(self, X: Any) -> np.ndarray:
        """Each row's score: above 0 for `classes_[1]`, or a column for each of many classes."""
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """The class that each row resembles."""
        winners = _winners(self._scores(X))
        return self.classes_[winners]

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        if self._gamma is None:
            return X @ self._weights.T + self.intercept_
        parts = [
            rbf_kernel(X[batch] - self._center, self._rows, self._gamma) @ self._weights.T
            for batch in gen_batches(len(X), 500)
        ]
        return np.vstack(parts) + self.intercept_


class Problem:
    """Rows set up for `model`'s settings, to be solved under any number of labelings.

    The rows are sorted by content (by `codes` where equal), so their given order has no effect.
    """

    def __init__(self, model: Any, X: np.ndarray, codes: np.ndarray, classes: int) -> None:
        _check_settings(model, len(X), classes)
        self.targets = [1] if classes == 2 else list(range(classes))
        self.classes, self.share = classes, model.positive_share
        keyed = np.ascontiguousarray(np.column_stack([X + 0.0, codes]), dtype=">f8")
        self.order = keyed.view(f"V{keyed.strides[0]}").ravel().argsort()
        del keyed
        self.rows = X[self.order]
        if np.abs(self.rows).max() > 1e100:
            raise InputError("X has values beyond 1e100. Standardize its columns.")
        self.center = self.rows.mean(axis=0)
        self.rows -= self.center
        self.gamma: float | None = None
        if model.kernel == "rbf":
            self.gamma = model.gamma or _local_gamma(self.rows)
            gram = rbf_kernel(self.rows, gamma=self.gamma)
            self.kernel_means = gram.mean(axis=0)
            gram -= self.kernel_means
            gram -= gram.mean(axis=1, keepdims=True)
            self.machine = Machine(gram, gram=True)
        elif len(X) <= 2 * X.shape[1]:
            self.machine = Machine(self.rows @ self.rows.T, gram=True)
        else:
            self.machine = Machine(self.rows, gram=False)
        self.C = float(model.C or COST / self.machine.variance)
        default = self.C * UNLABELED_COST / COST
        self.C_unlabeled = float(default if model.C_unlabeled is None else model.C_unlabeled)
        self.solves = 0

    def solve(self, codes: np.ndarray, target: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's score and dual coefficient, for class `target` against the rest."""
        codes = codes[self.order]
        pool = codes < 0
        known = np.select([pool, codes == target], [0.0, 1.0], -1.0)
        # Laplace's rule: a handful of labels gives a poor estimate of the share.
        share = self.share or (np.sum(known > 0) + 1) / (np.sum(~pool) + self.classes)
        positives = round(share * pool.sum())
        scores = transduce(self.machine, known, self.C, self.C_unlabeled, positives)
        self.solves += self.machine.solves
        if not self.machine.converged:
            message = "The semi-supervised SVM did not converge. Standardize X, or lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        if self.share and pool.any():
            scores -= _threshold(scores[pool], positives)
        back = self.order.argsort()
        return scores[back], self.machine.dual[back]


def _threshold(scores: np.ndarray, positives: int) -> float:
    """A value that `positives` of the scores exceed: 0 if that will do."""
    if np.sum(scores > 0) == positives:
        return 0.0
    descending = np.sort(np.append(scores, [scores.min() - 1e-3, scores.max() + 1e-3]))[::-1]
    above, below = descending[positives : positives + 2]
    return float(np.clip(0, below + (above - below) / 100, above - (above - below) / 100))


def _local_gamma(rows: np.ndarray) -> float:
    """A kernel that reaches about a tenth of the rows, so that it can follow a gap among them."""
    distances = pdist(rows[:: len(rows) // 400 + 1], "sqeuclidean")
    distances = distances[distances > 0]
    return float(1 / np.quantile(distances, 0.1)) if len(distances) else 1.0


def _winners(scores: np.ndarray) -> np.ndarray:
    return (scores[:, 0] > 0).astype(int) if scores.shape[1] == 1 else scores.argmax(axis=1)


def _refuse_missing(y: Any) -> None:
    from pandas import isna

    if y is not None and np.ndim(labels := np.asarray(y, dtype=object)):
        if isna(labels).any() or (labels == "").any():
            raise InputError(f"y has empty or NaN labels. {MARKING}")


def _encode(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each row's place among them or -1."""
    labeled = ~np.isin(y.astype(str), ["-1", "-1.0"])  # NumPy turns a -1 among words into text.
    if not labeled.any():
        raise InputError(f"y has no labeled rows: every label is -1. {MARKING}")
    check_classification_targets(y[labeled])
    codes = np.full(len(y), -1)
    classes, codes[labeled] = np.unique(y[labeled], return_inverse=True)
    if len(classes) == 1:
        raise InputError(
            f"The labeled rows hold one class, '{classes[0]}'. Label some rows of another. "
            "A label of -1 means unlabeled, so recode classes -1 and 1 as 0 and 1."
        )
    return classes, codes


def _check_settings(model: Any, rows: int, classes: int) -> None:
    if model.kernel not in ("linear", "rbf"):
        raise InputError(f"kernel must be 'linear' or 'rbf', not {model.kernel!r}.")
    for name, needed, holds in (
        ("C", "above 0", lambda value: 0 < value < np.inf),
        ("C_unlabeled", "of 0 or more", lambda value: 0 <= value < np.inf),
        ("gamma", "above 0", lambda value: 0 < value < np.inf),
        ("positive_share", "between 0 and 1", lambda value: 0 < value < 1),
    ):
        value = getattr(model, name)
        if value is not None and not (isinstance(value, Real) and holds(value)):
            raise InputError(f"{name} must be None or a number {needed}, not {value!r}.")
    if model.positive_share and classes > 2:
        raise InputError(f"positive_share needs two classes, and y has {classes}. Leave it unset.")
    if model.kernel == "rbf" and rows > MAX_RBF_ROWS:
        raise InputError(
            f"The RBF kernel takes at most {MAX_RBF_ROWS:,} rows, and X has {rows:,}. "
            "Use the linear kernel, or fewer unlabeled rows."
        )
