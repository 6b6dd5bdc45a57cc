"""Snapshots, not oracles: each release saved these simulated models and gave these answers.

They guard compatibility only. Whether the answers are right is tested in `tests/conformal`.
"""

from pathlib import Path

import pandas as pd
import pytest

import plaquecp

MODELS = sorted((Path(__file__).parents[1] / "stored").glob("release-*/*.model"))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_model_keeps_its_answers(path):
    answers = pd.read_csv(path.with_name("answers.csv"))
    then = answers[answers.model == path.stem].drop(columns="model").dropna(axis=1)
    now = plaquecp.load_model(path).predict(path.with_name("new-cases.csv"))
    assert len(then) == 12
    assert {"p_symptomatic", "risk"} & set(then)
    for column in then:
        assert list(now[column]) == pytest.approx(list(then[column]), abs=1e-6)
