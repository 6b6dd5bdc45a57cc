"""The guarantee, on fresh simulated cases. Leave-one-out error counts could not show a breach.

Each study is drawn anew and tested on a few new patients. Errors within a study go together, which
widens their spread by about 1 + (new - 1) / (peers + 2); the binomial bound allows for that.
"""

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline

from plaquecp import ConformalClassifier
from plaquecp.conformal.knn import KNN
from tests.conformal.designs import DESIGNS, error_rates
from tests.conformal.simulated import both_modes, every_measure

LEVEL = 0.2  # In a hundred cases, a breach shows better here than at 0.05.
STUDIES, NEW = 25, 4


def draw(rng, n, features=4, prevalence=0.5):
    y = rng.permutation(n) < round(n * prevalence)
    return rng.normal(size=(n, features)) + 0.7 * y[:, None] / features**0.25, y.astype(int)


def more_features_than_cases(rng):
    (X, y), new = draw(rng, 40, 60), draw(rng, NEW, 60)
    X[rng.random(X.shape) < 0.05] = new[0][rng.random(new[0].shape) < 0.05] = np.nan
    return {"X": X, "y": y}, new


def one_in_ten_and_only_those_tested(rng):
    X, y = draw(rng, 200, prevalence=0.1)
    return {"X": X, "y": y}, draw(rng, NEW, prevalence=1)


def two_plaques_and_three_pictures(rng):
    def pictures(patients, plaques, count):
        X, y = draw(rng, patients)
        X = X.repeat(plaques, axis=0) + 0.2 * rng.normal(size=(patients * plaques, 4))
        X = X.repeat(count, axis=0) + 0.2 * rng.normal(size=(len(X) * count, 4))
        return X, y.repeat(plaques * count)

    (X, y), rows = pictures(50, 2, 3), np.arange(300)
    return {"X": X, "y": y, "groups": rows // 6, "plaques": rows // 3 % 2}, pictures(NEW, 1, 1)


def duplicated_rows(rng):
    X, y = draw(rng, 40)
    return {"X": np.tile(X, (4, 1)), "y": np.tile(y, 4)}, draw(rng, NEW)


def empty_spectra(rng):
    """Most of class 0 and a third of class 1 are all zeros; only class 1 is tested."""

    def emptied(X, y):
        return np.where((rng.random(len(y)) < 0.75 - 0.4 * y)[:, None], 0, X + 3), y

    X, y = emptied(*draw(rng, 60))
    return {"X": X, "y": y}, emptied(*draw(rng, NEW, prevalence=1))


SCENARIOS = [
    more_features_than_cases,
    one_in_ten_and_only_those_tested,
    two_plaques_and_three_pictures,
    duplicated_rows,
    empty_spectra,
]


def true_p_values(model, scenario, studies=STUDIES):
    rng, found = np.random.default_rng(0), []
    for _ in range(studies):
        training, (X, y) = scenario(rng)
        found.append(model.fit(**training).predict_p(X)[np.arange(len(y)), y])
    return np.concatenate(found)


def within_bounds(p, level=LEVEL):
    spread = binom.ppf(0.999, len(p), level) - len(p) * level
    return (p <= level).sum() <= len(p) * level + 1.15 * spread


@both_modes
@every_measure
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_fresh_cases_keep_the_error_rate(scenario, measure, above):
    p = true_p_values(ConformalClassifier(measure, inductive_above=above), scenario)
    assert [within_bounds(p, level) for level in (0.05, 0.2, 0.5)] == [True] * 3


@both_modes
@pytest.mark.parametrize("measure", ["ridge", KNN(k=3), "svm"], ids=str)
@pytest.mark.parametrize("design", DESIGNS)
def test_each_class_keeps_its_error_over_patients_and_over_cases(design, measure, above):
    """`benchmarks/guarantee.py` does this for every measure, and in more studies."""
    model = ConformalClassifier(measure, inductive_above=above)
    patients, new = (30, 4) if (measure, above) == ("ridge", 1000) else (60, 40)
    rates, spread = error_rates(model, design, patients, 20, new, LEVEL)
    assert (rates <= LEVEL + 3 * spread).all()


def test_the_error_is_5_percent_at_95_percent_confidence():
    def study(rng):  # With 19 peers, 0.05 is a possible p-value: the rate is exact.
        X, y = draw(rng, 38)
        return {"X": X, "y": y}, draw(rng, 2)

    p = true_p_values(ConformalClassifier("knn"), study, 600)
    low, high = binom.interval(0.999, len(p), 0.05)
    assert low <= (p <= 0.05).sum() <= high


def test_pca_is_fitted_in_the_bag():
    model = ConformalClassifier("nb", pca=0.98)
    assert within_bounds(true_p_values(model, more_features_than_cases))


def test_selection_is_redone_in_each_bag():
    model = ConformalClassifier(make_pipeline(SelectKBest(k=5), LinearDiscriminantAnalysis()))
    assert within_bounds(true_p_values(model, more_features_than_cases))


def test_pooling_fails_the_rare_class():
    model = ConformalClassifier(KNN(k=3), pooled=True)
    assert not within_bounds(true_p_values(model, one_in_ten_and_only_those_tested))


def test_ignoring_patients_breaks_the_guarantee():
    def anonymous(rng):
        training, new = two_plaques_and_three_pictures(rng)
        return {"X": training["X"], "y": training["y"]}, new

    assert not within_bounds(true_p_values(ConformalClassifier(KNN(k=3)), anonymous))


@both_modes
def test_one_picture_is_not_ranked_against_means_of_many(above):
    def study(rng):
        X, y = draw(rng, 60)
        X = 4 * y.repeat(8)[:, None] + 3 * rng.normal(size=(480, 4)) + 0.1 * X.repeat(8, axis=0)
        new = np.arange(NEW) % 2
        training = {"X": X, "y": y.repeat(8), "groups": np.arange(480) // 8, "plaques": ["L"] * 480}
        return training, (4 * new[:, None] + 3 * rng.normal(size=(NEW, 4)), new)

    assert within_bounds(true_p_values(ConformalClassifier("knn", inductive_above=above), study))
