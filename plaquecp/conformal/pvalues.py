"""From scores to p-values."""

import numpy as np

_TIE = 1e-9


def tie_floor(scores: np.ndarray) -> np.ndarray:
    """The least score that ties with each of `scores`: rounding must not break a tie."""
    return scores * (1 - _TIE * np.sign(scores)) - _TIE


def share_as_strange(scores: np.ndarray, cases: np.ndarray, peers: np.ndarray) -> np.ndarray:
    """For each row's case, the share of its `peers` (a mask) and itself that score no lower."""
    itself = np.arange(len(cases)), cases
    peers[itself] = True
    as_strange = (scores >= tie_floor(scores[itself])[:, None]) & peers
    return as_strange.sum(axis=1) / peers.sum(axis=1)
