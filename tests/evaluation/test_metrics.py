import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from plaquecp.evaluation.metrics import Truth
from plaquecp.stats import intervals


def bounds(estimate):
    return pytest.approx((estimate.low, estimate.high))


@pytest.mark.parametrize("hits", [0, 1, 13, 30])
def test_a_share_has_wilson_s_interval(hits):
    found = intervals.share(np.arange(30) < hits, np.arange(30))
    assert tuple(stats.binomtest(hits, 30).proportion_ci(method="wilson")) == bounds(found)


def test_repeating_each_patient_does_not_narrow_an_interval():
    scores = np.random.default_rng(0).normal(size=30)
    ill, patients, thrice = np.arange(30) < 12, np.arange(30), np.arange(90) % 30
    for interval in (
        lambda rows: intervals.share(ill[rows], rows),
        lambda rows: intervals.auc(scores[rows], ill[rows], rows),
        lambda rows: intervals.mean(scores[rows], rows),
    ):
        once = interval(patients)
        assert (once.low, once.high) == bounds(interval(thrice))


def test_auc_has_delong_s_interval():
    ill = np.arange(50) < 20
    scores = (np.random.default_rng(0).normal(size=50) + ill).round(1)
    pairs = (np.sign(scores[ill, None] - scores[~ill]) + 1) / 2
    area = roc_auc_score(ill, scores)
    error = np.sqrt(pairs.mean(1).var(ddof=1) / 20 + pairs.mean(0).var(ddof=1) / 30)
    reach = stats.norm.ppf(0.975) * error / (area * (1 - area))
    found = intervals.auc(scores, ill, np.arange(50))
    assert found.value == pytest.approx(area)
    assert (expit(logit(area) - reach), expit(logit(area) + reach)) == bounds(found)


def test_auc_intervals_cover_the_truth_with_two_plaques_a_patient():
    random, patients = np.random.default_rng(0), np.arange(120) // 2
    ill, true = patients < 25, stats.norm.cdf(1 / np.sqrt(2))
    covered = 0
    for _ in range(600):
        scores = ill + 0.8 * random.normal(size=60)[patients] + 0.6 * random.normal(size=120)
        found = intervals.auc(scores, ill, patients)
        covered += found.low <= true <= found.high
    assert 0.93 <= covered / 600 <= 0.975


def test_a_perfect_auc_is_not_called_certain():
    assert intervals.auc(np.arange(10.0), np.arange(10) > 4, np.arange(10)).low < 0.7


def test_a_mean_has_student_s_interval():
    values = np.array([1.0, 2, 4, 8])
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert tuple(expected) == bounds(intervals.mean(values, np.arange(4)))


def test_metrics_of_five_cases_worked_by_hand():
    p = np.array([[0.8, 0.01], [0.3, 0.2], [0.04, 0.6], [0.1, 0.9], [0.5, 0.1]])
    found = Truth(("ill", "well"), "ill", np.array([0, 0, 0, 1, 1]), np.arange(5)).metrics(p)
    shares = found.accuracy, found.sensitivity, found.specificity, found.auc
    assert [each.value for each in shares] == pytest.approx([3 / 5, 2 / 3, 1 / 2, 4 / 6])
    assert [(level.certainty.value, level.error.value) for level in found.levels] == [
        (2 / 5, 1 / 5),
        (4 / 5, 2 / 5),
        (1, 2 / 5),
    ]
    assert found.levels[0].by_class["ill"].error.value == pytest.approx(1 / 3)


def test_specificity_among_three_classes_is_of_the_positive_against_the_rest():
    calls = np.array([0, 2, 1, 0])
    truth = Truth(("a", "b", "c"), "a", np.array([0, 1, 2, 2]), np.arange(4))
    assert truth.discrimination(calls, np.eye(3)[calls]).specificity.value == pytest.approx(2 / 3)
