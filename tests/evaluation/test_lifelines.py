"""Against lifelines, on the recidivism study of Rossi et al. (1980), which it ships.

lifelines asks for an older pandas, so it is installed without its dependencies: see the Makefile.
"""

import numpy as np
import pytest

import plaquecp

lifelines = pytest.importorskip("lifelines")
COVARIATES = ["fin", "age"]


@pytest.fixture(scope="module")
def rossi():
    from lifelines.datasets import load_rossi

    table = load_rossi()
    # As shipped, nobody leaves before week 52. A third now do.
    leaves = np.where(table.index % 3, 52, 5 + table.index % 47)
    return table.assign(
        arrest=table.arrest * (table.week <= leaves), week=table.week.clip(0, leaves)
    )


def evaluated(table):
    names = {"label_column": "arrest", "follow_up_column": "week"}
    return plaquecp.evaluate(table, horizon=40, covariates=COVARIATES, **names)


@pytest.fixture(scope="module")
def result(rossi):
    return evaluated(rossi)


def test_harrells_c(rossi, result):
    expected = lifelines.utils.concordance_index(rossi.week, -result.predictions.risk, rossi.arrest)
    assert result.metrics.c_index.value == pytest.approx(expected)


def test_kaplan_meier_by_risk_group(rossi, result):
    for group in result.details.risk_groups:
        own = rossi[result.predictions.risk_third == group.name]
        fit = lifelines.KaplanMeierFitter().fit(own.week, own.arrest, timeline=[0, 40])
        span = sorted(fit.confidence_interval_cumulative_density_.loc[40])
        expected = [1 - fit.predict(40), *span]
        assert list(vars(group.observed_risk).values()) == pytest.approx(expected)


def test_auc_and_brier_score_by_inverse_probability_of_censoring(rossi, result):
    from sklearn.metrics import roc_auc_score

    # In a week with both, arrests come before departures.
    leaving = lifelines.KaplanMeierFitter().fit(rossi.week - rossi.arrest / 2, 1 - rossi.arrest)
    ill = (rossi.arrest == 1) & (rossi.week <= 40)
    stayed = leaving.predict(rossi.week.clip(0, 40) - 0.25).to_numpy()
    weights, risks = (ill | (rossi.week >= 40)) / stayed, result.predictions.risk
    assert result.metrics.brier.value == pytest.approx((weights * (ill - risks) ** 2).mean())
    assert result.metrics.auc.value == pytest.approx(
        roc_auc_score(ill, risks, sample_weight=weights)
    )


def ratio(table, columns, step, **options):
    others = ["week", "arrest", *options.values()]
    fit = lifelines.CoxPHFitter().fit(table[[*columns, *others]], "week", "arrest", **options)
    return np.exp(step * np.array([fit.params_.iloc[0], *fit.confidence_intervals_.iloc[0]]))


def test_hazard_ratios(rossi, result):
    assert len(result.details.hazard_ratios) == 7
    for each in result.details.hazard_ratios:
        beside = list(dict.fromkeys([each.column, *COVARIATES]))
        for found, columns in ((each.unadjusted, [each.column]), (each.adjusted, beside)):
            expected = ratio(rossi, columns, each.step)
            assert list(vars(found).values()) == pytest.approx(expected, rel=1e-3)


def test_hazard_ratios_of_clustered_cases(rossi):
    table = rossi.assign(week=rossi.week + rossi.index / 1000, patient=rossi.index // 2)
    found = evaluated(table.assign(side=["left", "right"] * 216)).details.hazard_ratios[1]
    expected = ratio(table, [found.column], found.step, cluster_col="patient")
    assert list(vars(found.unadjusted).values()) == pytest.approx(expected, rel=1e-3)
