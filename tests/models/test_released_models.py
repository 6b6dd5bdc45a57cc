"""A snapshot, not an oracle: release 0.2.0 saved these models and gave these answers.

It guards compatibility only. Whether the answers are right is tested in `tests/conformal`.
"""

from pathlib import Path

import pandas as pd
import pytest

from plaquecp.cohort.table import read_columns
from plaquecp.models.model_file import load_model

SNAPSHOT = Path(__file__).parents[1] / "stored" / "release-0.2.0"
ANSWERS = pd.read_csv(SNAPSHOT / "answers.csv")


@pytest.mark.parametrize("name", ANSWERS.model.unique())
def test_a_released_model_keeps_its_answers(name):
    then = ANSWERS[ANSWERS.model == name]
    model = load_model(SNAPSHOT / f"{name}.model")
    now = model.predict_table(read_columns(SNAPSHOT / "new-cases.csv", {}))
    assert [answer.prediction for answer in now] == list(then.prediction)
    for label in model.classes:
        assert [answer.p[label] for answer in now] == pytest.approx(list(then[f"p_{label}"]))
    if then.score.notna().all():
        assert [answer.score for answer in now] == pytest.approx(list(then.score), abs=1e-6)
