import numpy as np
import pytest
from scipy.special import logit

import plaquecp
from plaquecp.models.answering import answer_rows
from plaquecp.models.reading import new_table
from tests.tables import foreign, ours


def explained(table, new, **options):
    model = plaquecp.train(table, **options).trained
    return answer_rows(model, new_table(model, new), explained=True)


def with_age(table):
    ill = table.label == "symptomatic"
    return table.assign(age=np.random.default_rng(len(table)).normal(60, 5, len(table)) - 6 * ill)


@pytest.mark.parametrize("method", ["ridge", "nb", "svm"])
def test_pushes_follow_the_planted_signal_and_add_up_to_the_log_odds(method):
    new = with_age(ours(60, shift=1, seed=1))
    answers = explained(with_age(ours(150, shift=1)), new, covariates="age", method=method)
    pushes = {name: np.array([a.pushes[name] for a in answers]) for name in answers[0].pushes}
    assert np.corrcoef(pushes["Texture"], new.sf_mean + new.sf_std + new.glds_asm)[0, 1] > 0.85
    assert np.corrcoef(pushes["age"], new.age)[0, 1] < -0.85
    for idle in ("Size and shape", "Gray level and composition"):
        assert pushes[idle].std() < pushes["Texture"].std() / 3
    odds = logit([answer.probability["symptomatic"] for answer in answers])
    assert np.abs(sum(pushes.values()) - odds).mean() < odds.std() / 3


def test_pushes_are_toward_the_positive_class_whichever_it_is():
    (one, *_), (other, *_) = (
        explained(foreign(), foreign(2, seed=1), positive=label)
        for label in ("symptomatic", "asymptomatic")
    )
    assert list(one.pushes) == list("abcdef")
    assert one.pushes == pytest.approx({name: -push for name, push in other.pushes.items()})


def test_a_model_that_learned_nothing_is_pushed_by_nothing():
    largest = [
        max(map(abs, explained(foreign(60, 0, seed), foreign(1, seed=99))[0].pushes.values()))
        for seed in range(9)
    ]
    assert np.median(largest) == pytest.approx(0)
