import numpy as np
import pytest

import plaquecp
from plaquecp.stats.intervals import auc
from tests.evaluation.studies import Design, coverage
from tests.tables import foreign


@pytest.mark.parametrize("design", [Design("single", 40, 10, 0), Design("paired", 20, 10, 1.3)])
def test_intervals_hold_what_the_trained_model_does_on_fresh_patients(design):
    covered, widths = coverage(design, studies=50, fresh=300)
    assert covered[0].mean() >= 0.92 > covered[1].mean()
    assert (widths[0] <= 1.55 * widths[1]).all()


def test_noise_that_looks_inverted_keeps_chance_in_its_interval():
    ill = np.arange(60) < 30
    scores = np.random.default_rng(0).normal(size=60) - ill
    assert auc(scores, ill, np.arange(60)).high < 0.4
    assert auc(scores, ill, np.arange(60), cross_validated=True).high > 0.5


def test_a_fixed_model_on_another_cohort_gets_plain_intervals():
    result = plaquecp.train(foreign(shift=0.7)).validate(foreign(shift=0.7, seed=1))
    answers = result.predictions
    scores = np.array(answers.p_symptomatic - answers.p_asymptomatic)
    plain = auc(scores, np.array(answers.label == "symptomatic"), np.arange(40))
    assert vars(result.metrics.auc) == pytest.approx(vars(plain))
