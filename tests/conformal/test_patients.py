"""Patients, plaques, pictures and copies."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from plaquecp import ConformalClassifier
from plaquecp.conformal.knn import KNN
from plaquecp.conformal.measure import Measure
from plaquecp.hashing import row_keys
from tests.conformal.simulated import Position, both_modes, cases, every_measure


def knn(**options):
    return ConformalClassifier(KNN(k=2), **options)


def test_a_case_is_ranked_by_patient_and_by_plaque():
    # In class 0, one patient has the plaques 7, 8 and 9, and three have 1, 2 and 3.
    X = np.c_[[7, 8, 9, 1, 2, 3, 0, 5]]
    model = ConformalClassifier(Position()).fit(X, [0] * 6 + [1] * 2, [0, 0, 0, 1, 2, 3, 4, 5])
    # A plaque's patient has (3 + 3 + 3 + 1 + 1 + 1) / 6 = 2 on average: the new one counts so.
    by_patient = np.array([0 + 1, 1 / 3 + 1, 1 + 1, 3 + 1]) / (4 + 1)
    by_plaque = np.array([0 + 2, 1 + 2, 3 + 2, 5 + 2]) / (6 + 2)
    p = model.predict_p([[10], [8.5], [6], [1.5]])[:, 0]
    assert p == pytest.approx(np.maximum(by_patient, by_plaque))
    assert (model.smallest_p_.tolist(), model.procedure_) == ([2 / 8, 1 / 3], "cross")
    assert model.calibration_patients_.tolist() == [4, 2]


def test_patients_count_equally_where_that_gives_the_larger_p_value():
    X = np.c_[[1, 2, 3, 7, 8, 9, 0, 5]]
    model = ConformalClassifier(Position()).fit(X, [0] * 6 + [1] * 2, [0, 0, 0, 1, 2, 3, 4, 5])
    assert model.predict_p([[5]])[0, 0] == (3 + 1) / (4 + 1)  # By plaque it is (3 + 2) / (6 + 2).


@pytest.mark.parametrize("pooled", [False, True])
def test_held_out_ranks_are_among_the_other_patients_only(pooled):
    X, y = cases(36)
    groups = np.r_[[0] * 4, [1] * 3, 2, 2, 3:30]
    sides = np.r_[0, 1, 0, 1, 0, 1, 0, 0, 1, [0] * 27]

    class Distance(Measure):  # It learns nothing, so the folds do not matter.
        steady = True  # Nor does their mean, as the rows are not centered.

        def learn(self, bag):
            return lambda X: np.abs(X[:, :1] - [0, 1])

    model = ConformalClassifier(Distance(), pooled=pooled)
    p = model.fit(X, y, groups, sides).leave_one_out()
    for patient in range(4):
        out = groups == patient
        model.fit(X[~out], y[~out], groups[~out], sides[~out])
        assert np.array_equal(model.predict_p(X[out], groups[out], sides[out]), p[out])


@both_modes
@every_measure
def test_a_held_out_patient_is_not_recognized(measure, above):
    random = np.random.default_rng(0)
    X = random.normal(size=(40, 20)).repeat(2, axis=0) + 0.01 * random.normal(size=(80, 20))
    groups = np.arange(80) // 2
    model = ConformalClassifier(measure, inductive_above=above).fit(X, groups % 2, groups)
    assert (model.leave_one_out().argmax(axis=1) == groups % 2).mean() < 0.74  # Chance + 3 SD


def test_a_paired_study_is_as_certain_as_one_of_twice_the_patients():
    def certainty(groups):
        studies = (cases(80, seed=seed) for seed in range(12))
        p = np.vstack([ConformalClassifier().fit(*s, groups).leave_one_out() for s in studies])
        return (p.min(axis=1) <= 0.05).mean()

    assert certainty(np.arange(80) // 2) > certainty(None) - 0.03 > 0.3


def test_a_few_patients_with_most_of_the_cases_are_reported():
    X, y = cases(80)
    notes = knn().fit(X, y, np.where((y == 0) & (np.arange(80) < 20), -1, np.arange(80))).notes_
    # (10² + 30) / 40 = 3.25 plaques, and 3.25 / 43.25 = 0.075.
    assert "Class '0' has so many" in notes[-1] and "at 92% confidence at most" in notes[-1]


@both_modes
@pytest.mark.parametrize("groups", [None, np.arange(90) // 2], ids=["single", "paired"])
def test_a_case_is_ranked_among_the_calibration_rows_only(groups, above):
    X, y = np.c_[np.r_[:20, 100:170] + 0.5], np.arange(90) % 2
    local = np.arange(90) < 20
    model = ConformalClassifier(Position(), inductive_above=above)
    model.fit(X, y, groups, calibration=local)
    # Of class 0, 16.5 and 18.5 are as high. Of class 1, 1.5 to 13.5 are as low.
    assert model.predict_p([[15]]).tolist() == [[3 / 11, 8 / 11]]
    p = model.leave_one_out()
    assert p[:20:2, 0] * 10 == pytest.approx(range(10, 0, -1))
    assert np.isnan(p[~local]).all()


@pytest.mark.parametrize("measure", ["ridge", "nb"])
def test_rows_outside_the_calibration_are_learned_from(measure):
    (X, y), (new, truth) = cases(200, 40), cases(60, 40, seed=1)
    X[:, 5:] -= 0.8 * y[:, None]
    new[:, 5:] -= 0.8 * truth[:, None]
    both = ConformalClassifier(measure).fit(X, y, calibration=np.arange(200) < 20)
    alone = ConformalClassifier(measure).fit(X[:20], y[:20])
    assert both.smallest_p_.tolist() == [1 / 11] * 2
    assert roc_auc_score(truth, both.decision_function(new)) > 0.05 + roc_auc_score(
        truth, alone.decision_function(new)
    )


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
    assert model.predictor_.cases.n_patients == 37


def test_a_copy_under_another_label_is_reported():
    X, y = cases()
    X[1] = X[0]
    assert "Copies whose label differs from their original's: 1." in knn().fit(X, y).notes_


def test_coarse_scores_that_agree_are_not_copies():
    X = np.random.default_rng(0).integers(2, 6, (200, 3))
    assert knn().fit(X, np.arange(200) % 2).calibration_patients_.sum() == 200


def test_empty_spectra_are_not_copies():
    X, y = cases(features=70)
    X[:10] = 0
    assert knn().fit(X, y).calibration_patients_.sum() == 40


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
