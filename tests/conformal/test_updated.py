"""The default in a study so large that a fifth of the patients serve as the reference."""

import pickle

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import norm

from plaquecp import ConformalClassifier
from plaquecp.conformal import kernels, updated
from plaquecp.conformal.ranks import normal_scores
from tests.conformal.simulated import cases


@pytest.fixture
def small_reference(monkeypatch):
    monkeypatch.setattr(updated, "_PLENTY", 20)
    monkeypatch.setattr(updated, "_LEAST_REFERENCE", 4)


@pytest.mark.parametrize(("classes", "plaques", "pooled"), [(2, 1, False), (3, 3, True)])
def test_held_out_answers_equal_refitting(small_reference, classes, plaques, pooled):
    X, y = cases(60 * plaques, 30, classes)
    X[::9, 3] = np.nan
    groups = np.arange(len(y)) // plaques
    model = ConformalClassifier(pooled=pooled, feature_groups=list("abb" * 10))
    p, scores = model.fit(X, y, groups).held_out()
    ranked = model.predictor_.ranked
    assert 0.6 < ranked.mean() < 0.95 and not np.isnan(p).any()
    for patient in np.unique(groups[ranked])[:4]:
        out = groups == patient
        refitted = model.fit(X[~out], y[~out], groups[~out]).assess(X[out])
        assert np.array_equal(refitted.p, p[out])
        assert refitted.scores == pytest.approx(scores[out], abs=1e-8)


def test_ranked_patients_are_exchangeable():
    X, y = cases(400, 100)
    model = ConformalClassifier(feature_groups=["a"] * 100).fit(X, y)
    ranked, p = model.predictor_.ranked, model.leave_one_out()
    for label, size in enumerate(model.calibration_patients_):
        assert 140 < size < 180  # 160, give or take 3.5 SD
        assert sorted(p[ranked & (y == label), label] * size) == pytest.approx(range(1, size + 1))


def test_a_scarce_class_gives_no_patient_to_the_reference():
    X, y = cases(600)[0], (np.arange(600) < 20).astype(int)
    many, few = ConformalClassifier().fit(X, y).calibration_patients_
    assert (few, 430 < many < 500) == (20, True)


def test_an_answer_depends_on_neither_batch_nor_order_nor_pickling(small_reference):
    (X, y), new = cases(80), cases(5, seed=1)[0] * [[1], [1e6], [np.nan], [1], [1]]
    model = ConformalClassifier().fit(X, y)
    p = model.predict_p(new)
    assert np.array_equal(p, [model.predict_p(row[None])[0] for row in new])
    assert np.array_equal(p, pickle.loads(pickle.dumps(model)).predict_p(new))
    assert np.array_equal(p, model.fit(X[::-1], y[::-1]).predict_p(new))


def test_a_small_reference_gives_mahalanobis_distances_in_all_directions():
    X, new = cases(6, 20)[0], cases(4, 20, seed=1)[0]
    inverse = np.linalg.inv(X.T @ X + 0.01 * (X**2).sum() * np.eye(20))
    ratios = pdist(kernels._shrinkage(X)[0](new)) / pdist(new, "mahalanobis", VI=inverse)
    assert ratios == pytest.approx(ratios[0])


def test_smooth_scores_run_straight_between_values_and_keep_ties():
    reference, X = np.array([[0.0, 0, 1, 5]]), np.c_[[-1, 0, 1, 2, 9]]
    third, fourth = norm.ppf([3 / 5, 4 / 5])
    expected = [norm.ppf(0.1), norm.ppf(0.3), third, 0.75 * third + 0.25 * fourth, norm.ppf(0.9)]
    assert normal_scores(X * 1.0, reference, True, True)[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    "rounded", [np.vectorize(lambda x: float(f"{x:.12g}")), lambda X: X.round(12)]
)
@pytest.mark.parametrize(("patients", "above"), [(30, 1000), (400, 1000), (90, 0)])
def test_rounding_noise_moves_no_p_value(patients, above, rounded):
    X, y = cases(4 * patients, 6)
    X[:, 3] = X[:, 3].round(1) * X[:, 0] / X[:, 0]  # Ties, but for the last bit.
    X[:, 4] = X[:, 4].clip(0) + (X[:, 1] + 1 - 1 - X[:, 1])  # Zeros, likewise.
    rows = np.random.default_rng(0).random(len(y)) < 0.6  # Up to two pictures of two plaques.
    groups = np.arange(len(y))[rows] // 4

    def p_values(X):
        model = ConformalClassifier(inductive_above=above).fit(X[rows], y[rows], groups, y[rows])
        return np.vstack([model.leave_one_out(), model.predict_p(X[~rows][:10])])

    assert np.array_equal(p_values(X), p_values(rounded(X)))
