"""A snapshot, not an oracle: release 0.2.0 saved these models and gave these answers.

It guards compatibility only. Whether the answers are right is tested in `tests/conformal`.
"""

from pathlib import Path

import pandas as pd
import pytest

import plaquecp

SNAPSHOT = Path(__file__).parents[1] / "stored" / "release-0.2.0"
ANSWERS = pd.read_csv(SNAPSHOT / "answers.csv")


@pytest.mark.parametrize("name", ANSWERS.model.unique())
def test_a_released_model_keeps_its_answers(name):
    then = ANSWERS[ANSWERS.model == name].drop(columns="model").dropna(axis=1)
    now = plaquecp.load_model(SNAPSHOT / f"{name}.model").predict(SNAPSHOT / "new-cases.csv")
    assert len(then.columns) >= 4
    for column in then:
        assert list(now[column]) == pytest.approx(list(then[column]), abs=1e-6)
