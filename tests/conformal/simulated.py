"""Simulated cases, and the measures that every contract test runs on."""

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from plaquecp import ConformalClassifier
from plaquecp.conformal.ann import ANN
from plaquecp.conformal.knn import KNN
from plaquecp.conformal.measure import Measure

MEASURES = {
    "ridge": "ridge",
    "knn": KNN(k=3),
    "nb": "nb",
    "svm": "svm",
    "ann": ANN(hidden=2),
    "ann-ratio": ANN(hidden=0, score="ratio"),
    "refit": GaussianNB(),
}
every_measure = pytest.mark.parametrize("measure", MEASURES.values(), ids=MEASURES)
both_modes = pytest.mark.parametrize("above", [1000, 0], ids=["full", "inductive"])


class Position(Measure):
    """Low values are strange in class 1, high values in class 0."""

    def learn(self, bag):
        return lambda X: X[:, :1] * [1, -1]


def cases(n=40, features=4, classes=2, seed=0):
    y = np.arange(n) % classes
    return np.random.default_rng(seed).normal(size=(n, features)) + 0.8 * y[:, None], y


def bag_of(X, y, **options):
    """The bag of these rows, and each row's position in it."""
    preparation = ConformalClassifier("nb", **options).fit(X, y).predictor_.preparation
    return preparation.bag(X, y)[:2]


def some_trials(bag):
    """Every fifth member under every label."""
    members, labels = np.indices((len(bag.y), bag.n_classes))[:, ::5].reshape(2, -1)
    return members, labels
