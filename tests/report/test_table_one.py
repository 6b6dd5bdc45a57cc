import json
import shlex

import numpy as np
import pandas as pd
import pytest

import plaquecp
from tests.cli.invoke import invoke, refusal
from tests.report.pages import Page
from tests.tables import foreign, serial


@pytest.fixture
def table():
    """Ten cases of each class. Of the first, 6 smoke, 2 do not and 2 did not say."""
    return foreign(20, shift=3).assign(
        label=["a"] * 10 + ["b"] * 10,
        age=[*range(50, 60), *range(53, 63)],
        smoker=["yes"] * 6 + ["no"] * 2 + [""] * 2 + ["yes"] * 5 + ["no"] * 5,
        site=["north", "south"] * 10,
    )


def test_shares_are_of_those_with_a_value(table):
    found = plaquecp.evaluate(table, covariates="age,smoker", method="nb").table_one
    rows = found.set_index("Characteristic")[["all", "a", "b", "Standardized difference"]]
    # 0.25 / sqrt((0.1875 + 0.25) / 2) = 0.53, and 3 / sqrt(82.5 / 9) = 0.99.
    assert rows.loc["smoker: yes, n (%)"].tolist() == ["11 (61%)", "6 (75%)", "5 (50%)", "0.53"]
    assert rows.loc["smoker: not known, n (%)"].tolist() == ["2 (10%)", "2 (20%)", "0 (0%)", ""]
    assert rows.loc["age, median (quartiles)"].tolist()[2:] == ["57.5 (55.2 to 59.8)", "0.99"]
    assert found["site north"].tolist()[:3] == ["10", "10", "5 (50%)"]


def test_the_command_exports_it_and_the_page_counts_the_unmatched(table, save, tmp_path):
    sheet = pd.concat([table[1:], table[:3].assign(id=list("xyz"))])[["id", "label", "smoker"]]
    inputs = save(table[["id", *"abc"]]), "--labels", save(sheet, "labels.csv"), "--method", "nb"
    one, page = tmp_path / "one.xlsx", tmp_path / "page.html"
    for _ in range(2):  # An earlier export may be replaced.
        outputs = "--table-one", one, "--report", page, "--json"
        done = invoke("evaluate", *inputs, "--covariates", "smoker", *outputs)
    smoker = json.loads(done.stdout)["table_one"][1]["traits"][1]
    assert smoker["cells"]["a"]["counts"] == {"no": 2, "yes": 5}
    assert "5 (71%)" in pd.read_excel(one)["a"].tolist()
    text = Page(page).text
    assert "5 (71%)" in text
    assert "3 ids with no row in the table" in text and "1 case, not in the label sheet" in text
    assert "two outputs" in refusal(
        invoke("evaluate", *inputs, "--table-one", one, "--predictions", one)
    )


def test_a_validation_sets_the_two_cohorts_side_by_side(table):
    model = plaquecp.train(table, covariates="age", method="nb")
    other = foreign(20, shift=3, seed=1).assign(label=table.label, age=table.age + 10)
    rows = model.validate(other).table_one.set_index("Characteristic")
    ages = rows.loc["age, median (quartiles)"]
    assert (ages["cohort training"][:2], ages["cohort validation"][:2]) == ("56", "66")
    assert float(ages["Standardized difference, by cohort"]) == pytest.approx(
        10 / table.age.std(), abs=0.005
    )


def test_the_methods_name_each_option_and_the_command_repeats_the_run(save, tmp_path, monkeypatch):
    table = foreign(60, shift=2).assign(
        label=["none", "stroke", "TIA", "none", "may be"] * 12,
        follow_up=np.resize([40, 40, 40, 40, 40, 10, 40, 40, 40, 40], 60),
    )
    result = plaquecp.evaluate(
        save(table, "my study.csv"),
        merge={"event": ["stroke", "TIA"]},
        unlabeled=["may be"],
        min_follow_up=24.0,
        features=["a", "b"],
        positive="event",
        method="knn",
        set={"k": 3},
        prevalence={"event": 0.1},
        report=tmp_path / "page.html",
    )
    text = Page(tmp_path / "page.html").text
    for words in (
        "Cases labeled stroke or TIA counted as event",
        "Those labeled may be were unlabeled",
        "only if its follow-up (follow_up) was at least 24",
        "6 event-free but followed under 24",
        "2 features (a, b)",
        "k = 3",
        "a prevalence of 10% event",
        "Biometrics 1988",
    ):
        assert words in text
    command = json.loads(result.json())["cohort"]["command"]
    assert command in text and str(tmp_path) not in text
    monkeypatch.chdir(tmp_path)
    again = json.loads(invoke(*shlex.split(command)[1:], "--json").stdout)
    first = json.loads(result.json())
    assert [again[part] for part in ("metrics", "calibration")] == [
        first[part] for part in ("metrics", "calibration")
    ]


def test_the_methods_tell_of_the_semi_supervised_analyses(tmp_path):
    plaquecp.evaluate(serial(), method="s3vm", report=tmp_path / "page.html")
    text = Page(tmp_path / "page.html").text
    for words in ("the same machine without them", "against the later outcome", "squares slope"):
        assert words in text


def test_further_columns_describe_and_do_not_predict(samples):
    table = plaquecp.extract(samples, families="sf")
    options = {"label_column": "stroke", "horizon": 36}
    result = plaquecp.evaluate(table, characteristics="age", **options)
    assert result.metrics == plaquecp.evaluate(table, **options).metrics
    cases = pd.read_csv(samples / "cases.csv")
    cell = result.table_one.set_index("Characteristic").loc["age, median (quartiles)", "stroke"]
    assert float(cell.split()[0]) == cases.age[cases.stroke == "yes"].median()
    with pytest.raises(plaquecp.InputError, match="characteristics="):
        plaquecp.evaluate(table, characteristics="weight")


def test_a_class_may_be_named_like_a_heading(table):
    found = plaquecp.evaluate(table.replace({"label": {"a": "all"}}), method="nb").table_one
    assert found[["all", "class all"]].iloc[0].tolist() == ["20", "10"]
