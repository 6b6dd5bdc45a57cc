"""Simulated studies, and whether their intervals hold what their models do on fresh patients."""

from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from plaquecp import ConformalClassifier
from plaquecp.conformal.plain import plain_scorer
from plaquecp.evaluation.metrics import Truth, leads

QUANTITIES = ("AUC", "accuracy", "gain over a weak column", "gain over noise")


class Design(NamedTuple):
    kind: str
    """`single`: a plaque a patient. `paired`: one of each class. `several`: 1 to 4 of one class."""
    patients: int
    columns: int
    distance: float
    """Between the classes, in standard deviations, spread over up to five columns."""
    prevalence: float = 0.5

    def draw(self, random):
        """Rows, labels and patients. Half of the variance is a patient's own."""
        patients = np.arange(self.patients)
        if self.kind == "paired":
            patients, labels = patients.repeat(2), np.tile([0, 1], self.patients)
        else:
            counts = random.integers(1, 5, self.patients) if self.kind == "several" else 1
            patients = patients.repeat(counts)
            labels = (patients < self.prevalence * self.patients).astype(int)
        X = random.normal(size=(self.patients, self.columns))[patients]
        X = (X + random.normal(size=X.shape)) / np.sqrt(2)
        telling = min(5, self.columns - 1)
        X[:, :telling] += self.distance / np.sqrt(telling) * labels[:, None]
        return X, labels, patients


def coverage(design, studies, fresh=1000):
    """For each of `QUANTITIES`: the share of intervals that cover, and their mean width.

    The first row of each table is for cross-validated intervals, the second for plain ones.
    """
    found = np.array([_study(design, seed, fresh) for seed in range(studies)])
    return found.mean(axis=0).transpose(2, 0, 1)


def _study(design, seed, fresh):
    random = np.random.default_rng([seed, design.patients, design.columns])
    X, labels, patients = design.draw(random)
    new, new_labels, _ = design._replace(patients=fresh).draw(random)
    held_out, areas, right = [], [], []
    for columns in (slice(None), [0], [-1]):
        model = ConformalClassifier().fit(X[:, columns], labels, patients)
        p, known = model.held_out()
        # Ranking plain scores stands in for full prediction, which refits for each fresh case.
        scores = plain_scorer(model)(new[:, columns])
        new_p = np.column_stack([_ranked(known[labels == c, c], scores[:, c]) for c in (0, 1)])
        held_out.append(p)
        areas.append(roc_auc_score(new_labels, new_p[:, 1] - new_p[:, 0]))
        right.append(np.mean(new_p.argmax(axis=1) == new_labels))
    true, rows = [areas[0], right[0], areas[0] - areas[1], areas[0] - areas[2]], []
    for cross_validated in (True, False):
        truth = Truth("ab", "b", labels, patients, cross_validated)
        whole, *rivals = map(leads, held_out)
        metrics = truth.discrimination(held_out[0].argmax(axis=1), whole)
        found = metrics.auc, metrics.accuracy, *(truth.gain(whole, rival) for rival in rivals)
        pairs = zip(found, true, strict=True)
        rows.append(
            [(each.low <= value <= each.high, each.high - each.low) for each, value in pairs]
        )
    return rows


def _ranked(known, scores):
    return ((known >= scores[:, None]).sum(axis=1) + 1) / (len(known) + 1)
