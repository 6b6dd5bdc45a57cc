import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from plaquecp import InputError, Model
from plaquecp.models import model_file
from plaquecp.models.answering import answer_rows
from plaquecp.models.method import Method
from plaquecp.models.model import TrainedModel
from plaquecp.models.model_file import read_model
from plaquecp.models.reading import new_table
from tests.tables import OURS, foreign, ours, serial

DATA = Path(__file__).parents[1] / "stored"


def answers_of(model, table, sheet=None, **options):
    return answer_rows(model, new_table(model, table, sheet), **options)


def save_model(model, path):
    Model(model).save(path)


@pytest.fixture
def model(read):
    table = ours().assign(sex=["F", "F", "M", "M"] * 10, patient=[f"Px{n}" for n in range(40)])
    return TrainedModel.train(read(table, features=tuple(OURS), covariates=("sex",)))


@pytest.fixture
def new():
    return ours(4, seed=5).assign(sex="f")


@pytest.fixture
def saved(model, tmp_path):
    save_model(model, tmp_path / "a.model")
    return tmp_path / "a.model"


def test_a_saved_model_answers_as_before(model, saved, new):
    assert answers_of(read_model(saved), new) == answers_of(model, new)


def test_a_table_gives_the_answers_of_its_rows_whatever_its_column_order(model, new, save):
    table = save(new[new.columns[::-1]])
    assert answers_of(model, table) == answers_of(model, new)


def test_an_answer_does_not_depend_on_its_batch(model, new):
    assert answers_of(model, new[2:3]) == answers_of(model, new)[2:3]


def test_no_rows_get_no_answers(model, new):
    assert Model(model).predict(new[:0]).shape == (0, 14)


def test_a_model_takes_tables_of_a_later_version(model, new, monkeypatch):
    monkeypatch.setattr("plaquecp.cohort.recipe.TABLE_VERSION", 7)
    assert answers_of(model, new.assign(table_version=7)) == answers_of(model, new)


def test_the_file_s_own_settings_and_groups_count(saved):
    with zipfile.ZipFile(saved) as archive:
        settings = json.loads(archive.read("model.json"))["settings"]
    assert (settings["glds_distance"], settings["morph_middle"]) == (1, [25, 50])
    groups = ["x", "x", "x", "y", "y", "y"]
    changed = rewritten(saved, settings=settings | {"glds_distance": 3}, feature_groups=groups)
    model = read_model(changed)
    assert model.settings.glds_distance == 3
    assert model.classifier.feature_groups == [*groups, "covariates", "covariates"]


def test_the_file_holds_no_id_or_path(saved):
    with zipfile.ZipFile(saved) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert not [word for word in (b"case0", b"Px1", b".png", b".csv", b"/tmp") if word in content]


def test_the_file_does_not_keep_the_table_s_order(read, tmp_path):
    table = ours().assign(patient=np.arange(40) % 30)
    for name, rows in (("a", table), ("b", table[::-1])):
        save_model(TrainedModel.train(read(rows)), tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_clinical_measures_are_kept_though_they_predict_nothing(saved):
    model, table = read_model(saved), ours()
    kept = zip(model.training.values[:, 0], model.clinical["clinical_gsm"], strict=True)
    assert dict(kept) == dict(zip(table.sf_mean, table.clinical_gsm, strict=True))


@pytest.mark.parametrize(
    ("column", "value", "reason"),
    [
        ("error", "no outline", "no outline"),
        ("normalization", "none", "is not normalized, but the model's training cases were"),
        ("px_per_mm", np.nan, "of unknown scale"),
        ("settings", "glds_distance=2", "measured with glds_distance=2"),
        ("table_version", 99, "of table version 99. Upgrade"),
        ("sex", "female", "Its sex is female, and the model knows f, m"),
        ("sf_mean", "1.2.3", "line 3, column sf_mean"),
        (OURS, np.nan, "no feature values"),
    ],
)
def test_a_row_that_cannot_be_predicted_keeps_its_place(model, new, save, column, value, reason):
    new = new.astype(object)
    new.loc[1, column] = value
    answers = answers_of(model, save(new))
    assert [bool(answer.prediction) for answer in answers] == [True, False, True, True]
    assert reason in answers[1].error


def test_two_different_rows_with_one_id_both_fail(model, new):
    answers = answers_of(model, new.assign(id=list("aabc")))
    assert [bool(answer.error) for answer in answers] == [True, True, False, False]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("sf_std", r"lacks 1 of the model's 6 features \(sf_std\)"),
        ("normalization", "does not say how its features were made"),
        ("sex", "needs the covariate sex"),
    ],
)
def test_a_table_that_lacks_a_column_is_refused(model, new, column, message):
    with pytest.raises(InputError, match=message):
        answers_of(model, new.drop(columns=column))


def test_covariates_may_come_from_a_sheet(model, new, save):
    sheet = save(new[["id", "sex"]][:0:-1])
    answers = answers_of(model, new.drop(columns="sex"), sheet=sheet)
    assert answers[1:] == answers_of(model, new)[1:]
    assert "does not list it" in answers[0].error


def test_a_missing_value_and_a_training_case_are_noted(model, new):
    new.loc[0, "sf_std"] = np.inf
    answers = answers_of(model, pd.concat([new[:2], ours().assign(sex="M")[2:3]]))
    assert ["filled in: sf_std" in answer.remarks for answer in answers] == [True, False, False]
    assert ["a training case" in answer.remarks for answer in answers] == [False, False, True]


def test_a_case_unlike_every_class_is_noted(read):
    model = TrainedModel.train(read(foreign(shift=20)), Method("knn"))
    (answer,) = answers_of(model, foreign(1, seed=3).assign(a=10, b=10, c=10))
    assert (answer.credibility, answer.remarks[:18]) == (1 / 21, "unlike every class")


def test_a_confidence_out_of_reach_is_pointed_out(model):
    assert model.cautions(0.95) == []  # 20 cases a class allow p = 1/21.
    assert "too few cases" in model.cautions(0.96)[0]


def test_a_percentage_is_not_taken_for_a_confidence(model, new):
    with pytest.raises(InputError, match="between 0 and 1"):
        answers_of(model, new, confidence=95)


def test_patients_of_the_pool_get_scores_only_and_new_ones_a_confidence_too(read):
    table = serial()
    model = TrainedModel.train(read(table), Method("s3vm"))
    first, later, fresh = answers_of(model, pd.concat([table.loc[[41, 71]], foreign(1, seed=9)]))
    assert (first.confidence, later.confidence) == (None, None)
    assert later.score_change == later.score - first.score > 0
    assert None not in (fresh.confidence, fresh.score)
    assert answers_of(model, foreign(1, seed=9), uncertain=True)[0].confidence is None


def test_a_version_1_file_still_opens():
    # Simulated: sf_mean is 0, 1, 2 for class a and 10, 12, 15 for b; the method is 1-NN.
    # At 3 as an a, the ratios of the four a's are 1/10, 1/9, 1/8 and its own 1/7, the largest.
    # At 3 as a b, its ratio of 7 is the largest among the four b's. At 0.5 it is the smallest a.
    made = {"normalization": "references", "px_per_mm": 20, "table_version": 1}
    rows = [{"id": str(value), "sf_mean": value, **made} for value in (3, 0.5)]
    model = read_model(DATA / "simulated-v1.model")
    assert [answer.p["b"] for answer in answers_of(model, pd.DataFrame(rows))] == [0.25, 0.25]
    assert [answer.p["a"] for answer in answers_of(model, pd.DataFrame(rows))] == [0.25, 0.75]
    assert sorted(model.clinical["clinical_gsm"]) == [10, 20, 30, 40, 50, 60]


def test_a_saved_ridge_model_keeps_its_answers():
    # Simulated, with 30 cases a class. The ranks are those that release 0.1.0 gave for this file.
    model = read_model(DATA / "simulated-ridge-v1.model")
    ranks = [round(31 * p) for a in answers_of(model, ours(8, seed=5)) for p in a.p.values()]
    assert ranks == [28, 1, 1, 28, 19, 1, 1, 17, 28, 1, 8, 3, 26, 1, 2, 8]


@pytest.mark.parametrize("version", [1, 2])
def test_a_ridge_model_keeps_its_rows_and_edition_when_saved_again(version, tmp_path):
    save_model(read_model(DATA / f"simulated-ridge-v{version}.model"), tmp_path / "again")
    model = read_model(tmp_path / "again")
    assert model.classifier.measure.edition == version
    assert sorted(model.training.values[:, 0]) == sorted(ours(60).round(2).sf_mean)


def rewritten(path, **members):
    with zipfile.ZipFile(path) as archive:
        content = {name: archive.read(name) for name in archive.namelist()}
    about = json.loads(content["model.json"])
    for name, value in members.items():
        if name in about:
            about[name] = value
            content["model.json"] = json.dumps(about)
        else:
            content[f"{name}.f64"] = value
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in content.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "Upgrade plaquecp"),
        ({"format": "other"}, "not a plaquecp model"),
        ({"classes": ["a"]}, "damaged"),
        ({"features": ["sf_mean"]}, "damaged"),
        ({"positive": "x"}, "damaged"),
        ({"recipe": {"normalized": True}}, "damaged"),
        ({"method": {"name": "os.system"}}, "no method os.system"),
        ({"method": {"name": "knn", "parameters": {"k": -1}}}, "cannot be used as a model"),
        ({"method": {"name": "ridge", "parameters": {"edition": 9}}}, "must be from 1 to 3"),
        ({"version": 1, "method": {"name": "ridge", "parameters": {"k": 1}}}, "no parameter k"),
        ({"values": b"1234567"}, "damaged"),
        ({"cases": bytes(32 * 40)}, "damaged"),
    ],
)
def test_an_altered_file_gets_a_named_error(saved, change, message):
    with pytest.raises(InputError, match=rf"a\.model.*{message}"):
        read_model(rewritten(saved, **change))


def test_a_file_that_unpacks_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to more"):
        read_model(rewritten(saved, pool=bytes(2**21)))


def test_a_model_past_the_limit_is_not_written(model, tmp_path, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="would pass the limit"):
        save_model(model, tmp_path / "big.model")


def test_a_cut_or_scrambled_file_is_refused_or_unharmed(model, saved):
    whole, random = saved.read_bytes(), np.random.default_rng(0)
    for place in random.integers(len(whole), size=150):
        for damaged in (whole[:place], whole[:place] + random.bytes(4) + whole[place + 4 :]):
            saved.write_bytes(damaged)
            try:
                opened = read_model(saved)
            except InputError as error:
                assert "a.model" in str(error)
            else:
                np.testing.assert_array_equal(opened.training.values, model.training.values)
