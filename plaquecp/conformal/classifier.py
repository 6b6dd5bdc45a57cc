"""The conformal classifier, as a scikit-learn estimator."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from plaquecp.columns import feature_groups
from plaquecp.conformal.folds import Cross, Inductive
from plaquecp.conformal.full import Full
from plaquecp.conformal.measure import Measure
from plaquecp.conformal.notes import training_notes
from plaquecp.conformal.preparation import Preparation
from plaquecp.conformal.probabilities import Calibrator, class_shares
from plaquecp.conformal.procedure import Procedure
from plaquecp.conformal.registry import resolve
from plaquecp.conformal.ridge import Ridge
from plaquecp.conformal.updated import Updated
from plaquecp.errors import InputError
from plaquecp.grouping import Cases, Plaques, identify
from plaquecp.hashing import row_keys
from plaquecp.prediction import Prediction

LARGEST = 1e100
"""A value beyond this counts as missing, like infinity: its square would overflow a sum."""
_WIDE = 100
"""So many columns are seldom all of one kind."""
_MOST_GROUPS = 8
"""The default measure has a kernel for every pair of groups."""
_MOST_PLAQUES = 50
"""Of one patient. Leaving a patient out in closed form costs the cube of this."""


class Assessment(NamedTuple):
    """Two tables of rows x classes."""

    p: np.ndarray
    """The p-values."""
    scores: np.ndarray
    """How strange the measure finds each row under each label."""


class ConformalClassifier(ClassifierMixin, BaseEstimator):
    """Gives each label a p-value, and so sets of labels that miss the truth at a chosen rate.

    Give it the features as they are. A step in front of it that learns from the labels, such as
    `SelectKBest`, breaks the guarantee: put that step inside, as part of `measure`. A scaler in
    front is not needed, and drops the column names that `ridge` takes its groups from.

    Parameters
    ----------
    measure : str, Measure or scikit-learn classifier, default="ridge"
        What says how strange a case is for a label: `ridge`, `knn`, `nb`, `svm`, `ann` or `s3vm`,
        an object such as `KNN(k=5)`, or any classifier or pipeline.
    pooled : bool, default=False
        Rank a case among all classes. The error rate then holds overall, not for each class.
    standardize : bool, default=True
        Scale the columns to unit variance. They are centered either way.
    pca : float, optional
        The share of the variance that principal components must keep. By default there is no PCA.
    feature_groups : sequence of str, optional
        A group name per column, for `ridge`. By default it follows from a DataFrame's columns.
    inductive_above : int, default=1000
        With more patients than this, use inductive (split) conformal prediction.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of the p-values' columns.
    procedure_ : {"full", "cross", "inductive"}
        The kind of conformal prediction that suits the measure and the training data.
    calibration_patients_ : ndarray
        For each class, the number of patients that a new case is ranked among.
    smallest_p_ : ndarray
        The least p-value that each class can get.
    notes_ : list of str
        What a user should know about the training data.

    References
    ----------
    Vovk, Gammerman and Shafer (2005), *Algorithmic Learning in a Random World*.

    Examples
    --------
    >>> model = ConformalClassifier("nb").fit([[1], [2], [3], [7], [8], [9]], list("aaabbb"))
    >>> model.predict([[1.5], [8.5]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self,
        measure: str | Measure | BaseEstimator = "ridge",
        *,
        pooled: bool = False,
        standardize: bool = True,
        pca: float | None = None,
        feature_groups: Sequence[str] | None = None,
        inductive_above: int = 1000,
    ) -> None:
        self.measure = measure
        self.pooled = pooled
        self.standardize = standardize
        self.pca = pca
        self.feature_groups = feature_groups
        self.inductive_above = inductive_above

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Iterable | None = None,
        plaques: Iterable | None = None,
        unlabeled: Any = None,
        calibration: Any = None,
    ) -> Self:
        """Take in the training rows. The work is done when the first answer is asked for.

        Parameters
        ----------
        X, y : array-like
            The features and the label of each row.
        groups, plaques : array-like, optional
            Each row's patient and side. Rows that share both are pictures of one plaque.
        unlabeled : array-like, optional
            A fixed pool of rows for a semi-supervised measure.
        calibration : array-like of bool, optional
            The rows that new cases are ranked among, such as those of their own hospital. The
            others are only learned from. By default all.
        """
        self._check_parameters()
        X, labels = self._training_rows(X, y)
        measure = resolve(self.measure, self.classes_)
        cases = Cases(_blanked(X), labels, groups, plaques, measure.steady)
        if cases.n_patients < 2:
            raise InputError("All rows are of one patient. Training needs at least two patients.")
        if isinstance(measure, Ridge):
            self._warn_of_lost_groups()
        preparation = Preparation(
            len(self.classes_),
            self.standardize,
            self.pca,
            self._groups(),
            self._pool(unlabeled),
            measure.steady,
        )
        self.predictor_ = self._procedure(cases, measure)(
            cases, preparation, measure, bool(self.pooled), _calibrating(cases, calibration)
        )
        self._calibrators: list[Calibrator] = []
        self.procedure_ = self.predictor_.name
        self.calibration_patients_ = self.predictor_.peers.patients
        self.smallest_p_ = self.predictor_.peers.smallest_p
        self.notes_ = training_notes(self.predictor_, self.classes_)
        return self

    def assess(
        self, X: Any, groups: Iterable | None = None, plaques: Iterable | None = None
    ) -> Assessment:
        """The p-values of new rows, as from `predict_p`, and the scores behind them."""
        check_is_fitted(self)
        X = self._new_rows(X)
        if not len(X):
            return Assessment(*np.empty((2, 0, len(self.classes_))))
        if groups is None or plaques is None:
            return Assessment(*self.predictor_.assess(X, 1))
        new = Plaques(X, row_keys(X), identify(len(X), groups, plaques)[1])
        answers = np.empty((2, len(new.pictures), len(self.classes_)))
        for depth in np.unique(new.pictures):
            alike = np.flatnonzero(new.pictures == depth)
            answers[:, alike] = self.predictor_.assess(new.features(alike, depth), depth)
        return Assessment(*answers[:, new.of_row])

    def predict_p(
        self, X: Any, groups: Iterable | None = None, plaques: Iterable | None = None
    ) -> np.ndarray:
        """The p-values of new rows, with columns as `classes_`.

        Given `groups` and `plaques`, the pictures of one plaque are averaged and share an answer.
        A mean is less noisy than one picture, so training plaques are averaged over no more
        pictures than the new one has.
        """
        return self.assess(X, groups, plaques).p

    def predict(
        self, X: Any, groups: Iterable | None = None, plaques: Iterable | None = None
    ) -> np.ndarray:
        """The label with the largest p-value."""
        p = self.predict_p(X, groups, plaques)
        return Prediction(self.classes_, p).forced

    def decision_function(
        self, X: Any, groups: Iterable | None = None, plaques: Iterable | None = None
    ) -> np.ndarray:
        """For ROC curves: the p-value of `classes_[1]` less the other's; of more classes, all."""
        p = self.predict_p(X, groups, plaques)
        return p[:, 1] - p[:, 0] if len(self.classes_) == 2 else p

    def predict_proba(
        self,
        X: Any,
        groups: Iterable | None = None,
        plaques: Iterable | None = None,
        prevalence: Mapping[Any, float] | None = None,
    ) -> np.ndarray:
        """The probability of each label, calibrated on `held_out` at the first call.

        They hold where the classes are as common as in training, or else as `prevalence` says:
        `{"ill": 0.1}`. `predict` takes no account of that, so its label may be the less probable.
        """
        p = self.predict_p(X, groups, plaques)
        if not self._calibrators:
            cases = self.predictor_.cases
            held_out = self.leave_one_out()[np.unique(cases.of_row, return_index=True)[1]]
            self._calibrators.append(Calibrator.fit(held_out, cases.y, cases.patient))
        (calibrator,) = self._calibrators
        shares = class_shares(prevalence or {}, self.classes_.tolist(), calibrator.prevalence)
        return calibrator.probabilities(p, shares).value

    def predict_set(
        self,
        X: Any,
        confidence: float = 0.95,
        groups: Iterable | None = None,
        plaques: Iterable | None = None,
    ) -> np.ndarray:
        """Which labels cannot be excluded at `confidence` (rows x classes, Boolean)."""
        p = self.predict_p(X, groups, plaques)
        return Prediction(self.classes_, p).sets(confidence)

    def held_out(self) -> Assessment:
        """As `assess`, for every row given to `fit`, each with its whole patient held out.

        Rows outside `calibration` get NaN.
        """
        check_is_fitted(self)
        cases, calibration = self.predictor_.cases, self.predictor_.calibration
        answers = self.predictor_.held_out()
        answers[:, ~calibration] = np.nan
        # Identical patients all get the answer of the first, so that their order does not matter.
        kinds = np.c_[cases.patient_keys[cases.patient].view(np.int64), cases.place, calibration]
        order = np.argsort(cases.patient, kind="stable")
        _, first, kind = np.unique(kinds[order], axis=0, return_index=True, return_inverse=True)
        answers[:, order] = answers[:, order[first[kind]]]
        return Assessment(*answers[:, cases.of_row])

    def leave_one_out(self) -> np.ndarray:
        """The p-values of `held_out`."""
        return self.held_out().p

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn. `measure__k` and its like need a measure object, not a name."""
        measure = params.get("measure", self.measure)
        nested = [name for name in params if name.startswith("measure__")]
        if nested and isinstance(measure, str):
            kind = type(resolve(measure, np.empty(0)))
            raise InputError(
                f"`{nested[0]}` cannot be set on the name '{measure}'. Give the measure as an "
                f"object: `from {kind.__module__} import {kind.__name__}`, then "
                f"`ConformalClassifier({kind.__name__}())`."
            )
        return super().set_params(**params)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "predictor_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _procedure(self, cases: Cases, measure: Measure) -> type[Procedure]:
        if cases.n_patients > self.inductive_above:
            return Inductive
        if cases.n_patients == len(cases.y):
            return Updated if isinstance(measure, Ridge) else Full
        fits = len(cases.y) <= Ridge.capacity and cases.place.max() < _MOST_PLAQUES
        return Updated if isinstance(measure, Ridge) and fits else Cross

    def _check_parameters(self) -> None:
        if self.pca is not None and not (isinstance(self.pca, Real) and 0 < self.pca <= 1):
            raise InputError(f"`pca` is a share of the variance, such as 0.98, not {self.pca!r}.")
        if not (isinstance(self.inductive_above, Real) and self.inductive_above >= 0):
            raise InputError(
                f"`inductive_above` is a number of patients, not {self.inductive_above!r}."
            )

    def _training_rows(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Check the rows, set `classes_`, and number the labels."""
        self.__dict__.pop("predictor_", None)  # A failed fit must not leave half a model.
        try:
            X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite=False)
            if y.dtype.kind == "O" and not all(isinstance(label, str) for label in y):
                raise ValueError(
                    "Unknown label type: give every row a label, all text or all integers."
                )
            if y.dtype.kind not in "biuOU":
                check_classification_targets(y)
        except ValueError as error:
            raise InputError(str(error)) from error
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(
                f"The training rows hold only one class, '{y[0]}'. Add cases of another class."
            )
        return X, labels

    def _new_rows(self, X: Any) -> np.ndarray:
        # Checking a plain array the general way would cost as much as predicting it.
        plain = type(X) is np.ndarray and X.dtype == np.float64
        if (
            plain
            and X.shape[1:] == (self.n_features_in_,)
            and not hasattr(self, "feature_names_in_")
        ):
            return _blanked(X)
        try:
            options = {"dtype": np.float64, "ensure_all_finite": False, "ensure_min_samples": 0}
            return _blanked(validate_data(self, X, reset=False, **options))
        except ValueError as error:
            raise InputError(str(error)) from error

    def _warn_of_lost_groups(self) -> None:
        named = self.feature_groups is not None or hasattr(self, "feature_names_in_")
        if self.n_features_in_ >= _WIDE and self.pca is None and not named:
            warnings.warn(
                f"The {self.n_features_in_} columns have no names, so `ridge` takes them for one "
                "group, and may be certain less often. Pass a DataFrame or `feature_groups`. In a "
                'pipeline, leave out any scaler and call `set_output(transform="pandas")`.',
                stacklevel=3,
            )

    def _groups(self) -> np.ndarray:
        names = self.feature_groups
        if names is None:
            if not hasattr(self, "feature_names_in_"):
                return np.zeros(self.n_features_in_, np.intp)
            names = feature_groups(self.feature_names_in_)
        if np.shape(names) != (self.n_features_in_,):
            raise InputError(
                f"`feature_groups` needs one name for each of the {self.n_features_in_} columns."
            )
        distinct, groups = np.unique(names, return_inverse=True)
        if len(distinct) > _MOST_GROUPS:
            raise InputError(
                f"`feature_groups` has {len(distinct)} groups; merge to {_MOST_GROUPS} or fewer."
            )
        return groups

    def _pool(self, unlabeled: Any) -> np.ndarray:
        if unlabeled is None or not len(unlabeled):
            return np.empty((0, self.n_features_in_))
        pool = self._new_rows(unlabeled)
        return pool[np.argsort(row_keys(pool))]


def _calibrating(cases: Cases, calibration: Any) -> np.ndarray:
    """Which plaques have a row in the mask `calibration`."""
    if calibration is None:
        return np.ones(len(cases.y), bool)
    rows = np.asarray(calibration)
    if rows.dtype != bool or rows.shape != cases.of_row.shape or not rows.any():
        raise InputError(
            f"`calibration` needs True or False for each of the {len(cases.of_row)} rows, and "
            "True for some."
        )
    return np.isin(np.arange(len(cases.y)), cases.of_row[rows])


def _blanked(X: np.ndarray) -> np.ndarray:
    """A copy of `X` in which infinite values are missing."""
    return np.ascontiguousarray(np.where(np.abs(X) < LARGEST, X, np.nan))
