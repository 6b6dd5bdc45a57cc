import numpy as np
import pytest
from scipy.stats import binom

from plaquecp import ConformalClassifier, InputError, SemiSupervisedSVM
from plaquecp.conformal import s3vm
from plaquecp.conformal.plain import plain_leave_one_out
from plaquecp.conformal.s3vm import S3VM

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
both_kernels = pytest.mark.parametrize("kernel", ["linear", "rbf"])


def draw(random, rows, columns=4, shares=(0.6, 0.4), gap=2):
    y = random.choice(len(shares), rows, p=shares)
    X = random.normal(size=(rows, columns))
    X[np.arange(rows), y] += gap
    return X, y


@pytest.mark.parametrize(("kernel", "columns"), [("linear", 4), ("linear", 100), ("rbf", 4)])
def test_error_on_fresh_cases_is_within_binomial_bounds(kernel, columns):
    # Each trial has its own training set, pool and new case, so the errors are independent.
    random, trials, p = np.random.default_rng(0), 400, []
    for _ in range(trials):
        X, y = draw(random, 60, columns)
        pool = draw(random, 30, columns)[0] + 0.5  # The guarantee asks nothing of the pool.
        model = ConformalClassifier(S3VM(kernel)).fit(X[1:], y[1:], unlabeled=pool)
        p.append((model.predict_p(X[:1])[0, y[0]], np.sum(y == y[0])))
    p, peers = np.transpose(p)
    for level in (0.05, 0.15, 0.25):
        # Ranks are whole, so the exact rate lies a little under the level.
        low, high = binom.interval(0.999, trials, np.mean(np.floor(level * peers) / peers))
        assert low <= np.sum(p <= level) <= high


@both_kernels
@pytest.mark.parametrize("shares", [(0.6, 0.4), (0.4, 0.3, 0.3)])
def test_leave_one_out_equals_refitting_without_the_case(kernel, shares):
    random = np.random.default_rng(1)
    (X, y), pool = draw(random, 25, shares=shares), draw(random, 20, shares=shares)[0]
    model = ConformalClassifier(S3VM(kernel))
    quick = model.fit(X, y, unlabeled=pool).leave_one_out()
    for i, kept in enumerate(~np.eye(25, dtype=bool)):
        assert (model.fit(X[kept], y[kept], unlabeled=pool).predict_p(X[[i]]) == quick[i]).all()


def test_true_labels_rank_among_the_labeled_only_and_without_ties():
    # With 650 columns nearly every case lies on the margin.
    random = np.random.default_rng(2)
    X, y = draw(random, 200, 650)
    p = ConformalClassifier(S3VM()).fit(X, y, unlabeled=draw(random, 100, 650)[0]).leave_one_out()
    for label, size in enumerate(np.bincount(y)):
        assert np.sort(p[y == label, label]) == pytest.approx(np.arange(1, size + 1) / size)


@both_kernels
def test_the_order_of_cases_and_pool_has_no_effect(kernel):
    random = np.random.default_rng(3)
    (X, y), pool = draw(random, 40), draw(random, 30)[0]
    new = np.vstack([X[:3], pool[:3], draw(random, 3)[0]])
    model = ConformalClassifier(S3VM(kernel))
    p = model.fit(X, y, unlabeled=pool).predict_p(new)
    assert (model.fit(X[::-1], y[::-1], unlabeled=pool[::-1]).predict_p(new) == p).all()


def test_a_copy_of_a_training_case_ties_with_it():
    # The two are the strangest of the five in their class.
    X, y = [[0], [1], [2], [6], [5], [8], [9], [10]], [0, 0, 0, 0, 1, 1, 1, 1]
    model = ConformalClassifier(S3VM()).fit(X, y, unlabeled=[[0.5], [9.5]])
    assert model.predict_p([[6]])[0, 0] == 2 / 5


@pytest.mark.parametrize("inductive_above", [1000, 10])
def test_clear_classes_are_told_apart(inductive_above):
    random = np.random.default_rng(4)
    (X, y), (new, truth) = draw(random, 200, gap=6), draw(random, 20, gap=6)
    model = ConformalClassifier(S3VM(), inductive_above=inductive_above)
    model.fit(X, y, unlabeled=draw(random, 40, gap=6)[0])
    assert (model.predict_set(new, 0.9) == np.eye(2)[truth]).all()


def test_the_pool_moves_the_plain_classifier():
    # Without 6.5, the labels alone put the boundary at 5; the pool's gap is around 8.
    X, y, pool = [[-1], [0], [6.5], [10], [11]], [0, 0, 0, 1, 1], [[5], [7], [9], [12]]
    model = ConformalClassifier(S3VM(C=100, C_unlabeled=100))
    assert plain_leave_one_out(model.fit(X, y))[2] == 1
    assert plain_leave_one_out(model.fit(X, y, unlabeled=pool))[2] == 0


@both_kernels
def test_the_plain_classifier_is_the_estimator(kernel):
    random = np.random.default_rng(5)
    (X, y), pool = draw(random, 30, gap=1), draw(random, 20, gap=1)[0]
    settings = {"C": 1, "C_unlabeled": 0.01, "gamma": 0.2}
    model = ConformalClassifier(S3VM(kernel, **settings), standardize=False)
    expected = [
        SemiSupervisedSVM(kernel, **settings)
        .fit(np.vstack([X[kept], pool]), np.append(y[kept], [-1] * 20))
        .predict(X[~kept])[0]
        for kept in ~np.eye(30, dtype=bool)
    ]
    assert plain_leave_one_out(model.fit(X, y, unlabeled=pool)).tolist() == expected


@both_kernels
@pytest.mark.parametrize("y", [[0, 0, 1], [1, 1, 0]])
@pytest.mark.parametrize("pool", [None, [[0.5], [3]]])
def test_a_class_may_lose_its_only_member(kernel, y, pool):
    model = ConformalClassifier(S3VM(kernel)).fit([[0], [1], [5]], y, unlabeled=pool)
    assert model.leave_one_out()[2, y[2]] == 1
    assert plain_leave_one_out(model)[2] == y[0]


def test_a_large_pool_is_thinned_whatever_its_order(monkeypatch):
    monkeypatch.setattr(s3vm, "MAX_POOL", 30)
    random = np.random.default_rng(6)
    (X, y), pool = draw(random, 20), draw(random, 9000)[0]  # More than the RBF kernel takes.
    model = ConformalClassifier(S3VM("rbf"))
    p = model.fit(X, y, unlabeled=pool).leave_one_out()
    assert (model.fit(X, y, unlabeled=pool[::-1]).leave_one_out() == p).all()


def test_a_parameter_out_of_range_is_refused_at_fit():
    with pytest.raises(InputError, match="`positive_share` must be"):
        ConformalClassifier(S3VM(positive_share=2)).fit([[0], [1]], [0, 1])
