import json

import numpy as np
import pytest
from sklearn import metrics

import plaquecp
from plaquecp.evaluation.comparisons import compare_predictors
from plaquecp.evaluation.evaluate import evaluate
from plaquecp.stats.intervals import auc_difference
from plaquecp.stats.roc import roc_band, roc_curve
from tests.followed import followed
from tests.tables import foreign, ours


def test_a_baseline_is_what_evaluating_it_alone_gives(read):
    table = ours().assign(age=np.arange(40) % 7)
    found = compare_predictors(evaluate(read(table, covariates=("age",)))).variants
    names = ["All predictors", "Features alone", "GSM alone", "Covariates alone"]
    assert [variant.name for variant in found[:4]] == names
    assert found[1].p == pytest.approx(evaluate(read(table)).p)
    assert found[2].p == pytest.approx(evaluate(read(table, features=("clinical_gsm",))).p)
    assert found[3].p == pytest.approx(evaluate(read(table[["id", "label", "age"]])).p)


def test_the_last_usual_comparator_is_all_that_a_clinic_has():
    table = ours().assign(age=np.arange(40) % 7)
    found = json.loads(plaquecp.evaluate(table, covariates="age").json())["comparisons"][-1]
    alone = plaquecp.evaluate(table, features="clinical_gsm,shape_area_px", covariates="age")
    assert found["name"] == "Covariates, area and GSM"
    assert found["auc"] == pytest.approx(vars(alone.metrics.auc))


def test_a_risk_model_has_the_usual_comparators_but_is_not_held_against_itself():
    names = {"x0": "clinical_gsm", "x1": "clinical_area_mm2"}
    table = followed(features=2)[0].rename(columns=names)
    found = plaquecp.evaluate(table, horizon=36).details.comparators
    assert [each.name for each in found] == ["GSM alone"]


@pytest.mark.parametrize("hold_out", [None, "site"])
def test_a_user_may_compare_with_any_columns_of_the_table(hold_out):
    table = ours().assign(age=np.arange(40) % 7, grade=list("xyzxy" * 8), site=list("AABB" * 10))
    options = {"covariates": "age", "hold_out": hold_out}
    result = plaquecp.evaluate(table, compare="grade,covariates+sf+gsm", **options)
    _, grade, mixed = result.comparisons.variants
    alone = plaquecp.evaluate(table, features="none", covariates="grade", hold_out=hold_out)
    assert grade.p == pytest.approx(alone.details.p)
    assert mixed.p == pytest.approx(
        plaquecp.evaluate(table, features="sf,clinical_gsm", **options).details.p
    )
    assert "covariates + sf + gsm" in result.text()
    assert result.predictions.equals(plaquecp.evaluate(table, **options).predictions)


def test_a_fixed_model_is_compared_with_one_of_fewer_predictors_from_its_own_cases():
    table, new = ours(), ours(seed=1)
    found = plaquecp.train(table).validate(new, compare="sf").comparisons.variants[1]
    assert found.p == pytest.approx(plaquecp.train(table, features="sf").validate(new).details.p)


@pytest.mark.parametrize("wanted", ["nothing", "label", "covariates", "+"])
def test_a_comparator_that_cannot_be_had_is_refused(wanted):
    with pytest.raises(plaquecp.InputError, match="compare"):
        plaquecp.evaluate(ours(), compare=wanted)


def test_bare_gsm_is_taken_in_its_better_direction(read):
    table = ours()
    table["clinical_gsm"] -= table.label == "symptomatic"
    expected = metrics.roc_auc_score(table.label == "symptomatic", -table.clinical_gsm)
    assert compare_predictors(evaluate(read(table))).bare_gsm[0].value == pytest.approx(expected)


def test_three_classes_get_the_mean_of_their_aucs(read):
    table = foreign(60)
    table.loc[::3, "label"] = "other"
    result = evaluate(read(table))
    mean = np.mean([found.value for found in result.metrics.class_auc.values()])
    assert compare_predictors(result).variants[0].auc.value == pytest.approx(mean)


def test_a_difference_of_aucs_has_delongs_paired_interval():
    ill = np.arange(50) < 20
    both = np.random.default_rng(0).normal(size=(2, 50)).cumsum(axis=0) + ill
    wins = (both[:, ill, None] > both[:, None, ~ill]).astype(float)
    change = wins[0] - wins[1]
    variance = change.mean(axis=1).var(ddof=1) / 20 + change.mean(axis=0).var(ddof=1) / 30
    found = auc_difference(*both, ill, np.arange(50))
    assert found.value == pytest.approx(change.mean())
    assert found.high - found.value == pytest.approx(1.959964 * variance**0.5)


def test_the_roc_curve_matches_scikit_learn_with_ties():
    ill = np.arange(60) % 3 == 0
    scores = np.random.default_rng(0).integers(0, 6, 60) + ill
    expected = metrics.roc_curve(ill, scores, drop_intermediate=False)[:2]
    assert np.array(roc_curve(scores, ill)) == pytest.approx(np.array(expected))


def test_repeating_each_patients_case_does_not_narrow_the_roc_band():
    ill, patients, at = np.arange(40) % 2 == 0, np.arange(40), np.array([0.21, 0.52])
    scores = np.random.default_rng(0).normal(size=40) + ill
    once = roc_band(scores, ill, patients, at)
    thrice = roc_band(*(each.repeat(3) for each in (scores, ill, patients)), at)
    true = np.interp(at, *roc_curve(scores, ill))
    assert (once[0] < true).all() and (true <= once[1]).all()
    assert thrice == pytest.approx(once)
