import json
import os

import numpy as np
import pandas as pd
import pytest

from tests.cli.invoke import invoke, refusal
from tests.tables import foreign, ours, serial


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(table, *options):
        table.to_csv(tmp_path / "table.csv", index=False)
        return invoke("evaluate", tmp_path / "table.csv", *options)

    return evaluate


def test_json_and_predictions_tell_the_same_story(evaluate, tmp_path):
    found = json.loads(evaluate(foreign(), "--json", "--predictions", tmp_path / "p.csv").stdout)
    rows = pd.read_csv(tmp_path / "p.csv")
    assert found["metrics"]["accuracy"]["value"] == (rows.label == rows.prediction).mean()
    certain = ~rows.prediction_set.str.contains("|", regex=False)
    assert found["metrics"]["levels"][0]["certainty"]["value"] == certain.mean()


def test_options_reach_the_evaluation(evaluate):
    table = foreign().drop(columns="label").assign(Dx=["none", "TIA", "none", "stroke"] * 10)
    options = "--label-column dx --merge ill=stroke,tia --positive ill --features a,b --features c"
    options += " --covariates f --method knn --set k=3 --pooled --json"
    found = json.loads(evaluate(table, *options.split()).stdout)
    cohort, method = found["cohort"], found["method"]
    assert (cohort["classes"], cohort["positive"]) == ({"ill": 20, "none": 20}, "ill")
    assert (cohort["features"], cohort["covariates"][0]["name"]) == (["a", "b", "c"], "f")
    assert (method["name"], method["parameters"]["k"], method["pooled"]) == ("knn", 3, True)


def test_a_planted_confounder_is_reported_and_silence_kept_without_one(evaluate):
    planted = ours().assign(image_format=["PNG", "JPEG"] * 20)
    assert "Warning: file format alone predicts the label" in evaluate(planted).stdout
    innocent = evaluate(ours().assign(image_format=["PNG", "PNG", "JPEG", "JPEG"] * 10))
    assert "Warning" not in innocent.output


def test_s3vm_is_set_beside_the_supervised_svm(evaluate):
    text = evaluate(serial(), "--method", "s3vm").stdout
    for part in ("sets of supervised SVM", "Later outcomes of 30", "per unit of visit"):
        assert part in text


def test_the_paper_s_protocol_as_json(evaluate):
    found = json.loads(evaluate(ours(), "--protocol", "paper", "--features", "sf", "--json").stdout)
    assert [grid["features"] for grid in found["grids"]] == ["texture"]
    assert "lacks the L-image spectrum" in found["notes"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--merge stroke", "--merge takes a form like"),
        ("--protocol paper --method knn", "takes no --method"),
        ("--method knn --set k=0", "`k`"),
        ("--method s3vm --set positive_share=most --positive asymptomatic", "positive_share"),
    ],
)
def test_bad_options_are_refused(evaluate, options, message):
    assert message in refusal(evaluate(foreign(), *options.split()))


def test_predictions_do_not_overwrite_the_table(evaluate, tmp_path):
    assert "is read as input" in refusal(
        evaluate(foreign(), "--predictions", tmp_path / "table.csv")
    )


def test_bad_input_ends_in_a_message_and_exit_2(run, tmp_path):
    foreign().assign(label="same").to_csv(tmp_path / "one.csv", index=False)
    done = run("evaluate", tmp_path / "one.csv")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error: ") and "one.csv" in done.stderr


def test_any_label_prints_in_any_locale(run, tmp_path):
    foreign().assign(label=["да", "нет"] * 20).to_csv(tmp_path / "t.csv", index=False)
    done = run("evaluate", tmp_path / "t.csv", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "20 да, 20 нет" in done.stdout


def test_the_publishers_own_sheet_needs_no_option(evaluate, shared, tmp_path):
    folder = shared / "data" / "breast-usg"
    cases = pd.read_csv(folder / "cases.csv")
    table = cases[["id"]].assign(noise=np.random.default_rng(0).normal(size=len(cases)))
    options = "--labels", folder / "clinical.xlsx", "--predictions", tmp_path / "p.csv"
    assert "98 malignant (positive)" in evaluate(table, *options).stdout
    assert pd.read_csv(tmp_path / "p.csv").label.tolist() == cases.label.tolist()
