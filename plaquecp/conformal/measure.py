"""What a nonconformity measure is given, and what it must do.

A measure is a subclass of `Measure` whose constructor only stores parameters. It needs one method,
`learn`. Overriding `scores` or `plain` buys speed, or leaves a member out of its own score.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator

from plaquecp.errors import InputError

Scorer = Callable[[np.ndarray], np.ndarray]
"""Rows in; out, how strange each row would be under each label (rows x classes). Never NaN."""


@dataclass(frozen=True, eq=False)
class Bag:
    """Cases in the order of their content hashes, already imputed, scaled and projected."""

    X: np.ndarray
    y: np.ndarray
    """Labels from 0 to `n_classes - 1`. A class may have no member."""
    n_classes: int
    keys: np.ndarray
    """The members' hashes, ascending. Equal keys mean identical features."""
    groups: np.ndarray
    """The number of each column's feature group."""
    unlabeled: np.ndarray
    """The fixed pool, transformed like `X`; maybe no rows. It is never ranked."""
    patients: np.ndarray
    """A number that the plaques of one patient share."""

    def relabeled(self, members: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """A row of labels per trial: the bag's own, but for `members[t]`, who has `labels[t]`."""
        labelings = np.tile(self.y, (len(members), 1))
        labelings[np.arange(len(members)), members] = labels
        return labelings

    def in_order(self, labelings: np.ndarray) -> np.ndarray:
        """Sort the labels of identical members, so that no learner can tell which one is new."""
        if (self.keys[1:] != self.keys[:-1]).all():
            return labelings
        offset = np.searchsorted(self.keys, self.keys) * (self.n_classes + 1)
        return np.sort(labelings + offset, axis=-1) - offset

    def without(self, member: int) -> "Bag":
        kept = np.arange(len(self.y)) != member
        parts = ("X", "y", "keys", "patients")
        return replace(self, **{part: getattr(self, part)[kept] for part in parts})


class Measure(BaseEstimator):
    """Scores the members of a bag: the higher, the stranger."""

    description: ClassVar[str] = "a measure of the user's own"
    """Completes "a nonconformity measure based on", in a report's methods."""
    capacity: ClassVar[int | None] = None
    """The most cases that inductive and cross-conformal prediction hand to `learn`."""

    @property
    def steady(self) -> bool:
        """Whether it looks at ranks alone, and rounding noise must not move its answers."""
        return False

    def check(self) -> None:
        """Raise `InputError` if a parameter is out of range."""

    def learn(self, bag: Bag) -> Scorer:
        """Fit on `bag`. The result must depend on nothing else: no warm start, no free seed."""
        raise NotImplementedError

    def scores(self, bag: Bag, members: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Every member's score in each trial of `bag.relabeled` (trials x members).

        A trial's scores must follow from its labeling alone, whichever member was relabeled.
        """
        everyone = np.arange(len(bag.y))
        return np.array(
            [
                self.learn(replace(bag, y=bag.in_order(y)))(bag.X)[everyone, y]
                for y in bag.relabeled(members, labels)
            ]
        )

    def plain(self, bag: Bag, members: np.ndarray) -> np.ndarray:
        """The label that the underlying classifier gives each of `members`, fitted without it."""
        return np.array([self.learn(bag.without(m))(bag.X[[m]]).argmin() for m in members])

    def _require_count(self, name: str, least: int) -> None:
        value = getattr(self, name)
        if not isinstance(value, Integral) or int(value) < least:
            raise InputError(f"`{name}` must be a whole number from {least} up, not {value!r}.")

    def _require_positive(self, name: str) -> None:
        value = getattr(self, name)
        if not isinstance(value, Real) or not 0 < float(value) < np.inf:
            raise InputError(f"`{name}` must be a positive number, not {value!r}.")


def own(table: np.ndarray, labelings: np.ndarray) -> np.ndarray:
    """From `table`, whose last axis is the class, take each member's entry for its own label."""
    return np.take_along_axis(table, labelings[..., None], axis=-1)[..., 0]


def checked(scores: np.ndarray, measure: Measure) -> np.ndarray:
    """Refuse NaN, which would rank a case as stranger than all others."""
    if np.isnan(scores).any():
        raise InputError(f"The measure {measure!r} gave a score that is not a number.")
    return scores
