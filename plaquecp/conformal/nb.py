"""The Gaussian naive Bayes measure."""

import numpy as np

from plaquecp.compiled import kernel
from plaquecp.conformal.measure import Bag, Measure, Scorer

_SMOOTHING = 1e-9
"""The share of the largest variance that is added to every variance, as in scikit-learn."""


class NaiveBayes(Measure):
    """Ranks as 1 - P(label | case) does, but by the log-odds, which never round to a tie."""

    description = "Gaussian naive Bayes"

    def learn(self, bag: Bag) -> Scorer:
        def scorer(X: np.ndarray) -> np.ndarray:
            joint = _log_joint(bag, bag.y[None], X)
            return np.column_stack(
                [_log_odds(joint, np.full((1, len(X)), c))[0] for c in range(bag.n_classes)]
            )

        return scorer

    def scores(self, bag: Bag, members: np.ndarray, labels: np.ndarray) -> np.ndarray:
        labelings = bag.relabeled(members, labels)
        return _log_odds(_log_joint(bag, labelings, bag.X), labelings)


def _log_joint(bag: Bag, labelings: np.ndarray, X: np.ndarray) -> np.ndarray:
    """log P(row, class) under each labeling of the bag, but for a constant."""
    floor = _SMOOTHING * bag.X.var(axis=0).max() or 1.0
    joint = np.zeros((bag.n_classes, len(labelings), len(X)))
    columns, targets = np.ascontiguousarray(bag.X.T), np.ascontiguousarray(X.T)
    for label in range(bag.n_classes):
        _add_class(columns, labelings == label, floor, targets, joint[label])
    return joint


def _log_odds(joint: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The log-odds against `labels`, from `joint` (classes x labelings x rows)."""
    if len(joint) == 2:
        return (joint[1] - joint[0]) * (1 - 2 * labels)
    is_own = labels == np.arange(len(joint))[:, None, None]
    return np.logaddexp.reduce(np.where(is_own, -np.inf, joint)) - np.where(is_own, joint, 0).sum(0)


@kernel
def _add_class(
    columns: np.ndarray, inside: np.ndarray, floor: float, targets: np.ndarray, joint: np.ndarray
) -> None:
    """Fit one class in each trial, on the members `inside` it, and write log P(target, class).

    Fitting afresh costs no more than scoring does, and loses no digits as updated sums would.
    """
    weight = np.empty(inside.shape[1])
    for t in range(len(inside)):
        out, count = joint[t], 0.0
        for j in range(len(weight)):
            weight[j] = inside[t, j]
            count += weight[j]
        constant = np.log(count)
        for f in range(len(columns) if count else 0):
            mean = variance = 0.0
            for j in range(len(weight)):
                mean += weight[j] * columns[f, j]
            mean /= count
            for j in range(len(weight)):
                variance += weight[j] * (columns[f, j] - mean) ** 2
            precision = 1 / (variance / count + floor)
            constant += 0.5 * np.log(precision)
            for j in range(len(out)):
                out[j] -= 0.5 * precision * (targets[f, j] - mean) ** 2
        for j in range(len(out)):
            out[j] += constant
