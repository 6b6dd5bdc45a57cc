"""Patients, plaques, pictures and copies."""

import numpy as np
import pytest

from plaquecp import ConformalClassifier
from plaquecp.conformal import full
from plaquecp.conformal.knn import KNN
from plaquecp.conformal.measure import Measure
from plaquecp.hashing import row_keys
from tests.conformal.simulated import both_modes, cases, every_measure


def knn(**options):
    return ConformalClassifier(KNN(k=2), **options)


@every_measure
def test_leave_one_out_holds_out_the_whole_patient(measure):
    X, y = cases(36)
    groups = np.r_[[0] * 4, [1] * 3, 2, 2, 3:30]
    sides = np.r_[0, 1, 0, 1, 0, 1, 0, 0, 1, [0] * 27]
    model = ConformalClassifier(measure)
    p = model.fit(X, y, groups, sides).leave_one_out()
    for patient in range(4):
        out = groups == patient
        model.fit(X[~out], y[~out], groups[~out], sides[~out])
        assert np.array_equal(model.predict_p(X[out], groups[out], sides[out]), p[out])


def test_a_large_study_tests_all_second_plaques_in_one_bag(monkeypatch):
    monkeypatch.setattr(full, "_BAG_EACH", 0)
    X, y = cases(60)
    model = knn().fit(X, y, groups=np.arange(60) // 2)
    p, place = model.leave_one_out(), model.predictor_.cases.place
    for turn in (place == 0, place == 1):
        assert np.array_equal(np.flatnonzero(turn) // 2, np.arange(30))
        assert np.array_equal(p[turn], knn().fit(X[turn], y[turn]).leave_one_out())


def test_pictures_of_one_plaque_are_averaged():
    X, y = cases(120)
    X[0, 0] = np.nan
    y, groups = y[:40].repeat(3), np.arange(120) // 3
    p = knn().fit(X, y, groups, ["left"] * 120).leave_one_out()
    means = np.nanmean(X.reshape(40, 3, 4), axis=1)
    assert np.array_equal(p, knn().fit(means, y[::3]).leave_one_out().repeat(3, axis=0))


@pytest.mark.parametrize("unknown", ["", None, np.nan])
def test_rows_without_a_patient_are_not_one_patient(unknown):
    X, y = cases()
    model = knn().fit(X, y, [unknown] * 40, ["left"] * 40)
    assert np.array_equal(model.leave_one_out(), knn().fit(X, y).leave_one_out())


@both_modes
def test_copies_count_once_and_are_reported(above):
    X, y = cases()
    rows, new = np.r_[:40, :10, :5], cases(5, seed=1)[0]
    clean, copied = (knn(inductive_above=above).fit(X[r], y[r]) for r in (np.arange(40), rows))
    assert np.array_equal(copied.predict_p(new), clean.predict_p(new))
    assert np.array_equal(copied.leave_one_out(), clean.leave_one_out()[rows])
    assert "Rows that are copies of another row, and count once: 15." in copied.notes_


def test_a_copy_joins_its_two_patients():
    X, y = cases()
    X[2] = X[0]
    model = knn().fit(X, y, groups=np.r_[0, 0, 1, 1, 2:38])
    assert len(model.predictor_.ranked) == 37


def test_a_copy_under_another_label_is_reported():
    X, y = cases()
    X[1] = X[0]
    assert "Copies whose label differs from their original's: 1." in knn().fit(X, y).notes_


def test_coarse_scores_that_agree_are_not_copies():
    X = np.random.default_rng(0).integers(2, 6, (200, 3))
    assert len(knn().fit(X, np.arange(200) % 2).predictor_.ranked) == 200


def test_empty_spectra_are_not_copies():
    X, y = cases(features=70)
    X[:10] = 0
    assert len(knn().fit(X, y).predictor_.ranked) == 40


def test_a_common_plaque_stands_for_half_of_its_patients():
    X, _ = cases(800)
    X[::2] = 0
    model = knn().fit(X, np.arange(800) // 400, groups=np.arange(800) // 2)
    assert 165 < (model.predictor_.ranked % 2 == 0).sum() < 235  # 200, give or take 3.5 SD


def test_keys_ignore_the_sign_of_zero_and_of_nan():
    keys = row_keys(np.array([[0.0, np.nan], [-0.0, -np.nan], [np.nan, 0.0]]))
    assert keys[0] == keys[1] != keys[2]


def test_keys_stay_as_saved_models_need_them():
    def splitmix(z):
        z = (z + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    one, two = 0x3FF0000000000000, 0x4000000000000000
    expected = (splitmix(one ^ splitmix(0)) + splitmix(two ^ splitmix(1))) % 2**64
    assert row_keys(np.array([[1.0, 2.0]])).tolist() == [expected]


def test_the_pool_is_transformed_by_the_bag_and_never_ranked():
    seen = []

    class Watching(Measure):
        def learn(self, bag):
            seen.append(bag.unlabeled)
            return lambda X: X[:, :1] * [1, -1]

    model = ConformalClassifier(Watching()).fit(
        [[1], [1], [5]], [0, 0, 1], unlabeled=[[9], [np.nan]]
    )
    assert model.predict_p([[5]]).tolist() == [[1 / 3, 1]]
    assert sorted(seen[0][:, 0]) == [0, 3]  # The bag has mean and median 3, and deviation 2.
