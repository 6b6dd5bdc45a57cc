"""Time to event, through the public calls and the commands."""

import json

import numpy as np
import pandas as pd
import pytest

import plaquecp
from tests.cli.invoke import invoke, refusal, table_of
from tests.followed import followed
from tests.report.pages import MARKUP, Page

TABLE = followed()[0]


@pytest.fixture(scope="module")
def model():
    return plaquecp.train(followed(600, seed=1)[0], horizon=36)


def test_held_out_risks_are_near_the_truth_at_800_patients():
    table, truth = followed(800, features=100)
    assert np.abs(plaquecp.evaluate(table, horizon=36).predictions.risk - truth).mean() < 0.04


def test_covariates_do_not_drown_among_650_features_with_40_events():
    table = followed(1300, features=651, hazard=0.0024)[0].rename(columns={"x0": "age"})
    old, new = table[:300], table[300:]
    assert 30 < (old.label == "stroke").sum() < 50
    risks = plaquecp.train(old, horizon=36, covariates="age").predict(new).risk
    assert np.corrcoef(np.log(risks), new.age)[0, 1] > 0.9


def test_a_patients_other_plaque_is_held_out_too():
    left = followed(120, effect=0, features=300)[0].assign(patient=range(120), side="left")
    right = left.assign(id=left.id + "r", side="right")
    features = left.filter(regex="^x").columns
    right[features] += np.random.default_rng(1).normal(scale=0.3, size=(120, 300))
    metrics = plaquecp.evaluate(pd.concat([left, right]), horizon=36).metrics
    assert (metrics.cases, metrics.patients) == (240, 120)
    assert metrics.c_index.low < 0.5


def test_the_order_of_rows_changes_no_risk():
    first, second = (plaquecp.evaluate(t, horizon=36).predictions for t in (TABLE, TABLE[::-1]))
    assert first.risk.tolist() == pytest.approx(second.risk[::-1].tolist())


def test_other_deaths_are_censored():
    deaths = TABLE.assign(label=TABLE.label.mask((TABLE.label == "none") & (TABLE.x2 > 1), "death"))
    found = plaquecp.evaluate(deaths, horizon=36, positive="stroke")
    assert found.metrics == plaquecp.evaluate(TABLE, horizon=36).metrics
    assert "Death from another cause" in found.text()


def test_only_a_plaques_first_visit_counts():
    first = TABLE.assign(patient=TABLE.id, visit=0)
    later = first.assign(id=first.id + "b", visit=6, x0=first.x0 + 1)
    found = plaquecp.evaluate(pd.concat([later, first]), horizon=36).predictions
    assert found.risk.notna().tolist() == [False] * 200 + [True] * 200


def changed(value):
    return TABLE.assign(
        follow_up_months=TABLE.follow_up_months.astype(object).mask(TABLE.index == 3, value)
    )


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE, ["--horizon", 999], "beyond the longest follow-up"),
        (TABLE, ["--horizon", TABLE.follow_up_months.nlargest(2).min()], "and 5 are needed"),
        (TABLE, ["--horizon", 0.1], "had an event by 0.1 months"),
        (TABLE, ["--horizon", 0], "above 0"),
        (TABLE, ["--horizon", "nan"], "above 0"),
        (changed(-2), ["--horizon", 36], "s0-3 is -2"),
        (changed(""), ["--horizon", 36], "missing for 1 labeled case (s0-3)"),
        (changed("2021-03-04"), ["--horizon", 36], "must be a length of time"),
        (TABLE.iloc[:, :-1], ["--horizon", 36], "--follow-up-column"),
        (TABLE.replace({"stroke": "a", "none": "b"}), ["--horizon", 36], "--positive"),
        (TABLE, ["--horizon", 36, "--min-follow-up", 12], "--min-follow-up"),
        (TABLE, ["--horizon", 36, "--method", "knn"], "--method"),
        (TABLE, ["--horizon", 36, "--protocol", "paper"], "--horizon"),
        (TABLE, ["--horizon", 36, "--covariates", "follow_up_months"], "tells the outcome"),
    ],
)
def test_refusals(save, table, options, message):
    assert message in " ".join(refusal(invoke("evaluate", save(table), *options)).split())


def test_a_saved_model_gives_the_same_risks_and_promises_no_sets(model, save, tmp_path):
    model.save(tmp_path / "m")
    printed = table_of(invoke("predict", tmp_path / "m", save(TABLE.iloc[:, :-2])))
    assert printed.columns.tolist() == ["id", "risk", "source_check", "notes", "error"]
    assert printed.risk.astype(float).tolist() == pytest.approx(model.predict(TABLE).risk.tolist())


def test_validate_agrees_with_predict_whatever_the_unit(model):
    risks, times = model.predict(TABLE).risk.to_numpy(), TABLE.follow_up_months.to_numpy()
    events = (TABLE.label == "stroke").to_numpy()
    pairs = (times[:, None] < times) | ((times[:, None] == times) & ~events)
    in_years = TABLE.assign(follow_up_years=times / 12).drop(columns="follow_up_months")
    found = model.validate(in_years)
    assert found.predictions.risk.tolist() == pytest.approx(risks)
    assert found.metrics.c_index.value == pytest.approx(
        (risks[:, None] > risks)[pairs & events[:, None]].mean()
    )
    assert found.metrics.events_by_horizon == (events & (times <= 36)).sum()


def test_validate_says_that_risks_are_too_low_at_a_sicker_site(model):
    assert "The risks were too low" in model.validate(followed(hazard=0.02)[0]).text()


def test_each_site_is_predicted_from_the_others():
    table = TABLE.assign(site=["a", "b"] * 100)
    found = plaquecp.evaluate(table, horizon=36, hold_out="site").predictions
    expected = plaquecp.train(table[1::2], horizon=36).predict(table[::2]).risk
    assert found.risk[::2].tolist() == pytest.approx(expected.tolist())


def test_the_page_and_the_json_tell_the_same(save, tmp_path):
    table = save(TABLE.replace({"stroke": MARKUP}).assign(sex=["f", "m"] * 100))
    options = "--horizon", 36, "--positive", MARKUP, "--covariates", "sex", "--json"
    found = json.loads(invoke("evaluate", table, *options, "--report", tmp_path / "p.html").stdout)
    page = Page(tmp_path / "p.html")
    assert found["horizon"] == {"time": 36, "unit": "month", "event": MARKUP}
    assert f"Harrell's C{found['metrics']['c_index']['value']:.2f}" in page.text
    assert "Death from another cause" in page.text
    assert "sex=m against f" in page.text
    assert "Number at risk" in page.charts[0]
    assert page.is_inert


def test_a_case_page_gives_the_risk_and_no_confidence(model, tmp_path):
    risk = model.predict(TABLE[:1], report=tmp_path).risk[0]
    for name in ("s0-0.html", "index.html"):
        text = Page(tmp_path / name).text
        assert f"{risk:.0%}" in text
        assert "36 months" in text
        assert "confidence" not in text.lower()


def test_sites_of_unlike_hazard_do_not_push_c_below_chance():
    rates = {"a": 0.004, "b": 0.03}
    sites = [
        followed(seed=n, effect=0, hazard=rates[s])[0].assign(site=s) for n, s in enumerate(rates)
    ]
    c_index = plaquecp.evaluate(pd.concat(sites), horizon=36, hold_out="site").metrics.c_index
    assert c_index.value == pytest.approx(0.5, abs=0.07)


def test_risks_are_withheld_at_another_site_until_calibrated(model, save, tmp_path):
    def away(size, seed):
        table, truth = followed(size, seed=seed, hazard=0.016)
        return table.assign(**(3 * table.filter(regex="^x") + 4)), truth

    new, truth = away(100, 3)
    assert model.predict(new).risk.isna().all()
    model.save(tmp_path / "m")
    assert (
        invoke(
            "calibrate", tmp_path / "m", save(away(300, 2)[0]), "-o", tmp_path / "local"
        ).exit_code
        == 0
    )
    risks = plaquecp.load_model(tmp_path / "local").predict(new).risk.to_numpy()
    assert np.abs(risks - truth).mean() < 0.06


def test_only_a_far_out_case_loses_its_risk(model):
    cases = TABLE[:30].assign(x0=TABLE.x0.mask(TABLE.index == 3, 900))
    assert model.predict(cases).risk.isna().tolist() == [row == 3 for row in range(30)]


def test_one_useless_covariate_is_not_shown_to_be_worse_than_chance(samples):
    cases = pd.read_csv(samples / "cases.csv")[["id", "age", "stroke", "follow_up_months"]]
    options = {"label_column": "stroke", "covariates": "age", "features": "none"}
    c_index = plaquecp.evaluate(cases, horizon=36, **options).metrics.c_index
    assert c_index.value < 0.4 < 0.5 <= c_index.high


def test_a_table_of_risks_is_known_for_one(model, tmp_path):
    for _ in range(2):  # The second run writes over the first.
        model.predict(TABLE, output=tmp_path / "new.csv")
        model.validate(TABLE, predictions=tmp_path / "tested.csv")
    for name in ("new.csv", "tested.csv"):
        with pytest.raises(plaquecp.InputError, match="holds a model's answers"):
            plaquecp.evaluate(tmp_path / name, labels=TABLE, horizon=36)


def test_a_calibrated_model_still_knows_its_first_cases(model, tmp_path):
    model.calibrate(TABLE, output=tmp_path / "local.model")
    first, new = followed(600, seed=1)[0][:50], followed(100, seed=2)[0]
    mixed = pd.concat([first, new.assign(id="new" + new.id)])
    assert plaquecp.load_model(tmp_path / "local.model").validate(mixed).metrics.cases == 100
