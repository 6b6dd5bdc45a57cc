import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss

from plaquecp.stats.calibration import calibration, decision_curve


@pytest.fixture
def cases():
    """Probabilities that are too high and too extreme, and outcomes."""
    random = np.random.default_rng(0)
    odds = random.normal(size=300)
    return expit(1.5 * odds), random.random(300) < expit(odds - 0.5)


def test_slope_intercept_and_brier_score_match_statsmodels_and_scikit_learn(cases):
    chances, ill = cases
    patients, ones = np.arange(300) // 2, np.ones(300)
    found = calibration(chances, ill, patients, ones)
    fit = {"cov_type": "cluster", "cov_kwds": {"groups": patients}}
    slope = sm.GLM(ill, np.c_[ones, logit(chances)], sm.families.Binomial()).fit(**fit)
    level = sm.GLM(ill, ones, sm.families.Binomial(), offset=logit(chances)).fit(**fit)
    for ours, theirs in ((found.slope, slope), (found.intercept, level)):
        assert ours.value == pytest.approx(theirs.params[-1], abs=1e-5)
        assert [ours.low, ours.high] == pytest.approx(theirs.conf_int()[-1], abs=0.005)
    assert found.brier.value == pytest.approx(brier_score_loss(ill, chances))
    assert [each.cases for each in found.bins] == [30] * 10
    assert found.bins[0].observed.value == pytest.approx(ill[np.argsort(chances)[:30]].mean())


def test_a_weight_counts_as_that_many_copies(cases):
    chances, ill = cases
    copies = np.where(ill, 1, 3)
    weighted = calibration(chances, ill, np.arange(300), copies / copies.mean())
    copied = calibration(*(x.repeat(copies) for x in (chances, ill, np.arange(300), np.ones(300))))
    for name in ("brier", "slope", "intercept"):
        expected = vars(getattr(copied, name))
        assert vars(getattr(weighted, name)) == pytest.approx(expected, abs=1e-5)


def test_probabilities_that_hardly_differ_have_no_slope(cases):
    ill = cases[1]
    found = calibration(0.4 - ill * np.linspace(-0.001, 0.01, 300), ill, np.arange(300), ill + ~ill)
    assert np.isnan(found.slope.value) and len(found.bins) == 1


def test_net_benefit_worked_by_hand():
    # From 20% up, four of five are treated: two rightly, and two at a cost of 1/4 each.
    chances, ill = np.array([0.1, 0.2, 0.3, 0.6, 0.9]), np.array([0, 0, 1, 0, 1], bool)
    found = decision_curve(chances, ill, np.ones(5))
    at = found.thresholds.index(0.2)
    assert (found.net_benefit[at], found.treat_all[at]) == pytest.approx((1.5 / 5, 1.25 / 5))


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_net_benefit_matches_dcurves(cases, prevalence):
    dcurves, (chances, ill) = pytest.importorskip("dcurves"), cases
    share = prevalence or ill.mean()
    weights = np.where(ill, share / ill.mean(), (1 - share) / (1 - ill.mean()))
    found = decision_curve(chances, ill, weights)
    table = pd.DataFrame({"ill": ill.astype(int), "model": chances})
    theirs = dcurves.dca(table, "ill", ["model"], list(found.thresholds), prevalence=prevalence)
    for name, ours in (("model", found.net_benefit), ("all", found.treat_all)):
        assert ours == pytest.approx(theirs[theirs.model == name].net_benefit.to_numpy())
