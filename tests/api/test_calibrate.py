import logging

import numpy as np
import pandas as pd
import pytest

import plaquecp
from plaquecp import InputError
from tests.api.test_validate import elsewhere
from tests.cli.invoke import invoke, refusal
from tests.tables import foreign


@pytest.fixture(scope="module")
def model():
    return plaquecp.train(foreign(60), method="nb")


@pytest.fixture(scope="module")
def large():
    """Enough patients for a site of 60 to learn from."""
    return plaquecp.train(foreign(480), method="nb")


def p_values(model, table):
    return model.predict(table, same_source=True).filter(regex="^p_").to_numpy()


def test_the_guarantee_holds_again_where_it_was_broken(large):
    missed = {"before": [], "after": []}
    for seed in range(1, 31):
        local, fresh = elsewhere(40, 2, seed), elsewhere(20, 2, 100 + seed)
        for when, each in (("before", large), ("after", large.calibrate(local))):
            missed[when].append(p_values(each, fresh)[range(20), [0, 1] * 10] <= 0.05)
    before, after = (np.reshape(rows, (-1, 2)).mean(axis=0) for rows in missed.values())
    # 300 cases of each class at a rate of 1/21, in 30 clusters: a standard error of 1.5%.
    assert before[0] > 0.5 and after.max() < 0.08


def test_a_calibrated_model_s_source_is_the_local_site(model):
    local = model.calibrate(elsewhere(60, 3))
    assert set(local.predict(elsewhere(20, 3, seed=2)).source_check) == {"passed"}
    assert local.predict(foreign(20, seed=3)).confidence.isna().all()


def test_a_large_source_helps_a_small_site():
    def wide(cases, seed, offset):
        """Forty weak features, which forty patients cannot sort out."""
        table = foreign(cases, 0, seed, [f"x{n}" for n in range(40)])
        signs = np.resize([1, -1], 40)
        table.iloc[:, 2:] += np.outer(np.arange(cases) % 2, 0.4 * signs) + offset
        return table

    source = plaquecp.train(wide(400, 0, 0), method="nb")
    local, fresh = wide(40, 1, 0.5), wide(200, 2, 0.5)
    models = plaquecp.train(local, method="nb"), source.calibrate(local)
    alone, helped = (each.validate(fresh).metrics.auc.value for each in models)
    assert helped > alone


def test_a_small_source_leaves_the_answers_of_local_training(model):
    local, fresh = elsewhere(40, 2), elsewhere(6, 2, seed=2)
    alone = plaquecp.train(local, method="nb")
    assert (p_values(model.calibrate(local), fresh) == p_values(alone, fresh)).all()


def test_it_says_how_many_patients_are_needed(model, caplog):
    with caplog.at_level(logging.INFO, "plaquecp"):
        model.calibrate(elsewhere(30))
    assert "4 more asymptomatic and 4 more symptomatic" in caplog.text
    assert "of its cases were certain" in caplog.text
    with pytest.raises(InputError, match="19 patients of each"):
        model.calibrate(elsewhere(30)[::2])


def test_a_grown_local_table_replaces_the_earlier_one(large):
    again = large.calibrate(elsewhere(40)).calibrate(elsewhere(60))
    fresh = elsewhere(6, seed=2)
    assert (p_values(again, fresh) == p_values(large.calibrate(elsewhere(60)), fresh)).all()


def test_validation_leaves_out_the_first_site_s_patients_too(large):
    with pytest.raises(InputError, match="trained on these patients"):
        large.calibrate(elsewhere(40)).validate(foreign(60))


def test_the_command_saves_what_the_call_returns(large, tmp_path):
    large.save(first := tmp_path / "a.model")
    elsewhere().to_csv(table := tmp_path / "local.csv", index=False)
    assert invoke("calibrate", first, table, "-o", tmp_path / "b.model").exit_code == 0
    fresh, saved = elsewhere(6, seed=2), plaquecp.load_model(tmp_path / "b.model")
    assert saved.predict(fresh).equals(large.calibrate(table).predict(fresh))
    assert "read as input" in refusal(invoke("calibrate", first, table, "-o", first))


def test_training_by_site_is_calibrating_for_each(model, tmp_path):
    both = pd.concat([foreign(60).assign(site="A"), elsewhere(60, 3).assign(site="B")])
    plaquecp.train(both, method="nb", by_site=True, output=tmp_path / "a.model")
    each, fresh = plaquecp.load_model(tmp_path / "a.model"), elsewhere(12, 3, seed=2)
    expected = p_values(model.calibrate(elsewhere(60, 3)), fresh)
    assert (p_values(each, fresh.assign(site="b")) == expected).all()
    assert list(each.validate(fresh.assign(site="B")).predictions.p_symptomatic) == list(
        expected[:, 1]
    )
    answers = each.predict(fresh.assign(site=["B"] * 10 + ["C", ""]))
    assert list(answers.source_check) == ["passed"] * 10 + ["other site"] * 2
    assert "sites A, B" in answers.notes[11]


def test_training_by_site_needs_sites():
    with pytest.raises(InputError, match="by_site=True needs a value for every labeled case"):
        plaquecp.train(foreign(), by_site=True)
