import numpy as np
import pytest
from scipy import stats

from plaquecp.stats.hazard_ratios import log_hazard_ratios, trend_test
from plaquecp.stats.survival import Outcomes

# Events at 1, 3 and 6; last contacts at 2, 5 and 7.
SIX = Outcomes(np.array([1.0, 2, 3, 5, 6, 7]), np.array([1, 0, 1, 0, 1, 0], bool), np.arange(6), 4)
RISKS = np.array([0.9, 0.5, 0.2, 0.4, 0.2, 0.1])


def test_a_case_that_left_early_hands_its_weight_to_those_still_followed():
    assert SIX.weights() == pytest.approx([1 / 6, 0, *[5 / 24] * 4])
    assert SIX.risk().value == pytest.approx(1 - 5 / 6 * 3 / 4)


def test_harrells_c_by_hand():
    # The event at 1 beats all five. That at 3 loses, ties and wins. That at 6 wins.
    assert SIX.concordance(RISKS) == pytest.approx(7.5 / 9)


def test_auc_brier_score_and_net_benefit_at_the_horizon_by_hand():
    assert SIX.auc(RISKS) == pytest.approx((1 / 6 * 1 + 5 / 24 * 0.5) / (9 / 24))
    assert SIX.brier(RISKS) == pytest.approx(0.01 / 6 + 5 / 24 * (0.64 + 0.16 + 0.04 + 0.01))
    # Three of six are treated, and their Kaplan-Meier risk is a third.
    assert SIX.net_benefit(RISKS, 0.25) == pytest.approx(0.5 * (1 / 3 - 2 / 3 / 3))


def test_there_is_no_risk_beyond_the_last_contact():
    assert np.isnan(Outcomes(SIX.times, SIX.events, SIX.patients, 8).risk().value)


def simulated(size=200):
    random = np.random.default_rng(0)
    x, ends = random.normal(size=size), random.integers(1, 30, size)
    times = np.ceil(random.exponential(20 * np.exp(-0.7 * x)))
    return x, Outcomes(np.minimum(times, ends), times <= ends, np.arange(size), 12)


def test_the_observed_risk_and_its_interval_are_scipys():
    outcomes = simulated()[1]
    free = stats.ecdf(stats.CensoredData.right_censored(outcomes.times, ~outcomes.events)).sf
    span = free.confidence_interval(method="log-log")
    expected = [1 - each.evaluate(12) for each in (free, span.high, span.low)]
    assert list(vars(outcomes.risk()).values()) == pytest.approx(expected)


def test_listing_every_patient_twice_narrows_no_interval():
    x, once = simulated()
    both = np.repeat(np.arange(len(x)), 2)

    def widths(x, outcomes):
        c = outcomes.estimates(lambda cases: [outcomes[cases].concordance(x[cases])])
        found = [*c, outcomes.risk(), *log_hazard_ratios(x[:, None], outcomes)]
        return [each.high - each.low for each in found]

    assert widths(x[both], once[both]) == pytest.approx(widths(x, once), rel=0.1)
    assert trend_test(x[both], once[both]) == pytest.approx(trend_test(x, once))


def test_a_repeated_or_separating_column_has_no_hazard_ratio():
    x, outcomes = simulated()
    first, repeat = log_hazard_ratios(np.column_stack([x, 2 * x]), outcomes)
    assert first.low < 0.7 < first.high
    assert np.isnan(repeat.value)
    spared = ~outcomes.events & (x > 0)
    assert np.isnan(log_hazard_ratios(spared[:, None] * 1.0, outcomes)[0].value)


def test_strata_keep_cases_from_being_compared_across_them():
    split = Outcomes(SIX.times, SIX.events, SIX.patients, 4, np.array([0, 0, 1, 1, 1, 1]))
    assert split.concordance(RISKS) == pytest.approx(3.5 / 5)
    assert split.auc(RISKS) == pytest.approx(0.5)  # The first has nobody who reached the horizon.
