import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, precision_score

import plaquecp
from plaquecp import ConformalClassifier, InputError
from tests.cli.invoke import invoke
from tests.tables import foreign, ours

ILL = "probability_symptomatic"


def odds(probabilities):
    return np.array(probabilities / (1 - probabilities))


def test_a_models_probabilities_hold_on_fresh_cases():
    new = foreign(400, shift=1, seed=1)
    answers = plaquecp.train(foreign(100, shift=1)).predict(new)
    true = 1 / (1 + np.exp(1.5 - new[["a", "b", "c"]].sum(axis=1)))
    assert (answers[ILL] - true).abs().mean() < 0.1
    assert (answers[ILL] + answers.probability_asymptomatic).to_numpy() == pytest.approx(1)
    assert answers[ILL].between(answers[f"{ILL}_low"], answers[f"{ILL}_high"]).all()


def test_noise_stays_near_the_prevalence():
    gaps, excess = [], []
    for seed in range(20):
        result = plaquecp.evaluate(foreign(60, shift=0, seed=seed))
        gaps.append((result.predictions[ILL] - 0.5).abs().mean())
        excess.append(result.forecast.calibration["symptomatic"].brier.value - 0.25)
    assert np.median(gaps) < 0.005 and np.mean(gaps) < 0.02
    assert abs(np.mean(excess)) < 0.005


def test_a_prevalence_moves_the_odds_by_bayes_rule_wherever_it_is_given(tmp_path):
    table, new = foreign(), foreign(6, seed=1)
    model = plaquecp.train(table)
    expected = odds(model.predict(new)[ILL]) / 9
    plaquecp.train(table, prevalence={"asymptomatic": 0.9}, output=tmp_path / "a.model")
    for answers in (
        model.predict(new, prevalence=0.1),
        model.validate(new, prevalence="10%").predictions,
        plaquecp.load_model(tmp_path / "a.model").predict(new),
    ):
        assert odds(answers[ILL]) == pytest.approx(expected)
    assert odds(model.predict(new)[ILL]) == pytest.approx(9 * expected)


def test_a_study_is_weighted_to_a_given_prevalence():
    result = plaquecp.evaluate(foreign(60, shift=0.8), prevalence=0.1)
    answers, found = result.predictions, json.loads(result.json())
    ill, called = answers.label == "symptomatic", answers.prediction == "symptomatic"
    weights = np.where(ill, 1, 9)
    brier = found["calibration"]["symptomatic"]["brier"]["value"]
    values = found["predictive_values"]["symptomatic"]
    assert brier == pytest.approx(brier_score_loss(ill, answers[ILL], sample_weight=weights))
    for name, sides in (("positive", (ill, called)), ("negative", (~ill, ~called))):
        assert values[name]["value"] == pytest.approx(
            precision_score(*sides, sample_weight=weights)
        )
    assert "10% of cases are symptomatic" in result.text()


def test_predict_says_which_prevalence_holds(save, tmp_path):
    plaquecp.train(foreign()[:39], output=(path := tmp_path / "a.model"))
    new = save(foreign(4, seed=1))
    assert "48.7% of cases are symptomatic, as in training" in invoke("predict", path, new).stderr
    assert (
        "5% of cases are symptomatic" in invoke("predict", path, new, "--prevalence", 0.05).stderr
    )


@pytest.mark.parametrize("given", [0, 1, 10, "often", "stroke=0.1", float("nan")])
def test_an_impossible_prevalence_is_refused(given):
    with pytest.raises(InputError, match="prevalence"):
        plaquecp.train(foreign(), prevalence=given)


def test_three_classes_each_get_a_probability_and_need_their_shares_named():
    table = foreign(60)
    table["label"] = np.where(table.index % 3, table.label.str[0], "x")
    found = plaquecp.evaluate(table, prevalence="x=0.1")
    assert found.predictions.filter(like="probability_").sum(axis=1).to_numpy() == pytest.approx(1)
    assert found.forecast.prevalence == pytest.approx({"a": 0.45, "s": 0.45, "x": 0.1})
    with pytest.raises(InputError, match="which class"):
        plaquecp.evaluate(table, prevalence=0.1)


def test_a_saved_model_holds_no_patient_out_again(tmp_path, monkeypatch):
    model, new = plaquecp.train(foreign(), output=tmp_path / "a.model"), foreign(4, seed=1)
    monkeypatch.delattr(ConformalClassifier, "leave_one_out")
    assert plaquecp.load_model(tmp_path / "a.model").predict(new).equals(model.predict(new))


def test_a_model_of_an_earlier_release_gives_probabilities():
    model = plaquecp.load_model(Path(__file__).parents[1] / "stored" / "simulated-ridge-v2.model")
    new = ours(seed=5)
    answers = model.predict(new, same_source=True)
    assert brier_score_loss(new.label == "symptomatic", answers[ILL]) < 0.15
