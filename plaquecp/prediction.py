"""What follows from p-values: forced prediction, confidence, credibility and sets."""

from dataclasses import dataclass

import numpy as np

from plaquecp.errors import InputError


@dataclass(frozen=True, eq=False)
class Prediction:
    """The p-values `p` of some cases (rows) for each of `classes` (columns).

    Examples
    --------
    >>> Prediction(["a", "b"], [[0.8623, 0.0145]]).sets(0.95).tolist()
    [[True, False]]
    """

    classes: np.ndarray
    p: np.ndarray

    def __post_init__(self) -> None:
        object.__setattr__(self, "classes", np.asarray(self.classes))
        object.__setattr__(self, "p", np.asarray(self.p, dtype=float))
        if self.p.ndim != 2 or self.p.shape[1] != len(self.classes) or len(self.classes) < 2:
            raise InputError("p-values need a row per case and a column per class, two or more.")
        if not ((self.p >= 0) & (self.p <= 1)).all():
            raise InputError("p-values must lie between 0 and 1.")

    @property
    def forced(self) -> np.ndarray:
        """The label with the largest p-value; of equals, the first in `classes`."""
        return self.classes[self.p.argmax(axis=1)]

    @property
    def confidence(self) -> np.ndarray:
        """The highest level at which the forced label stands alone."""
        return 1 - np.sort(self.p, axis=1)[:, -2]

    @property
    def credibility(self) -> np.ndarray:
        """The largest p-value: low for a case that resembles no class."""
        return self.p.max(axis=1)

    def sets(self, confidence: float = 0.95) -> np.ndarray:
        """Which labels stay in each case's set (cases x classes).

        The label with the largest p-value always does, and so does any that ties with it.
        """
        if not 0 < confidence < 1:
            raise InputError(f"Confidence must be between 0 and 1, as in 0.95, not {confidence}.")
        significance = round(1 - confidence, 12)  # In floats, 1 - 0.9 falls short of 0.1.
        return (self.p > significance) | (self.p == self.credibility[:, None])


def best_rival(support: np.ndarray) -> np.ndarray:
    """For each class along the last axis, the largest support among the other classes."""
    ordered = np.sort(support, axis=-1)
    return np.where(support == ordered[..., -1:], ordered[..., -2:-1], ordered[..., -1:])
