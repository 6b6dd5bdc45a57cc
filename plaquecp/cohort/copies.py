"""Rows that are too alike to be of different patients: frames of one loop, or a re-saved scan."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import linkage

from plaquecp.compiled import kernel

_RARE, _UNUSUAL, _POSSIBLE = 1e-4, 0.01, 0.05
"""Chances that unrelated rows stand as far apart from the rest as a group does."""

_MAX_DIMENSIONS = 13
"""Real features vary in about as many ways near any one case, however many there are."""

_MAX_COLUMNS = 256
_WINDOW = 3000
"""Rows are compared among so many at a time, which keeps time and memory linear."""


class Likeness:
    """Distances between rows, over the columns that are fine enough to tell rows apart."""

    def __init__(self, values: np.ndarray) -> None:
        ordered = np.sort(values, axis=0)
        quarter = max(len(values) // 4, 1)
        coarse = (ordered[quarter:] == ordered[:-quarter]).any(axis=0)
        fine = np.flatnonzero(~coarse & (np.isnan(values).mean(axis=0) < 0.25))
        fine = fine[:: len(fine) // _MAX_COLUMNS + 1]
        self.points = np.zeros((len(values), 0))
        if len(values) > 1 and len(fine):
            values, steps = values[:, fine], np.diff(ordered[:, fine], axis=0)
            spread = np.nanstd(values, axis=0)
            self.points = np.nan_to_num((values - np.nanmean(values, axis=0)) / spread)
            self._rounding = (np.where(steps > 0, steps, np.inf).min(axis=0) / spread).sum()

    def near_copies(self, patients: np.ndarray, labels: Sequence[str]) -> list[list[int]]:
        """Small groups of rows, of several `patients`, with a wide gap to all other rows.

        Among unrelated rows that vary in d ways, a group's widest link is under a share t of its
        gap with a chance of about t ** d. Merging such rows would make a common kind of case look
        rare, so the chance must be tiny, unless the study proves to be full of copies.
        """
        if not self.points.size:
            return []
        variances, axes = np.linalg.eigh(self.points.T @ self.points)
        ways = 1 + np.searchsorted(np.cumsum(variances[::-1]), 0.9 * variances.sum())
        groups: dict[tuple[int, ...], float] = {}
        for rows in self._windows(axes):
            groups |= self._groups(rows, min(int(ways), _MAX_DIMENSIONS))
        classes = Counter(labels)

        def may_be_copies(rows: tuple[int, ...]) -> bool:
            own = Counter(labels[row] for row in rows if labels[row])
            is_a_class = any(count > classes[label] / 2 for label, count in own.items())
            return len(set(patients[list(rows)])) > 1 and not is_a_class

        groups = {rows: chance for rows, chance in groups.items() if may_be_copies(rows)}
        unusual = sum(chance < _UNUSUAL for chance in groups.values())
        limit = _POSSIBLE if unusual >= 5 + 3 * _UNUSUAL * len(patients) else _RARE
        return [list(rows) for rows, chance in groups.items() if chance < limit]

    def resemble(self, groups: np.ndarray) -> bool:
        """Whether rows are nearer to one of their group than to any row, beyond chance."""
        order = np.argsort(groups, kind="stable")
        together = np.diff(groups[order]) == 0
        first, second = order[:-1][together], order[1:][together]
        others = np.random.default_rng(0).integers(len(groups), size=(10, len(first)))
        own, *rest = (abs(self.points[first] - self.points[i]).sum(1) for i in (second, *others))
        wins = (own < np.array(rest)).mean(axis=0)
        return bool((wins - 0.5).sum() > 4 * np.sqrt(len(wins) / 10))

    def _windows(self, axes: np.ndarray) -> list[np.ndarray]:
        """Overlapping runs of rows along the two main axes. Copies lie in one of them."""
        count = len(self.points)
        if count <= _WINDOW:
            return [np.arange(count)]
        starts = np.linspace(0, count - _WINDOW, 2 + 3 * (count - _WINDOW) // (2 * _WINDOW))
        orders = np.argsort(self.points @ axes[:, -2:], axis=0).T
        return [order[start : start + _WINDOW] for order in orders for start in starts.astype(int)]

    def _groups(self, rows: np.ndarray, ways: int) -> dict[tuple[int, ...], float]:
        """The small groups of a single-linkage tree that may be copies, and the chance of each."""
        count = len(rows)
        distances = np.empty(count * (count - 1) // 2)
        _city_blocks(np.ascontiguousarray(self.points[rows], np.float32), distances)
        tree = linkage(distances, "single").tolist()
        members = {leaf: (row,) for leaf, row in enumerate(rows.tolist())}
        found: dict[tuple[int, ...], float] = {}
        apart: set[float] = set()
        for node, (*children, gap, size) in enumerate(tree, count):
            parts = [members.pop(int(child), ()) for child in children]
            if size <= count / 8:
                members[node] = parts[0] + parts[1]
            for child, part in zip(children, parts, strict=True):
                if len(part) > 1 and gap > 0:
                    *halves, link, _ = tree[int(child) - count]
                    chance = min(max(link, self._rounding) / gap, 1) ** ways
                    # Two groups side by side are more often two scans than one.
                    if chance < (_RARE if apart.issuperset(halves) else _POSSIBLE):
                        found[tuple(sorted(part))] = chance
                        apart.add(child)
        return found


@kernel
def _city_blocks(points: np.ndarray, distances: np.ndarray) -> None:
    """Fill in what SciPy's `pdist` gives, which takes several times as long."""
    pair = 0
    for one in range(len(points)):
        for other in range(one + 1, len(points)):
            total = np.float32(0)
            for column in range(points.shape[1]):
                total += abs(points[one, column] - points[other, column])
            distances[pair] = total
            pair += 1
