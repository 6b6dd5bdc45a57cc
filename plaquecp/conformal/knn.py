"""The nearest-neighbors measure."""

import numpy as np

from plaquecp.compiled import kernel
from plaquecp.conformal.measure import Bag, Measure, Scorer
from plaquecp.learners.distances import nearest_by_class, squared_distances


class KNN(Measure):
    """The `k` shortest distances to a case's own class, summed, over those to the other classes.

    The ratio own / other is kept as own / (own + other), which ranks alike and stays finite; 0 / 0
    is a ratio of 1. Where a class has too few members, the rest are as far as the bag is wide.
    """

    description = "nearest-neighbor distances"

    def __init__(self, k: int = 10) -> None:
        self.k = k

    def check(self) -> None:
        self._require_count("k", 1)

    def learn(self, bag: Bag) -> Scorer:
        def scorer(X: np.ndarray) -> np.ndarray:
            own, other = self._neighbors(bag, X)[:, :, :-1].sum(axis=2)
            total = own + other
            return np.divide(own, total, out=np.full(own.shape, 0.5), where=total > 0).T

        return scorer

    def scores(self, bag: Bag, members: np.ndarray, labels: np.ndarray) -> np.ndarray:
        lists = self._neighbors(bag)
        sums, ends = lists[:, :, :-2].sum(axis=2), lists[:, :, -2:].copy()
        scores = np.sqrt(squared_distances(bag.X[members], bag.X))
        _relabel(sums, ends, bag.y, members, labels, scores)
        return scores

    def plain(self, bag: Bag, members: np.ndarray) -> np.ndarray:
        """The vote of the `k` nearest, and any as near as the last; a draw goes to the nearer."""
        distances = np.sqrt(squared_distances(bag.X[members], bag.X))
        distances[np.arange(len(members)), members] = np.inf
        last = min(self.k, len(bag.y) - 1) - 1
        voters = distances <= np.partition(distances, last, axis=1)[:, last, None]
        ballots = np.eye(bag.n_classes)[bag.y]
        return np.lexsort((np.where(voters, distances, 0) @ ballots, -(voters @ ballots)))[:, 0]

    def _neighbors(self, bag: Bag, rows: np.ndarray | None = None) -> np.ndarray:
        """The k + 1 shortest distances, by side (0 a label's class, 1 the rest), label and row."""
        count = min(self.k, len(bag.y)) + 1
        width = 2 * np.sqrt(np.einsum("ij,ij->i", bag.X, bag.X).max())
        own = nearest_by_class(bag.X, bag.y, (bag.n_classes, count), width or 1.0, rows)
        if bag.n_classes == 2:
            return np.array([own, own[::-1]])
        others = (np.concatenate(list(np.delete(own, c, axis=0))) for c in range(bag.n_classes))
        return np.array([own, [np.sort(merged, axis=0)[:count] for merged in others]])


@kernel
def _relabel(
    sums: np.ndarray,
    ends: np.ndarray,
    y: np.ndarray,
    members: np.ndarray,
    labels: np.ndarray,
    table: np.ndarray,
) -> None:
    """Score each trial by moving one member between the others' lists of neighbors.

    `sums` holds the first k - 1 distances of each list, `ends` its kth and the one after. `table`
    comes with the distances from each trial's member, and leaves with the scores.
    """
    for t in range(len(members)):
        old, new = y[members[t]], labels[t]
        for j in range(len(y)):
            moved = j == members[t]
            label = new if moved else y[j]
            own, other, distance = ends[0, label, 0, j], ends[1, label, 0, j], table[t, j]
            if distance <= max(own, other) and old != new and not moved:
                if label == old:
                    own += (ends[0, label, 1, j] - distance) * (distance <= own)
                    other = min(other, distance)
                elif label == new:
                    own = min(own, distance)
                    other += (ends[1, label, 1, j] - distance) * (distance <= other)
            own, other = own + sums[0, label, j], other + sums[1, label, j]
            table[t, j] = own / (own + other) if own + other > 0 else 0.5
