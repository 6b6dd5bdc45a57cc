import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.metrics import roc_auc_score

import plaquecp
from plaquecp import InputError
from plaquecp.evaluation.guarantee import guarantee
from plaquecp.evaluation.metrics import Truth
from plaquecp.stats.intervals import chance_of_share
from tests.cli.invoke import invoke, refusal
from tests.tables import foreign


def elsewhere(cases=60, offset=0.0, seed=1):
    """Other patients, whose telling features are all off by `offset`."""
    table = foreign(cases, seed=seed)
    table[["a", "b", "c"]] += offset
    return table.assign(id=f"s{seed}" + table.id)


@pytest.fixture(scope="module")
def model():
    return plaquecp.train(foreign(60), method="nb")


def test_figures_are_those_worked_out_from_predict(model):
    table = elsewhere(offset=1)
    answers, found = model.predict(table), model.validate(table).metrics
    ill = table.label == "symptomatic"
    kept = (answers.p_symptomatic > 0.05) | (answers.p_symptomatic >= answers.p_asymptomatic)
    assert found.accuracy.value == (answers.prediction == table.label).mean()
    assert found.levels[0].by_class["symptomatic"].error.value == (~kept[ill]).mean()
    lead = answers.p_symptomatic - answers.p_asymptomatic
    assert found.auc.value == pytest.approx(roc_auc_score(ill, lead))


@pytest.mark.parametrize(("offset", "held"), [(0, True), (2, False)])
def test_it_says_whether_the_guarantee_held(model, offset, held):
    result = model.validate(elsewhere(offset=offset))
    assert result.guarantee_held is held
    assert ("did NOT hold" in result.text()) is not held
    assert json.loads(result.json())["external"]["guarantee_held"] is held


def test_misses_of_one_patient_count_for_less():
    hits = np.arange(40) < 6
    assert chance_of_share(hits, np.arange(40), 0.05) == pytest.approx(binom.sf(5, 40, 0.05))
    assert chance_of_share(hits, np.maximum(np.arange(40), 5), 0.05) > 0.2


def test_a_patient_with_a_training_scan_is_left_out_whole(model):
    table = pd.concat([foreign(60)[:2], elsewhere(20)], ignore_index=True)
    table = table.assign(patient=["x", "y", "x", *range(19)], side=["l", "l"] + ["r"] * 20)
    result = model.validate(table)
    assert result.metrics.cases == 19
    assert list(result.predictions.error[:4]) == [
        *("used in training", "used in training", "of a patient used in training", "")
    ]


def test_the_training_table_is_refused(model):
    with pytest.raises(InputError, match="trained on these patients"):
        model.validate(foreign(60))
    with pytest.raises(InputError, match="trained on these patients"):
        model.validate(foreign(60).round(4))


def test_misses_that_chance_barely_explains_leave_it_in_doubt():
    truth, p = Truth(("a", "b"), "b", np.arange(48) % 2, np.arange(48)), np.full((48, 2), 0.5)
    p[0:8:2, 0] = 0.01  # 4 of 24, which chance gives 3.0% of the time; twice that for two classes.
    found = guarantee(truth, p, pooled=False)
    assert (found.held, found.in_doubt) == (True, True)


def test_labels_are_the_model_s_whatever_their_spelling(model):
    table = elsewhere(20)
    shouted = model.validate(table.assign(label=table.label.str.upper()))
    assert shouted.metrics == model.validate(table).metrics
    renamed = table.replace({"symptomatic": "stroke"})
    with pytest.raises(InputError, match="not stroke"):
        model.validate(renamed)
    assert model.validate(renamed, merge={"symptomatic": "stroke"}).metrics == shouted.metrics


def test_a_cohort_of_one_class_is_validated_for_that_class(model, tmp_path):
    result = model.validate(elsewhere()[::2], report=tmp_path / "a.html")
    assert "No case is symptomatic" in " ".join(result.text().split())
    assert np.isnan(result.metrics.auc.value)


def test_a_row_that_the_model_cannot_take_stops_no_other(model):
    table = elsewhere(20).astype({"a": object})
    table.loc[3, "a"] = "oops"
    result = model.validate(table)
    assert (result.metrics.cases, "oops" in result.predictions.error[3]) == (19, True)


def test_a_held_out_site_gets_the_answers_of_a_model_of_the_others(tmp_path):
    first, second = foreign(60), elsewhere(offset=2)
    both = pd.concat([first.assign(year=2019), second.assign(year=2020)])
    result = plaquecp.evaluate(both, hold_out="year", method="nb", report=tmp_path / "a.html")
    alone = plaquecp.train(first, method="nb").validate(second)
    assert list(result.predictions.p_symptomatic[60:]) == list(alone.predictions.p_symptomatic)
    assert result.details.external.parts[1].metrics == alone.metrics
    assert "did NOT hold for year 2020" in (tmp_path / "a.html").read_text("utf-8")


def test_a_patient_of_two_periods_is_learned_from_in_neither():
    table = foreign(60).assign(period=np.arange(60) // 30, patient=np.arange(60) % 56)
    result = plaquecp.evaluate(table.assign(visit=table.period), hold_out="period", method="nb")
    assert [len(f.model.training.values) for f in result.details.external.folds] == [26, 26]


@pytest.mark.parametrize(
    ("site", "message"),
    [
        ("a", "from 2 to 50 values"),
        (["a", "b"] * 20, "fewer than two"),
        ([*"aabb"] * 9 + [""] * 4, "none for case036"),
    ],
)
def test_a_column_that_cannot_be_held_out_is_refused(site, message):
    with pytest.raises(InputError, match=message):
        plaquecp.evaluate(foreign().assign(site=site), hold_out="site")


def test_the_command_takes_scans(samples, tmp_path):
    table = plaquecp.extract(samples, families="sf,clinical")
    plaquecp.train(table[:44], method="nb", covariates="age").save(path := tmp_path / "a.model")
    outputs = "--predictions", tmp_path / "p.csv", "--report", tmp_path / "a.html"
    done = invoke("validate", path, samples, "--json", "-j", 1, *outputs)
    parts = json.loads(done.stdout)["external"]["parts"]
    assert [part["cases"] for part in parts] == [44, 16]
    ages = pd.read_csv(samples / "cases.csv").age
    (age,) = (t for t in json.loads(done.stdout)["table_one"][-1]["traits"] if t["name"] == "age")
    assert [cell["median"] for cell in age["cells"].values()] == [
        ages[:44].median(),
        ages[44:].median(),
    ]
    assert "read as input" in refusal(invoke("validate", path, samples, "--predictions", path))


def test_the_label_column_of_training_is_used_again(caplog):
    def renamed(table):
        return table.rename(columns={"label": "Sx_ever"})

    model = plaquecp.train(renamed(foreign(60)), label_column="Sx_ever", method="nb")
    table = elsewhere()
    both = renamed(table).assign(label="symptomatic")
    for each in (model, model.calibrate(renamed(elsewhere(seed=2)))):
        assert each.validate(both).predictions.label.tolist() == table.label.tolist()
    assert "which these cases lack" not in caplog.text
    model.validate(table)
    assert "column Sx_ever, which these cases lack" in caplog.text


@pytest.mark.parametrize("features", ["none", "clinical_gsm", "sf_mean,sf_std"])
def test_a_model_of_few_predictors_knows_its_training_cases(samples, features):
    table = plaquecp.extract(samples, families="sf,clinical", jobs=1)
    model = plaquecp.train(table[:40], features=features, covariates="age")
    new = table[30:]
    if features.startswith("sf"):
        new = new.drop(columns=new.filter(like="clinical_"))
    assert model.validate(new).metrics.cases == 20


def test_the_verdict_comes_first_and_rows_left_out_say_why():
    model = plaquecp.train(foreign(60).assign(sex=["f", "f", "m"] * 20), covariates="sex")
    text = model.validate(elsewhere().assign(sex=["x"] + ["f"] * 59)).text()
    assert text.startswith("The guarantee") and "Its sex is x" in " ".join(text.split())


def test_a_model_by_site_says_what_each_site_lacks(caplog):
    model = plaquecp.train(foreign(60).assign(site=list("AABB") * 15), by_site=True, method="nb")
    model.predict(elsewhere().assign(site="A"))
    assert "too few cases of A to ever exclude" in caplog.text
    model.validate(elsewhere().assign(site="C"))
    assert "not of A, B are ranked among all" in caplog.text


def test_scans_are_named_and_their_sites_come_from_the_case_list(samples, tmp_path):
    folder = shutil.copytree(samples, tmp_path / "study")
    cases = pd.read_csv(folder / "cases.csv").assign(Hospital=["A"] * 30 + ["B"] * 30)
    cases.to_csv(folder / "cases.csv", index=False)
    table = plaquecp.extract(folder, families="sf", jobs=1)
    model = plaquecp.train(table[5:], by_site=True)
    assert model.predict(table[:3]).source_check.tolist() == ["unchecked"] * 3
    assert "Table: study, 60" in model.validate(folder, jobs=1).text()
