import numpy as np
import pytest
from statsmodels.duration.hazard_regression import PHReg

from plaquecp.learners.cox import fit_cox


def fitted(X, truth, rate, random):
    times, ends = random.exponential(np.exp(-X @ truth) / rate), random.uniform(1, 7, len(X))
    outcome = np.minimum(times, ends), times <= ends
    return fit_cox(X, *outcome, np.full(X.shape[1], 1 / X.shape[1])), outcome


def test_with_many_events_it_is_plain_cox_regression_even_for_a_rare_strong_trait():
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=1500), random.random(1500) < 0.03])
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    found, (times, events) = fitted(X, np.array([0.8, 0.6]), 0.05, random)
    assert found == pytest.approx(PHReg(times, X, events).fit(method="bfgs").params, rel=0.02)


def test_three_true_columns_stand_out_from_650():
    random = np.random.default_rng(0)
    truth = np.zeros(650)
    truth[[5, 300, 649]] = 0.7, -0.7, 0.7
    found, _ = fitted(random.normal(size=(400, 650)), truth, 0.06, random)
    assert np.abs(found - truth).max() < 0.25


def test_noise_with_40_events_moves_the_hazard_little():
    random = np.random.default_rng(0)
    found, (_, events) = fitted(random.normal(size=(300, 650)), np.zeros(650), 0.037, random)
    assert 30 < events.sum() < 50
    assert np.linalg.norm(found) < 0.25
