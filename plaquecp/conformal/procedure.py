"""What the ways of ranking a case have in common."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from plaquecp.conformal.measure import Measure
from plaquecp.conformal.preparation import Preparation
from plaquecp.conformal.pvalues import Peers
from plaquecp.grouping import Cases


@dataclass(eq=False)
class Procedure:
    """Its answers are p-values and then the scores behind them: 2 x plaques x labels."""

    name: ClassVar[str]
    cases: Cases
    preparation: Preparation
    measure: Measure
    pooled: bool
    calibration: np.ndarray
    """The plaques that may be ranked among. The others are only learned from."""

    def __post_init__(self) -> None:
        """Draw the folds, or whatever else costs little."""

    @property
    def ranked(self) -> np.ndarray:
        """The plaques among which a new one is ranked."""
        return self.calibration

    @cached_property
    def peers(self) -> Peers:
        return self._peers(self.ranked)

    def assess(self, X: np.ndarray, depth: int) -> np.ndarray:
        """The answers for new plaques, each the mean of `depth` pictures."""
        raise NotImplementedError

    def held_out(self) -> np.ndarray:
        """The answers for the plaques in `calibration`, each with its patient held out."""
        raise NotImplementedError

    def plain_leave_one_out(self) -> np.ndarray:
        """The label that the underlying classifier gives each plaque, its patient held out."""
        return self.held_out()[1].argmin(axis=1)

    def _peers(self, ranked: np.ndarray) -> Peers:
        return Peers(self.cases, ranked, self.preparation.n_classes, self.pooled)

    def _blank(self, plaques: int) -> np.ndarray:
        return np.full((2, plaques, self.preparation.n_classes), np.nan)
