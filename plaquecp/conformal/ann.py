"""The neural network measure."""

from typing import Literal

import numpy as np

from plaquecp.conformal.measure import Bag, Measure, Scorer, own
from plaquecp.errors import InputError
from plaquecp.learners import network
from plaquecp.prediction import best_rival

_NETWORKS_AT_ONCE = 288


class ANN(Measure):
    """A network with `hidden` sigmoid units (0: no hidden layer) and an output per class.

    `score` is "output" for 1 - o_true, or "ratio" for max(o_other) / o_true. Both are ranked on a
    logarithmic scale, where saturated outputs do not tie.
    """

    description = "a neural network"
    capacity = 4000

    def __init__(self, hidden: int = 5, score: Literal["output", "ratio"] = "output") -> None:
        self.hidden = hidden
        self.score = score

    def check(self) -> None:
        self._require_count("hidden", 0)
        if self.score not in ("output", "ratio"):
            raise InputError(f"`score` must be 'output' or 'ratio', not {self.score!r}.")

    def learn(self, bag: Bag) -> Scorer:
        unit = _unit(bag)
        trained = network.train(bag.X / unit, bag.y[None], self.hidden, bag.n_classes)
        return lambda X: self._strangeness(trained.logits(X / unit)[0])

    def scores(self, bag: Bag, members: np.ndarray, labels: np.ndarray) -> np.ndarray:
        labelings = bag.relabeled(members, labels)
        return own(self._strangeness(self._logits(bag, labelings)), labelings)

    def plain(self, bag: Bag, members: np.ndarray) -> np.ndarray:
        logits = self._logits(bag, bag.relabeled(members, np.full(len(members), -1)))
        return logits[np.arange(len(members)), members].argmax(axis=1)

    def _logits(self, bag: Bag, labelings: np.ndarray) -> np.ndarray:
        cuts = range(_NETWORKS_AT_ONCE, len(labelings), _NETWORKS_AT_ONCE)
        X = bag.X / _unit(bag)
        return np.concatenate(
            [
                network.train(X, block, self.hidden, bag.n_classes).logits(X)
                for block in np.split(bag.in_order(labelings), cuts)
            ]
        )

    def _strangeness(self, logits: np.ndarray) -> np.ndarray:
        if self.score == "output":
            return -logits
        log_outputs = -np.logaddexp(0, -logits)
        return best_rival(log_outputs) - log_outputs


def _unit(bag: Bag) -> float:
    """The inputs' typical size. At a fixed learning rate, tiny inputs would teach nothing."""
    return float(np.sqrt(np.mean(bag.X**2))) or 1.0
