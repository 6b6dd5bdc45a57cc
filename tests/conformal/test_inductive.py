import numpy as np
import pytest

from plaquecp import ConformalClassifier
from plaquecp.conformal.knn import KNN
from plaquecp.conformal.measure import Measure
from tests.conformal.simulated import cases, every_measure


def test_the_switch_counts_patients_and_is_reported():
    X, y = cases(1001)
    assert "inductive" in ConformalClassifier().fit(X, y).notes_[0]
    assert "inductive" not in "".join(ConformalClassifier().fit(X, y, np.r_[0, :1000]).notes_)


@every_measure
@pytest.mark.parametrize("pooled", [False, True])
def test_leave_one_out_equals_refitting_in_the_ranked_fold(measure, pooled):
    X, y = cases(90, classes=3)
    groups = np.arange(90) // 2
    model = ConformalClassifier(measure, pooled=pooled, inductive_above=0).fit(X, y, groups)
    p = model.leave_one_out()
    for patient in np.unique(groups[model.predictor_.ranked])[:3]:
        out = groups == patient
        assert np.array_equal(model.fit(X[~out], y[~out], groups[~out]).predict_p(X[out]), p[out])


def test_leave_one_out_never_scores_a_patient_it_learned_from():
    X, y = np.random.default_rng(0).normal(size=(300, 4)), np.arange(300) % 2
    X, y = np.vstack([X, X + 1e-6]), np.tile(y, 2)
    model = ConformalClassifier(KNN(1), inductive_above=0).fit(X, y, np.arange(600) % 300)
    assert (model.leave_one_out().argmax(axis=1) == y).mean() < 0.6  # The labels are noise.


def test_a_rare_class_keeps_its_cases_past_a_measures_capacity():
    sizes = []

    class Small(Measure):
        capacity = 100

        def learn(self, bag):
            sizes.append(np.bincount(bag.y))
            return lambda X: X[:, :2]

    X, y = cases(1500)[0], (np.arange(1500) < 45).astype(int)
    model = ConformalClassifier(Small()).fit(X, y)
    model.predict(X[:1])
    learned = 45 - y[model.predictor_.ranked].sum()
    assert sizes[0].tolist() == [100 - learned, learned]
