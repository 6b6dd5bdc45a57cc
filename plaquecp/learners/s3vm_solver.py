"""The search for the unlabeled rows' labels: label switching (Joachims, 1999), annealed."""

import math
from itertools import product

import numpy as np

from plaquecp.learners.s3vm_hinge import Machine

FIRST_COST = 100.0  # At most, of all unlabeled rows together, times the variance.
GROWTH = 3.0  # Of that cost, from one stage to the next.
MAX_SWITCHES = 16  # Rounds of switching in one stage.
FEW_ROWS = 40  # Up to here one pair of labels can turn the boundary, and refits are cheap.
SEARCH_REFITS = 256  # Enough for every labeling of 10 rows.
ROUGH, FINE = 1e-1, 1e-6  # How far a margin may be from optimal: on the way, and at the end.


def transduce(
    machine: Machine,
    known: np.ndarray,
    pool: np.ndarray,
    positives: int,
    C: float,
    C_unlabeled: float,
) -> np.ndarray:
    """Fit `machine` afresh to the labels `known` (±1, else 0) and return f for every row.

    At every step, `positives` of the rows in `pool` are labeled positive and the others negative.
    """
    machine.reset()
    signs, costs = known.copy(), C * np.abs(known)
    if not len(pool) or not C_unlabeled:
        return machine.solve(signs, costs, FINE)
    ranked = np.where(np.arange(len(pool)) < positives, 1.0, -1.0)
    stages = math.log(C_unlabeled * len(pool) * machine.variance / FIRST_COST, GROWTH)
    scores = machine.solve(signs, costs, ROUGH)
    for stages_left in range(max(2, math.ceil(stages)), -1, -1):
        for switch in range(MAX_SWITCHES):
            order = pool[np.argsort(-scores[pool], kind="stable")]
            if switch and np.array_equal(signs[order], ranked):
                break
            signs[order] = ranked
            costs[order] = C_unlabeled / GROWTH**stages_left
            if stages_left:
                costs[order] *= _sureness(scores[order], positives)
            scores = machine.solve(signs, costs, ROUGH)
    if len(known) <= FEW_ROWS:
        signs = _search(machine, signs, costs, pool)
    return machine.solve(signs, costs, FINE)


def _sureness(descending: np.ndarray, positives: int) -> np.ndarray:
    """From 0 at the cut between the classes to 1 far from it, so that doubtful rows can switch."""
    cut = descending[max(positives - 1, 0) : positives + 1].mean()
    return np.tanh(np.abs(descending - cut) / (descending.std() or 1.0))


def _search(machine: Machine, signs: np.ndarray, costs: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """The best labels found by swapping pairs and refitting, always from the best not yet tried."""

    def objective(labels: tuple[float, ...]) -> float:
        scores = machine.solve(np.array(labels), costs, FINE)
        return machine.dual @ scores / 2 + costs @ (1 - scores * labels).clip(0)

    tried = {tuple(signs): objective(tuple(signs))}
    waiting = list(tried)
    while waiting and len(tried) < SEARCH_REFITS:
        waiting.sort(key=tried.__getitem__, reverse=True)
        labels = np.array(waiting.pop())
        for pair in product(pool[labels[pool] > 0], pool[labels[pool] < 0]):
            swapped = labels.copy()
            swapped[list(pair)] *= -1
            if (key := tuple(swapped)) not in tried:
                tried[key] = objective(key)
                waiting.append(key)
    return np.array(min(tried, key=tried.__getitem__))
