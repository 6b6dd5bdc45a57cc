import numpy as np
import pytest

import plaquecp
from plaquecp import InputError
from tests.cli.invoke import invoke
from tests.tables import ours


def clinic(cases=60, seed=0):
    """Whole years and a flag, so that many patients agree in everything."""
    table, random = ours(cases, seed=seed), np.random.default_rng(seed + 9)
    age = random.integers(60, 66, cases) + 4 * (table.label == "symptomatic")
    return table.assign(age=age, smoker=random.choice(["yes", "no"], cases))


def test_a_sheet_without_features_gives_what_a_table_gives_without_its_own():
    table, options = clinic(), {"covariates": "age,smoker"}
    sheet = plaquecp.evaluate(table[["id", "label", "age", "smoker"]], **options)
    assert sheet.predictions.equals(
        plaquecp.evaluate(table, features="none", **options).predictions
    )
    assert sheet.metrics.cases == 60 and sheet.metrics.auc.value > 0.8
    assert "Predictors: age, smoker" in sheet.text()


def test_its_model_predicts_and_validates_from_a_sheet(save, tmp_path):
    model, page = tmp_path / "a.model", tmp_path / "page.html"
    options = "--features", "none", "--covariates", "age,smoker"
    assert invoke("train", save(clinic()), *options, "-o", model).exit_code == 0
    new = clinic(40, seed=1)[["id", "label", "age", "smoker"]]
    answers = plaquecp.load_model(model).predict(save(new))
    assert np.corrcoef(answers.probability_symptomatic, new.age)[0, 1] > 0.85
    assert invoke("validate", model, save(new), "--report", page).exit_code == 0
    assert "40 labeled cases" in page.read_text(encoding="utf-8")


def test_a_case_with_no_covariate_at_all_gets_no_answer():
    model = plaquecp.train(clinic(), features="none", covariates="age")
    answers = model.predict(clinic(2, seed=1).assign(age=[63, np.nan]))
    assert answers.error.astype(bool).tolist() == [False, True]


def test_neither_features_nor_covariates_are_refused():
    with pytest.raises(InputError, match="covariates"):
        plaquecp.evaluate(clinic(), features="none")


def test_both_sides_of_a_patient_are_validated_though_their_covariates_agree():
    def paired(seed):
        table = ours(60, seed=seed)[["id", "label"]]
        values = np.random.default_rng(seed).normal(25, 3, (30, 3)).round(1).repeat(2, axis=0)
        table[["bmi", "ldl", "crp"]] = values
        return table.assign(patient=np.arange(60) // 2, side=["left", "right"] * 30)

    model = plaquecp.train(paired(0), features="none", covariates="bmi,ldl,crp")
    assert model.validate(paired(1)).metrics.cases == 60
