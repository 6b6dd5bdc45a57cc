import json
from pathlib import Path

import numpy as np
import pytest

import plaquecp
from tests.cli.invoke import invoke, refusal
from tests.followed import followed
from tests.report.pages import MARKUP, Page
from tests.tables import foreign

STORED = sorted((Path(__file__).parent.parent / "stored").glob("*.model"))


def described(model):
    card = json.loads(model.describe().json())
    return card, {each["name"]: each for each in card["traits"] + card["features"]}


def test_it_reports_what_evaluate_finds():
    table = foreign(60, shift=1)
    card, _ = described(plaquecp.train(table))
    found = json.loads(plaquecp.evaluate(table).json())
    assert card["performance"]["metrics"]["auc"] == pytest.approx(found["metrics"]["auc"])
    (label,) = found["calibration"]
    brier = card["performance"]["calibration"][label]["brier"]
    assert brier == pytest.approx(found["calibration"][label]["brier"])


def test_nothing_of_one_patient_shows(tmp_path):
    ages = np.random.default_rng(0).permutation([*range(1, 100), 9876])
    origin = ["Atlantis"] + [MARKUP] * 49 + ["north"] * 50
    table = foreign(100).assign(age=ages, origin=np.roll(origin, 7))
    table.loc[3, "a"] = np.nan
    model = plaquecp.train(table, covariates="age,origin", method="nb")
    shown = model.describe(report=tmp_path / "card.html")
    page = Page(tmp_path / "card.html")
    for text in (page.text.lower(), shown.text().lower()):
        assert not any(private in text for private in ("9876", "9,9", "atlantis", "case0"))
    assert page.is_inert and "atlantis" not in shown.json()
    _, traits = described(model)
    # Of 1 to 99 and one more, the percentiles are 5.95, 50.5 and 95.05.
    ends = [traits["age"]["range"][end] for end in ("low", "median", "high")]
    assert ends == pytest.approx([6, 50, 95], abs=0.11)
    assert set(traits["origin"]["counts"].values()) == {None}
    assert (traits["a"]["missing"], traits["b"]["missing"]) == (None, 0)


def test_one_patients_many_plaques_make_no_end_of_a_range():
    table = foreign(100).assign(patient=["P"] * 8 + [f"Q{n}" for n in range(92)], plaque=range(100))
    table.loc[:7, "a"] += 1000
    assert described(plaquecp.train(table, method="nb"))[1]["a"]["range"]["high"] < 10


def test_a_tiny_class_withholds_counts_and_performance():
    card, traits = described(plaquecp.train(foreign(8), method="nb"))
    assert (card["performance"], card["label"]["counts"], traits["a"]["range"]) == (None, {}, None)


def test_a_model_of_risks_has_a_card_and_a_refitted_one_claims_nothing():
    model = plaquecp.train(followed()[0], horizon=36)
    text = model.describe().text()
    assert "by 36 months" in text and "Harrell's C" in text and "confidence" not in text
    assert "Not known" in model.calibrate(followed(seed=5)[0]).describe().text()


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_released_models_have_cards(path):
    done = invoke("describe", path)
    assert done.exit_code == 0 and f"{path.name} (SHA-256 " in done.stdout
    assert "read as input" in refusal(invoke("describe", path, "--report", path))
