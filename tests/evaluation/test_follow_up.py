"""Without a horizon, no result that unequal follow-up could explain."""

import pandas as pd
import pytest

import plaquecp
from tests.cli.invoke import invoke, refusal
from tests.followed import followed

UNEQUAL = followed(300, effect=0, link=0.9)[0]


@pytest.mark.parametrize(
    "line",
    [
        ["evaluate"],
        ["evaluate", "--json", "--method", "knn"],
        ["evaluate", "--min-follow-up", 36],
        ["train", "-o", "never.model"],
    ],
)
def test_one_hazard_and_unequal_follow_up_give_no_result(save, line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "--horizon T" in refusal(invoke(line[0], save(UNEQUAL), *line[1:]))
    assert not (tmp_path / "never.model").exists()


@pytest.mark.parametrize("name", ["time", "futime", "days_to_stroke", "FollowUp (months)", "fu_y"])
def test_the_follow_up_is_found_under_other_names_and_when_ignored(name):
    with pytest.raises(plaquecp.InputError, match="horizon="):
        plaquecp.evaluate(UNEQUAL.rename(columns={"follow_up_months": name}), ignore=name)


def test_the_follow_up_is_found_in_the_label_sheet_and_by_validate():
    table, sheet = UNEQUAL.iloc[:, :-2], UNEQUAL[["id", "label", "follow_up_months"]]
    with pytest.raises(plaquecp.InputError, match="unequal follow-up"):
        plaquecp.evaluate(table, labels=sheet)
    model = plaquecp.train(UNEQUAL, follow_up_column="none")
    with pytest.raises(plaquecp.InputError, match="unequal follow-up"):
        model.validate(followed(300, seed=1, effect=0, link=0.9)[0])


def test_with_a_horizon_the_same_study_is_at_chance():
    c_index = plaquecp.evaluate(UNEQUAL, horizon=36).metrics.c_index
    assert c_index.low < 0.5 < c_index.high


@pytest.mark.parametrize("least", [None, 36])
def test_a_true_effect_under_follow_up_by_chance_is_reported(least):
    assert plaquecp.evaluate(followed()[0], min_follow_up=least).metrics.auc.low > 0.6


def test_a_minimum_follow_up_does_not_pass_for_a_horizon(caplog):
    table = followed()[0]
    late = ((table.label == "stroke") & (table.follow_up_months > 36)).sum()
    plaquecp.evaluate(table, min_follow_up=36)
    assert f"{late} of the events came after 36" in caplog.text
    assert "horizon= 36" in caplog.text


def test_extract_keeps_a_case_lists_follow_up_with_its_unit(samples, save):
    cases = pd.read_csv(samples / "cases.csv")
    cases = cases.assign(label=cases.stroke).rename(
        columns={"follow_up_months": "months_to_stroke"}
    )
    for column in ("image", "mask"):
        cases[column] = [samples / name for name in cases[column]]
    table = save(plaquecp.extract(save(cases), families="sf", jobs=1))
    found = plaquecp.evaluate(table, horizon=36)
    assert found.predictions.follow_up.tolist() == cases.months_to_stroke.tolist()
    assert "Risk by 36 months" in found.text()


@pytest.mark.parametrize("horizon", [None, 36])
def test_a_feature_that_repeats_the_follow_up_is_refused(horizon):
    table = followed()[0]
    with pytest.raises(plaquecp.InputError, match="x5 all but repeats follow_up_months"):
        plaquecp.train(table.assign(x5=(table.follow_up_months * 30.4).round()), horizon=horizon)


def test_a_column_that_flags_the_censored_is_not_taken_for_the_event():
    table = followed()[0]
    table = table.assign(censored=(table.pop("label") == "none") * 1)
    with pytest.raises(plaquecp.InputError, match="which of 0, 1 is the event"):
        plaquecp.train(table, horizon=36, label_column="censored")


def test_events_that_give_the_whole_follow_up_raise_no_alarm():
    table = followed(400, effect=2)[0].assign(follow_up_months=[36] * 150 + [6] * 250)
    table.loc[150:, "label"] = "none"  # Too early to tell.
    assert plaquecp.evaluate(table, min_follow_up=24).metrics.cases == 150
