"""From scores to p-values."""

import numpy as np

_TIE = 1e-9


def tie_floor(scores: np.ndarray) -> np.ndarray:
    """The least score that ties with each of `scores`: rounding must not break a tie."""
    return scores * (1 - _TIE * np.sign(scores)) - _TIE


def share_as_strange(scores: np.ndarray, own: np.ndarray, peers: np.ndarray) -> np.ndarray:
    """Per row, the share of `peers` (a mask that holds the case itself) who score `own` or more."""
    as_strange = (scores >= tie_floor(own)[:, None]) & peers
    return np.count_nonzero(as_strange, axis=1) / np.count_nonzero(peers, axis=1)
