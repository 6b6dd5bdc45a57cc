"""What holds for every measure."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from plaquecp import ConformalClassifier, InputError
from plaquecp.columns import feature_groups
from plaquecp.conformal import full
from plaquecp.conformal.ann import ANN
from plaquecp.conformal.knn import KNN
from plaquecp.conformal.measure import Measure
from plaquecp.conformal.plain import plain_leave_one_out
from plaquecp.conformal.svm import SVM
from plaquecp.prediction import Prediction
from tests.conformal.simulated import Position, both_modes, cases, every_measure


@pytest.mark.parametrize(
    ("pooled", "expected"), [(False, [[2 / 4, 2 / 3]]), (True, [[3 / 6, 3 / 6]])]
)
def test_p_values_by_hand(pooled, expected):
    # The bag's mean is 0. Class 0 scores -5, -1, 3; class 1 scores 1, -4; the new case 0.
    X, y = [[-5], [-1], [3], [-1], [4]], [0, 0, 0, 1, 1]
    assert (
        ConformalClassifier(Position(), pooled=pooled).fit(X, y).predict_p([[0]]).tolist()
        == expected
    )


@every_measure
@pytest.mark.parametrize(("classes", "options"), [(2, {}), (3, {"pca": 0.9, "pooled": True})])
def test_leave_one_out_equals_refitting(measure, classes, options):
    X, y = cases(24, classes=classes)
    X[3, 1] = np.nan
    X[4:8] = 0
    model = ConformalClassifier(measure, **options)
    p = model.fit(X, y).leave_one_out()
    for i in range(10):
        model.fit(np.delete(X, i, axis=0), np.delete(y, i))
        assert model.predict_p(X[[i]])[0].tolist() == p[i].tolist()


def test_trials_in_blocks_give_the_same(monkeypatch):
    model = ConformalClassifier("knn").fit(*cases(classes=3))
    whole = model.leave_one_out()
    monkeypatch.setattr(full, "_SCORES_AT_ONCE", 280)
    assert np.array_equal(model.leave_one_out(), whole)


@pytest.mark.parametrize(
    "measure", ["ridge", "knn", "nb", "svm", "ann", ANN(score="ratio")], ids=str
)
def test_random_labels_give_the_papers_error_counts(measure):
    X = np.random.default_rng(1).normal(size=(274, 15))
    y = np.arange(274) % 2
    p = ConformalClassifier(measure, pooled=True).fit(X, y).leave_one_out()[np.arange(274), y]
    assert [(p <= level).sum() for level in (0.05, 0.15, 0.25)] == [13, 41, 68]


@both_modes
@every_measure
def test_row_order_changes_no_p_value(measure, above):
    X, y = cases(36)
    X[:5], X[6] = 0, X[8]
    groups, sides = np.r_[:24, 24:28, 24:28, 24:28], np.arange(36) // 32
    new, order = np.vstack([cases(3, seed=1)[0], X[:1]]), np.random.default_rng(0).permutation(36)
    one = ConformalClassifier(measure, inductive_above=above).fit(X, y, groups, sides)
    other = ConformalClassifier(measure, inductive_above=above)
    other.fit(X[order], y[order], 99 - groups[order], sides[order])
    assert np.array_equal(one.predict_p(new), other.predict_p(new))
    assert np.array_equal(one.leave_one_out()[order], other.leave_one_out())


@both_modes
@every_measure
def test_an_answer_does_not_depend_on_its_batch(measure, above):
    model = ConformalClassifier(measure, inductive_above=above).fit(*cases())
    new = cases(4, seed=1)[0] * [[1], [1e6], [np.nan], [1]]
    assert np.array_equal(model.predict_p(new), [model.predict_p(row[None])[0] for row in new])


@both_modes
@every_measure
def test_clear_classes_are_told_apart(measure, above):
    X, y = cases(90, classes=3)
    X = X - 0.8 * y[:, None] + 6 * np.eye(4)[y]
    model = ConformalClassifier(measure, inductive_above=above).fit(X, np.array(list("abc"))[y])
    assert model.predict(6 * np.eye(4)[:3]).tolist() == list("abc")
    assert (plain_leave_one_out(model) == model.classes_[y]).mean() > 0.9


@both_modes
@every_measure
@pytest.mark.parametrize(
    "X",
    [
        [[1.0], [2.0]],
        np.ones((6, 2)),
        np.full((6, 2), np.nan),
        [[1e99], [-1e99], [1e-300], [1e308]],
    ],
    ids=["two rows", "constant", "empty", "extreme"],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning:sklearn")
def test_degenerate_tables_exclude_nothing(measure, above, X):
    if not isinstance(measure, str | Measure):
        measure = LogisticRegression()  # GaussianNB itself gives NaN without variance.
    model = ConformalClassifier(measure, inductive_above=above).fit(X, np.arange(len(X)) == 0)
    assert model.predict_set(X).all()
    assert Prediction(model.classes_, model.leave_one_out()).sets().all()
    assert len(plain_leave_one_out(model)) == len(X)


def test_free_seeds_are_fixed():
    model = ConformalClassifier(RandomForestClassifier(3)).fit(*cases())
    new = cases(3, seed=1)[0]
    assert np.array_equal(model.predict_p(new), model.predict_p(new))


def test_a_classifier_sees_the_users_labels():
    X, y = cases()
    model = ConformalClassifier(LogisticRegression(class_weight={"a": 1e-9, "b": 1}))
    assert set(plain_leave_one_out(model.fit(X, np.array(["a", "b"])[y]))) == {"b"}


def test_infinity_counts_as_missing():
    X, y = cases()
    X[0, 0] = np.inf
    model = ConformalClassifier().fit(X, y)
    assert "Missing or infinite values, which take their column's median: 1." in model.notes_
    blank = ConformalClassifier().fit(np.where(np.inf == X, np.nan, X), y)
    assert np.array_equal(model.leave_one_out(), blank.leave_one_out())


@pytest.mark.parametrize("measure", ["ridge", "knn", "nb", "svm"])
def test_constant_and_empty_columns_change_nothing(measure):
    X, y = cases()
    padded = ConformalClassifier(measure).fit(np.c_[X, np.full((40, 2), [0.1, np.nan])], y)
    assert np.array_equal(
        padded.leave_one_out(), ConformalClassifier(measure).fit(X, y).leave_one_out()
    )
    assert "Columns that are constant or empty, and tell nothing: 2." in padded.notes_


def test_a_class_needs_19_cases():
    X, y = cases(37)
    model = ConformalClassifier().fit(X + 9 * y[:, None], y)
    assert [note.split(" of")[0] for note in model.notes_] == ["Class '1' has 18"]
    assert model.predict_set([[0] * 4, [10] * 4]).tolist() == [[True, True], [False, True]]


def test_the_model_keeps_its_own_rows():
    X, y = cases()
    model = ConformalClassifier("knn").fit(X, y)
    before = model.leave_one_out()
    X[:] = 0
    assert np.array_equal(model.leave_one_out(), before)


def test_no_rows_give_no_answers():
    assert ConformalClassifier().fit(*cases()).predict_set(np.empty((0, 4))).shape == (0, 2)


def test_groups_come_from_column_names():
    names = ["sgldm_asm_mean", "morph_l_pdf_00", "shape_aspect", "age"]
    assert feature_groups(names) == ["texture", "spectra", "shape", "other"]
    X, y = cases()
    named = ConformalClassifier().fit(pd.DataFrame(X, columns=names), y).leave_one_out()
    assert np.array_equal(
        named, ConformalClassifier(feature_groups=list("dcba")).fit(X, y).leave_one_out()
    )
    assert not np.array_equal(named, ConformalClassifier().fit(X, y).leave_one_out())


@pytest.mark.parametrize("classes", [2, 3])
def test_a_grid_search_can_score_by_auc_or_top_labels(classes):
    X, y = cases(60, classes=classes)
    X += y[:, None]
    X[:, 0] = np.random.default_rng(1).normal(size=60)  # All that `Position` looks at.
    first = Position() if classes == 2 else DummyClassifier()
    scoring = "roc_auc" if classes == 2 else "top_k_accuracy"
    search = GridSearchCV(ConformalClassifier(), {"measure": [first, "nb"]}, scoring=scoring, cv=3)
    assert search.fit(X, y).best_params_ == {"measure": "nb"}
    assert search.best_score_ > 0.75


def test_a_parameter_of_a_named_measure_says_what_to_do():
    with pytest.raises(InputError, match=r"from plaquecp.conformal.knn import KNN"):
        ConformalClassifier("knn").set_params(measure__k=3)
    assert ConformalClassifier("nb").set_params(measure=KNN(), measure__k=3).measure.k == 3


def test_a_scaler_in_front_is_warned_of():
    X, y = cases(features=120)
    table = pd.DataFrame(X).add_prefix("sf_")
    with pytest.warns(UserWarning, match="leave out any scaler"):
        make_pipeline(StandardScaler(), ConformalClassifier()).fit(table, y)
    with warnings.catch_warnings(action="error"):
        ConformalClassifier().fit(table, y)


def test_a_used_inductive_model_can_be_pickled():
    X, y = cases()
    model = ConformalClassifier(inductive_above=0).fit(X, y)
    p = model.predict_p(X)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict_p(X), p)


@pytest.mark.parametrize(
    ("options", "changes", "cause"),
    [
        ({}, {"y": ["a"] * 40}, "only one class, 'a'"),
        ({}, {"y": ["a", "b", "b", None] * 10}, "every row a label"),
        ({}, {"y": [0, 1, 1, np.nan] * 10}, "NaN"),
        ({}, {"y": np.linspace(0, 1, 40)}, "continuous"),
        ({}, {"X": np.full((40, 4), "high")}, "high"),
        ({}, {"groups": [1] * 40}, "one patient"),
        ({}, {"groups": [1, 2]}, "each of the 40 rows"),
        ({}, {"unlabeled": np.ones((3, 2))}, "2 features"),
        ({}, {"calibration": [0, 1] * 20}, "True or False for each of the 40"),
        ({}, {"calibration": [False] * 40}, "True for some"),
        ({"measure": "forest"}, {}, "ridge, knn"),
        ({"measure": KNN(k=0)}, {}, "`k`"),
        ({"measure": SVM(spread=-1)}, {}, "`spread`"),
        ({"measure": ANN(score="best")}, {}, "`score`"),
        ({"pca": 98}, {}, "share of the variance"),
        ({"inductive_above": None}, {}, "number of patients"),
        ({"feature_groups": ["a"]}, {}, "each of the 4 columns"),
        ({"feature_groups": range(9)}, {"X": np.eye(40, 9)}, "8 or fewer"),
    ],
)
def test_bad_input_names_its_cause(options, changes, cause):
    X, y = cases()
    model = ConformalClassifier(**options)
    with pytest.raises(InputError, match=cause):
        model.fit(**{"X": X, "y": y} | changes)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_a_score_that_is_no_number_is_refused():
    class Broken(Measure):
        def learn(self, bag):
            return lambda X: np.full((len(X), 2), np.nan)

    with pytest.raises(InputError, match="not a number"):
        ConformalClassifier(Broken()).fit(*cases()).leave_one_out()


@pytest.mark.parametrize(
    "model",
    [ConformalClassifier("knn"), ConformalClassifier(inductive_above=30)],
    ids=["full", "inductive"],
)
def test_scikit_learns_estimator_checks(model):
    expected = {"check_classifiers_train": "The largest p-value need not be the most probable."}
    results = check_estimator(model, on_skip=None, expected_failed_checks=expected)
    assert sum(result["status"] == "passed" for result in results) > 40
