import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import norm

from plaquecp import ConformalClassifier, InputError
from plaquecp.conformal.probabilities import Calibrator, class_shares, held_out_probabilities


def binormal(cases, shift, share=0.5, seed=0):
    """Exact p-values of a score that is N(0, 1) or N(shift, 1), the labels, and Bayes' answer."""
    labels = (np.arange(cases) < share * cases).astype(int)
    scores = np.random.default_rng(seed).normal(size=cases) + shift * labels
    p = np.column_stack([norm.sf(scores), norm.cdf(scores - shift)])
    return p, labels, expit(shift * (scores - shift / 2) + np.log(share / (1 - share)))


def test_probabilities_are_those_of_bayes_rule():
    p, labels, true = binormal(4000, 1.5, share=0.2)
    found = Calibrator.fit(p, labels, np.arange(4000)).probabilities(p).value
    assert np.abs(found[:, 1] - true).mean() < 0.01
    assert found.sum(axis=1) == pytest.approx(1)


def test_a_case_control_study_serves_the_population_once_its_prevalence_is_given():
    p, labels, _ = binormal(4000, 1.5)
    new, _, true = binormal(1000, 1.5, share=0.05, seed=1)
    found = Calibrator.fit(p, labels, np.arange(4000)).probabilities(new, np.array([0.95, 0.05]))
    assert np.abs(found.value[:, 1] - true).mean() < 0.005


def test_three_classes_get_those_of_bayes_rule_and_no_range():
    labels = np.arange(3000) % 5 % 3
    scores = np.random.default_rng(0).normal(size=(3000, 3)) + 1.2 * np.eye(3)[labels]
    p = norm.cdf(scores - 1.2)
    found = Calibrator.fit(p, labels, np.arange(3000)).probabilities(p)
    assert np.abs(found.value - softmax(1.2 * scores + np.log([2, 2, 1]), axis=1)).mean() < 0.015
    assert np.isnan(found.low).all()


@pytest.mark.parametrize("repeats", [1, 4])
def test_the_range_holds_the_true_probability_however_often_patients_repeat(repeats):
    new, _, true = binormal(50, 1.5, seed=999)
    covered = []
    for seed in range(100):
        p, labels, _ = binormal(80, 1.5, seed=seed)
        cases = (each.repeat(repeats, axis=0) for each in (p, labels, np.arange(80)))
        _, low, high = Calibrator.fit(*cases).probabilities(new)
        covered.append((low[:, 1] <= true) & (true <= high[:, 1]))
    assert 0.93 < np.mean(covered) < 0.995


def test_classes_that_do_not_overlap_are_not_called_sure():
    p, labels, _ = binormal(20, 9)
    found = Calibrator.fit(p.clip(1 / 11), labels, np.arange(20)).probabilities(p.clip(1 / 11))
    right = found.value[np.arange(20), labels]
    assert np.median(right) > 0.85 and right.max() < 1
    assert np.median(found.low[np.arange(20), labels]) < 0.8


def test_scores_that_point_the_wrong_way_leave_everyone_at_the_prevalence():
    p, labels, _ = binormal(60, -1.5, share=0.3)
    found = held_out_probabilities(p, labels, np.arange(60), np.array([0.7, 0.3]))
    assert found.value[:, 1] == pytest.approx(0.3)


def test_a_patients_own_labels_play_no_part_in_their_calibration():
    p, labels, _ = binormal(60, 1.5)
    patients, shares = np.arange(60) // 2, np.array([0.5, 0.5])
    before = held_out_probabilities(p, labels, patients, shares).value
    after = held_out_probabilities(p, np.where(patients == 0, 0, labels), patients, shares).value
    assert after[:2] == pytest.approx(before[:2])
    assert after[2:] != pytest.approx(before[2:])


def test_classes_without_a_given_share_divide_the_rest():
    own = np.array([0.5, 0.3, 0.2])
    assert class_shares({"a": 0.1}, "abc", own) == pytest.approx([0.1, 0.54, 0.36])
    with pytest.raises(InputError, match="add up to 1"):
        class_shares({"a": 0.6, "b": 0.6}, "abc", own)


def test_the_classifier_gives_probabilities_for_any_prevalence():
    labels = np.arange(3000) % 2
    X = np.random.default_rng(0).normal(size=(3000, 1)) + 2 * labels[:, None]
    model, new = ConformalClassifier("nb").fit(X, labels), np.linspace(-1, 3, 41)[:, None]
    odds = 2 * new[:, 0] - 2
    assert np.abs(model.predict_proba(new)[:, 1] - expit(odds)).mean() < 0.03
    rare = model.predict_proba(new, prevalence={1: 0.1})[:, 1]
    assert np.abs(rare - expit(odds - np.log(9))).mean() < 0.04
    assert np.abs(model.fit(X, 1 - labels).predict_proba(new)[:, 1] - expit(-odds)).mean() < 0.03
