import numpy as np
import pytest

import plaquecp
from plaquecp import InputError
from tests.tables import foreign

RANDOM = np.random.default_rng(0)
ILL = np.arange(80) % 2 == 1
NEARLY = ILL ^ (np.arange(80) % 11 == 0)
PLACE = np.arange(80) // 2 + 40 * ILL
OUTCOMES = {
    "Sx": NEARLY.astype(int),
    "mRS": np.where(NEARLY, RANDOM.integers(2, 7, 80), RANDOM.integers(0, 3, 80)),
    "code": np.where(NEARLY, RANDOM.choice([1, 9], 80), RANDOM.choice([4, 5], 80)),
    "censored at 60": np.where(NEARLY, RANDOM.uniform(0, 60, 80), 60),
    "t2": np.where(ILL, RANDOM.uniform(0, 30, 80), RANDOM.uniform(20, 60, 80)),
    "with gaps": np.sort(RANDOM.permutation(200)[:80])[PLACE],
    "long": np.sort(RANDOM.choice(9000, 80, replace=False))[PLACE] + 2_023_000,
    "mostly empty": np.where(NEARLY, RANDOM.normal(size=80), np.nan),
}


@pytest.mark.parametrize("kind", OUTCOMES)
def test_what_nearly_gives_the_label_stops_the_run_until_named_or_ignored(read, kind):
    name = "t2" if kind == "t2" else "q"
    table = foreign(80, shift=0).assign(**{name: OUTCOMES[kind]})
    with pytest.raises(InputError, match=f"nearly given away by {name}"):
        read(table)
    assert name not in read(table, ignore=(name,)).predictors.features
    assert name in read(table, features=("*", name)).predictors.features


@pytest.mark.parametrize(
    "values",
    [
        RANDOM.normal(3 * ILL),
        RANDOM.normal(50 - 25 * ILL, 9).round(),
        RANDOM.lognormal(8 + ILL, 0.4).round(),
        (RANDOM.random(80) < 0.3 + 0.3 * ILL).astype(int),
    ],
)
def test_a_strong_measurement_or_a_weak_flag_is_a_feature(read, values):
    assert "q" in read(foreign(80).assign(q=values)).predictors.features


def test_a_model_s_answers_are_no_features(read):
    table = foreign()
    answers = plaquecp.train(table).predict(table)
    for files in ((answers,), (answers, table), (plaquecp.evaluate(table).predictions,)):
        with pytest.raises(InputError, match="holds a model's answers"):
            read(*files)
    with pytest.raises(InputError, match=r"p_1 \(a model's answer"):
        read(table.assign(label=[0, 1] * 20, p_1=answers.p_symptomatic))
    both = table.merge(answers, on="id")
    assert read(both, features=tuple("abc")).predictors.features == tuple("abc")
