"""The semi-supervised SVM measure. The pool shapes the boundary; only labeled cases are ranked."""

import numpy as np

from plaquecp.conformal.measure import Bag, Measure, Scorer, own
from plaquecp.learners.s3vm_problem import ABSENT, UNLABELED, Parameters, Problem

MAX_POOL = 2000
"""Every trial refits on the pool, so a larger one is thinned to its first rows by content hash."""


class S3VM(Parameters, Measure):
    """-y f(x) of a `SemiSupervisedSVM`, whose parameters it takes, with the case's own pull off f.

    The pull orders the many cases that lie on the margin. The problem is not convex, so every
    labeling is solved from the start: resuming from a fit without the new case would single it out.
    """

    description = "a semi-supervised support vector machine"
    capacity = 4000

    def check(self) -> None:
        self._check_ranges()

    def learn(self, bag: Bag) -> Scorer:
        problem, pool = self._problem(bag)
        boundary = problem.boundary(np.append(bag.y, pool))
        return lambda X: _strangeness(boundary(X))

    def scores(self, bag: Bag, members: np.ndarray, labels: np.ndarray) -> np.ndarray:
        problem, pool = self._problem(bag)
        twins = np.searchsorted(bag.keys, bag.keys) * bag.n_classes
        scores = np.empty((len(members), len(bag.y)))
        for trial, y in enumerate(bag.relabeled(members, labels)):
            ordered = bag.in_order(y)
            values, pulls = problem.solve(np.append(ordered, pool))
            strangeness = own(_strangeness((values - pulls)[: len(y)]), ordered)
            # The solver may split the weight of identical cases any way, so they share one score.
            total, count = (np.bincount(twins + ordered, w)[twins + y] for w in (strangeness, None))
            scores[trial] = total / count
        return scores

    def plain(self, bag: Bag, members: np.ndarray) -> np.ndarray:
        problem, pool = self._problem(bag)
        values = [
            problem.solve(np.append(y, pool))[0][member]
            for member, y in zip(members, bag.relabeled(members, np.array(ABSENT)), strict=True)
        ]
        return _strangeness(np.array(values)).argmin(axis=1)

    def _problem(self, bag: Bag) -> tuple[Problem, np.ndarray]:
        """The problem on the members and then the pool, and the pool's codes."""
        pool = bag.unlabeled[:MAX_POOL]
        rows = np.vstack([bag.X, pool])
        problem = Problem(self, rows, bag.n_classes, ties=np.arange(len(rows)))
        return problem, np.full(len(pool), UNLABELED)


def _strangeness(values: np.ndarray) -> np.ndarray:
    """From decision values, how strange each row is under each label."""
    return np.hstack([values, -values]) if values.shape[1] == 1 else -values
