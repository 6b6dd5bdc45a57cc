"""The nearest-neighbors measure."""

import numpy as np

from plaquecp.compiled import kernel
from plaquecp.conformal.measure import Bag, Measure, Scorer
from plaquecp.learners.distances import squared_distances


class KNN(Measure):
    """The `k` shortest distances to a case's own class, summed, over those to the other classes.

    The ratio own / other is kept as own / (own + other), which ranks alike and stays finite; 0 / 0
    is a ratio of 1. Where a class has too few members, the rest are as far as any case can be.
    """

    def __init__(self, k: int = 10) -> None:
        self.k = k

    def check(self) -> None:
        self._require_count("k", 1)

    def learn(self, bag: Bag) -> Scorer:
        k, far = self._reach(bag)

        def scorer(X: np.ndarray) -> np.ndarray:
            squares = squared_distances(X, bag.X)
            scores = np.empty((len(X), bag.n_classes))
            for label in range(bag.n_classes):
                own, other = (
                    _shortest(squares[:, side], k, far).sum(axis=1)
                    for side in (bag.y == label, bag.y != label)
                )
                total = own + other
                scores[:, label] = np.divide(own, total, np.full(len(X), 0.5), where=total > 0)
            return scores

        return scorer

    def scores(self, bag: Bag, members: np.ndarray, labels: np.ndarray) -> np.ndarray:
        k, far = self._reach(bag)
        squares = squared_distances(bag.X, bag.X)
        np.fill_diagonal(squares, far**2)
        nearest = np.stack(
            [_shortest(squares.compress(bag.y == c, 1), k + 1, far) for c in range(bag.n_classes)],
            axis=1,
        )
        # For every member and every label it may bear: its k + 1 nearest of the other classes.
        rivals = nearest[:, ::-1] if bag.n_classes == 2 else _merge_others(nearest)
        lists = np.stack([nearest, rivals], axis=2)
        sums = lists[..., : k - 1].sum(axis=-1)
        scores = np.empty((len(members), len(bag.y)))
        distances = np.sqrt(squares[members])
        _relabel(distances, sums, lists[..., k - 1 :].copy(), bag.y, members, labels, scores)
        return scores

    def plain(self, bag: Bag, members: np.ndarray) -> np.ndarray:
        """The vote of the `k` nearest, and of any as near as the last; a draw goes to the nearer."""
        distances = np.sqrt(squared_distances(bag.X[members], bag.X))
        distances[np.arange(len(members)), members] = np.inf
        last = min(self.k, len(bag.y) - 1) - 1
        voters = distances <= np.partition(distances, last, axis=1)[:, last, None]
        ballots = np.eye(bag.n_classes)[bag.y]
        return np.lexsort((np.where(voters, distances, 0) @ ballots, -(voters @ ballots)))[:, 0]

    def _reach(self, bag: Bag) -> tuple[int, float]:
        """The number of neighbors, and a distance that no two members exceed."""
        radius = np.sqrt(np.einsum("ij,ij->i", bag.X, bag.X).max())
        return min(self.k, len(bag.y)), 2 * radius


def _shortest(squares: np.ndarray, count: int, far: float) -> np.ndarray:
    """Each row's `count` shortest distances, ascending, filled up with `far`. Sorts `squares`."""
    squares.sort(axis=1)
    shortest = np.full((len(squares), count), far)
    shortest[:, : squares.shape[1]] = np.sqrt(squares[:, :count])
    return shortest


def _merge_others(nearest: np.ndarray) -> np.ndarray:
    members, classes, count = nearest.shape
    others = (np.delete(nearest, c, axis=1).reshape(members, -1) for c in range(classes))
    return np.stack([np.sort(distances)[:, :count] for distances in others], axis=1)


@kernel
def _relabel(
    distances: np.ndarray,
    sums: np.ndarray,
    ends: np.ndarray,
    y: np.ndarray,
    members: np.ndarray,
    labels: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Score each trial by moving one member between the others' lists of neighbors.

    `sums` holds the first k - 1 distances of each list, `ends` its kth and its next. Both are
    indexed by member, label, and side: 0 for that label's class, 1 for the others.
    """
    for t in range(len(members)):
        old, new = y[members[t]], labels[t]
        for j in range(len(y)):
            moved = j == members[t]
            label = new if moved else y[j]
            own_last, other_last = ends[j, label, 0, 0], ends[j, label, 1, 0]
            distance = distances[t, j]
            if distance <= max(own_last, other_last) and old != new and not moved:
                if label == old:
                    own_last += (ends[j, label, 0, 1] - distance) * (distance <= own_last)
                    other_last = min(other_last, distance)
                elif label == new:
                    own_last = min(own_last, distance)
                    other_last += (ends[j, label, 1, 1] - distance) * (distance <= other_last)
            own, other = sums[j, label, 0] + own_last, sums[j, label, 1] + other_last
            scores[t, j] = own / (own + other) if own + other > 0 else 0.5
