import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from plaquecp.stats.associations import associations


def found(X, ill, patients=None):
    patients = np.arange(len(ill)) if patients is None else patients
    return list(associations(X, ill[None], patients))


def test_planted_columns_are_recovered_among_650_with_their_direction():
    ill = np.arange(200) < 70
    strays = 0
    for seed in range(20):
        X = np.random.default_rng(seed).normal(size=(200, 650))
        X[:, [3, 100, 400]] += np.outer(ill, [1, -1, 1.2])
        named = {each.column: each.higher for each in found(X, ill)}
        assert [named.pop(column) for column in (3, 100, 400)] == [True, False, True]
        strays += len(named)
    assert strays <= 3


@pytest.mark.parametrize("kind", ["plain", "repeated", "rare"])
def test_noise_seldom_names_a_column(kind):
    named = 0
    for seed in range(100):
        random = np.random.default_rng(seed)
        patients = np.arange(80).repeat(random.integers(1, 7, 80) if kind == "repeated" else 1)
        X = random.normal(size=(80, 200))[patients] + 0.2 * random.normal(size=(len(patients), 200))
        X = (X > 1) * 1.0 if kind == "rare" else X
        named += bool(found(X, patients < (12 if kind == "rare" else 40), patients))
    assert named <= 5


def test_near_duplicates_are_named_once_and_crowd_out_no_weaker_column():
    random, ill = np.random.default_rng(0), np.arange(400) < 200
    X = random.normal(size=(400, 60))
    X[:, :2] += np.outer(ill, [0.7, 2])
    X[:, 2:20] = np.exp(X[:, [1]] + 0.1 * X[:, 2:20])
    X[:, 20:40] = X[:, [1]] + 1.6 * X[:, 20:40]  # These only echo column 1.
    first, second, *echoes = found(X, ill)
    assert {first.column, *first.alike} == set(range(1, 20))
    assert (second.column, second.adds) == (0, True)
    assert echoes and not any(each.adds for each in echoes)


def test_a_difference_within_patients_is_found_under_large_ones_between_them():
    random, patients, ill = np.random.default_rng(0), np.arange(80) // 2, np.arange(80) % 2 == 1
    X = 5 * random.normal(size=(40, 50))[patients] + random.normal(size=(80, 50))
    X[:, 7] += 2 * ill
    assert [each.column for each in found(X, ill, patients)] == [7]


def test_one_columns_p_value_is_about_that_of_mann_and_whitney_despite_gaps():
    ill = np.arange(2000) < 800
    x = np.random.default_rng(0).normal(size=2000) + 0.15 * ill
    x[::10] = np.nan
    (only,) = found(np.c_[x, np.ones(2000)], ill)
    expected = mannwhitneyu(x[ill], x[~ill], nan_policy="omit").pvalue
    assert only.p_value == pytest.approx(expected, rel=0.3)
