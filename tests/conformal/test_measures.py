"""Each measure's shortcut against its definition, refitted by an independent library."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import expit, logsumexp
from scipy.stats import norm, rankdata
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_info, threadpool_limits

from plaquecp import ConformalClassifier, spreading
from plaquecp.conformal import kernels
from plaquecp.conformal.ann import ANN
from plaquecp.conformal.knn import KNN
from plaquecp.conformal.measure import Measure
from plaquecp.conformal.nb import NaiveBayes
from plaquecp.conformal.plain import plain_leave_one_out
from plaquecp.conformal.ridge import Ridge
from plaquecp.conformal.svm import SVM
from plaquecp.learners import network
from tests.conformal.simulated import bag_of, cases, some_trials

two_and_three = pytest.mark.parametrize("classes", [2, 3])
ridge_shapes = pytest.mark.parametrize(("edition", "width"), [(1, 2), (2, 2), (2, 16), (3, 16)])


def assert_scores(measure, bag, definition, tolerance=1e-9):
    trials = some_trials(bag)
    expected = [definition(bag.X, y) for y in bag.relabeled(*trials)]
    assert measure.scores(bag, *trials) == pytest.approx(np.array(expected), abs=tolerance)


@pytest.mark.parametrize("features", [6, 50])
def test_preparation_matches_scikit_learn(features):
    X, y = cases(30, features)
    X[::7, 2] = np.nan
    bag, position = bag_of(X, y, pca=0.9)
    steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), PCA(0.9))
    assert np.abs(bag.X[position]) == pytest.approx(np.abs(steps.fit_transform(X)))


def test_without_standardizing_columns_are_only_centered():
    X, y = cases()
    bag, position = bag_of(X, y, standardize=False)
    assert bag.X[position] == pytest.approx(X - X.mean(axis=0))


@two_and_three
@pytest.mark.parametrize("k", [1, 4])
def test_knn_is_the_ratio_of_distances(classes, k):
    def definition(X, y):
        distances = cdist(X, X) + np.diag(np.full(len(X), np.inf))
        own, other = (
            np.sort(np.where(side, distances, np.inf))[:, :k].sum(axis=1)
            for side in (y == y[:, None], y != y[:, None])
        )
        return own / (own + other)

    assert_scores(KNN(k), bag_of(*cases(40, 7, classes))[0], definition)


def test_knn_among_identical_rows_is_a_ratio_of_one():
    X, y = cases()
    X[:12] = 0
    bag, position = bag_of(X, y, pca=0.9)
    assert (KNN(3).scores(bag, *some_trials(bag))[:, position[:12]] == 0.5).all()


def test_knn_of_new_rows_by_hand():
    bag, _ = bag_of(np.array([[-3.0], [-1], [1], [3]]), np.array([0, 0, 1, 1]), standardize=False)
    assert KNN(2).learn(bag)(np.array([[-2.0]])).tolist() == [[2 / 10, 8 / 10]]


@two_and_three
def test_nb_is_the_log_odds(classes):
    def definition(X, y):
        joint, own = GaussianNB().fit(X, y).predict_joint_log_proba(X), np.eye(classes)[y]
        return logsumexp(joint, axis=1, b=1 - own) - joint[own == 1]

    assert_scores(NaiveBayes(), bag_of(*cases(classes=classes))[0], definition)


def test_nb_does_not_tie_sure_cases():
    X, y = cases()
    p = ConformalClassifier("nb").fit(X + 30 * y[:, None], y).leave_one_out()
    assert sorted(p[y == 0, 0] * 20) == pytest.approx(range(1, 21))


@two_and_three
def test_svm_is_the_margin_with_ties_broken_by_weight(classes):
    def definition(X, y):
        total = 0
        for c in range(classes):
            signs, weight = np.where(y == c, 1, -1), np.zeros(len(y))
            machine = SVC(C=3, gamma=1 / (2 * 1.5**2), tol=1e-8).fit(X, signs)
            weight[machine.support_] = np.abs(machine.dual_coef_[0]) / 3
            total += -signs * machine.decision_function(X) + 1e-4 * weight
        return total / classes

    assert_scores(SVM(spread=1.5, C=3), bag_of(*cases(classes=classes))[0], definition, 1e-5)


def test_free_support_vectors_rank_by_their_coefficient():
    bag, _ = bag_of(*cases())
    machine = SVC(C=50, gamma=1 / 2, tol=1e-8).fit(bag.X, bag.y)
    weight = np.abs(machine.dual_coef_[0])
    scores = SVM(spread=1, C=50).scores(bag, np.array([0]), bag.y[:1])[0, machine.support_]
    assert (weight < 50).sum() > 20
    assert np.array_equal(np.argsort(scores[weight < 50]), np.argsort(weight[weight < 50]))


@two_and_three
@pytest.mark.parametrize("measure", [ANN(3), ANN(0, "ratio")], ids=str)
def test_networks_side_by_side_equal_networks_alone(measure, classes):
    bag, _ = bag_of(*cases(100, classes=classes))
    trials = some_trials(bag)
    assert measure.scores(bag, *trials) == pytest.approx(
        Measure.scores(measure, bag, *trials), abs=1e-12
    )


def test_the_two_network_scores_follow_from_the_outputs():
    bag, _ = bag_of(*cases(classes=3))
    outputs = 1 / (1 + np.exp(-network.train(bag.X, bag.y[None], 2, 3).logits(bag.X)[0]))
    output, ratio = (ANN(2, score).learn(bag)(bag.X)[:, 0] for score in ("output", "ratio"))
    assert 1 / (1 + np.exp(-output)) == pytest.approx(1 - outputs[:, 0])
    assert np.exp(ratio) == pytest.approx(outputs[:, 1:].max(axis=1) / outputs[:, 0])


def ridge_kernels(X, edition):
    """Each kernel with its penalty, for three groups of equal width."""

    def unit(z):
        return (z - z.mean(axis=0)) / np.sqrt(z.var(axis=0).sum())

    def linear(z):
        return unit(z) @ unit(z).T

    def decorrelated(z):
        covariance = np.cov(unit(z).T, bias=True)
        inverse = np.linalg.inv(covariance + 0.01 * np.eye(len(covariance)))
        squares = cdist(unit(z), unit(z), "mahalanobis", VI=inverse) ** 2
        return np.exp(-squares / np.trace(inverse @ covariance) / 4)

    def each_pair_and_all(a, b, c):
        return [a, b, c, a + b, a + c, b + c, a + b + c]

    plain = np.split(norm.ppf(rankdata(X, axis=0) / (len(X) + 1)), 3, axis=1)
    squares = np.array([cdist(unit(z), unit(z), "sqeuclidean") for z in plain])
    if edition == 1:
        wide, joint = np.exp(-squares / 4), np.exp(-squares.mean(0) / 2)
        kernels = [*wide, wide.sum(0), *each_pair_and_all(*map(linear, plain))[3:], joint]
        return [(K, p) for K in kernels for p in (0.1, 1)]
    bent = [np.c_[expit(3 * z - 2.1), expit(3 * z + 2.1)] for z in plain]
    both, wide = list(map(decorrelated, bent)), each_pair_and_all(*map(decorrelated, plain))
    return [
        *((K, 0.5) for K in (wide if edition == 2 else wide[:3] + wide[-1:])),
        *((K, 1) for K in each_pair_and_all(*map(linear, bent))),
        *((K, 0.1) for K in [*both, sum(both)]),
        (np.exp(-squares.mean(0)), 1),
        *((sum(map(linear, plain)), p) for p in (1, 10)),
    ]


def ridge_by_refitting(X, y, classes, edition, in_sample=False, patients=None):
    """Every prediction without a patient comes from a fit of its own."""
    n = len(X)
    patients = np.arange(n) if patients is None else patients
    targets = np.eye(classes)[y] if classes > 2 else 2.0 * y[:, None] - 1

    def fitted(K, penalty, rows):
        system = np.pad(
            K[np.ix_(rows, rows)] + penalty * np.eye(len(rows)), (0, 1), constant_values=1
        )
        system[-1, -1] = 0
        solution = np.linalg.solve(system, np.pad(targets[rows], ((0, 1), (0, 0))))
        return K[:, rows] @ solution[:-1] + solution[-1]

    models = [(K, p * (np.trace(K) / n - K.mean())) for K, p in ridge_kernels(X, edition)]
    others = [np.flatnonzero(patients != patient) for patient in patients]
    held_out = np.array([[fitted(*m, others[i])[i] for i in range(n)] for m in models])
    errors = (held_out - targets).reshape(len(models), -1)
    shrink = (errors**2).mean(axis=1).min() * n / len(set(patients))
    weights = minimize(
        lambda w: ((w @ errors) ** 2).sum() + shrink * w @ w,
        np.full(len(models), 1 / len(models)),
        bounds=[(0, 1)] * len(models),
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-12,
    ).x
    f = np.tensordot(weights, [fitted(*m, range(n)) for m in models] if in_sample else held_out, 1)
    if classes == 2:
        return -(f * targets)[:, 0]
    return np.where(targets == 1, -np.inf, f).max(axis=1) - f[targets == 1]


@two_and_three
@ridge_shapes
@pytest.mark.parametrize("patients", [np.arange(13), np.r_[0, 0, 0, 0, 1, 1, 2, 2, 2, 3:7]])
def test_ridge_equals_refitting_without_each_patient(classes, edition, width, patients):
    X, y = cases(13, 3 * width, classes)
    X = X.round(1)
    model = ConformalClassifier(Ridge(edition), feature_groups=np.repeat(list("abc"), width))
    p, scores = model.fit(X[:-1], y[:-1], patients[:-1]).assess(X[-1:])
    for label in range(classes):
        y[-1] = label
        expected = ridge_by_refitting(X, y, classes, edition, patients=patients)
        assert scores[0, label] == pytest.approx(expected[-1], abs=1e-4)
        peers = pd.Series(expected >= expected[-1])[:-1][y[:-1] == label]
        each = peers.groupby(patients[peers.index])
        own = (each.size() ** 2).sum() / len(peers)
        by_patient = (each.mean().sum() + 1) / (len(each) + 1)
        assert p[0, label] == pytest.approx(
            max(by_patient, (peers.sum() + own) / (len(peers) + own))
        )


@two_and_three
@ridge_shapes
def test_ridge_scores_outside_rows_by_the_stacked_fit(classes, edition, width):
    bag, _ = bag_of(*cases(15, 3 * width, classes), feature_groups=np.repeat(list("abc"), width))
    scores = Ridge(edition).learn(bag)(bag.X)[np.arange(15), bag.y]
    assert scores == pytest.approx(
        ridge_by_refitting(bag.X, bag.y, classes, edition, in_sample=True), abs=1e-4
    )


@pytest.mark.parametrize("above", [1000, 0])
def test_ridge_works_on_one_blas_thread_and_gives_the_others_back(above, monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    seen, ranked = set(), kernels.normal_scores
    monkeypatch.setattr(kernels, "normal_scores", lambda *a: seen.update(threads()) or ranked(*a))
    monkeypatch.setattr(spreading, "_thread_pools", spreading.ThreadpoolController)  # As of now.
    X, y = cases()
    with threadpool_limits(2, "blas"):
        before = threads()
        ConformalClassifier(inductive_above=above).fit(X, y).predict_p(X[:1])
        assert (seen, threads()) == ({1}, before)


def test_a_column_is_not_drowned_by_many_that_repeat_each_other():
    random, y = np.random.default_rng(0), np.arange(150) % 2
    size = random.normal(size=(150, 1)) + 0.01 * random.normal(size=(150, 60))
    # Class 1 lies in the middle of one column, and class 0 at both of its ends.
    telling = np.where(y, 0, random.choice([-1, 1], 150)) + 0.2 * random.normal(size=150)
    p = ConformalClassifier().fit(np.c_[size, telling], y).leave_one_out()
    assert (p.argmax(axis=1) == y).mean() > 0.93  # The best possible accuracy is 0.99.


def test_a_wide_group_of_noise_does_not_drown_a_narrow_one():
    X, y = cases(120, 402)
    X[:, 2:] -= 0.8 * y[:, None]
    X[:, :2] += y[:, None]
    grouped, flat = (
        (ConformalClassifier(feature_groups=g).fit(X, y).leave_one_out().argmax(axis=1) == y).mean()
        for g in (["shape"] * 2 + ["spectra"] * 400, ["all"] * 402)
    )
    assert grouped > 0.85 > 0.75 > flat  # The best possible accuracy is 0.90.


@pytest.mark.parametrize(
    ("measure", "peer", "classes"),
    [
        (KNN(5), KNeighborsClassifier(5), 2),
        ("nb", GaussianNB(), 3),
        (SVM(spread=1), SVC(gamma=0.5, tol=1e-6), 2),
        (SVM(spread=1), OneVsRestClassifier(SVC(gamma=0.5, tol=1e-6)), 3),
    ],
)
def test_plain_classifiers_match_scikit_learn(measure, peer, classes):
    X, y = cases(classes=classes)
    expected = cross_val_predict(peer, scale(X), y, cv=LeaveOneOut())
    assert np.array_equal(plain_leave_one_out(ConformalClassifier(measure).fit(X, y)), expected)


@pytest.mark.parametrize("measure", [KNN(1), SVM(spread=0.3), ANN(4), NaiveBayes()], ids=str)
def test_a_plain_label_does_not_depend_on_the_cases_own(measure):
    X, y = cases()
    for i in range(5):
        flipped = y ^ (np.arange(40) == i)
        one, other = (ConformalClassifier(measure).fit(X, labels) for labels in (y, flipped))
        assert plain_leave_one_out(one)[i] == plain_leave_one_out(other)[i]
