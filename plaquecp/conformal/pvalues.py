"""From scores to p-values."""

import numpy as np

from plaquecp.grouping import Cases

_TIE = 1e-9
NEW = -1
"""The number of a patient who is not among the training patients."""


def tie_floor(scores: np.ndarray) -> np.ndarray:
    """The least score that ties with each of `scores`: rounding must not break a tie."""
    return scores * (1 - _TIE * np.sign(scores)) - _TIE


class Peers:
    """The plaques that a case is ranked among under each label, and how much each one counts.

    A case is ranked twice: with every patient counting once (Lee, Barber and Willett, 2023), and
    with every plaque counting once. The larger p-value bounds the error over patients and over
    plaques. With one plaque to a patient the two are the same.
    """

    def __init__(self, cases: Cases, ranked: np.ndarray, n_classes: int, pooled: bool) -> None:
        self.members = ranked[:, None] & ((cases.y[:, None] == np.arange(n_classes)) | pooled)
        """Plaques x labels."""
        counts = np.zeros((cases.n_patients + 1, n_classes))  # The last row is for `NEW`.
        np.add.at(counts, cases.patient, self.members)
        self.weights = np.array([self.members / counts[cases.patient].clip(1), self.members])
        """The two rankings x plaques x labels."""
        sums = np.array([counts > 0, counts, counts**2])
        self._others = sums.sum(axis=1, keepdims=True) - sums

    @property
    def patients(self) -> np.ndarray:
        """How many patients each label is ranked among."""
        return self._others[0, NEW].astype(int)

    @property
    def smallest_p(self) -> np.ndarray:
        """The p-values of a new case that is stranger than all its peers."""
        return self.p_values(np.zeros(2), NEW)

    def p_values(self, as_strange: np.ndarray, patient: np.ndarray | int) -> np.ndarray:
        """From the weight of the other patients' plaques that are as strange, in each ranking."""
        patients, plaques, squares = self._others[:, patient]
        by_patient, by_plaque = as_strange.round(9)  # Three thirds make one.
        # The case's patient may have more plaques as strange: as many as a typical plaque's has.
        own = (squares / plaques.clip(1)).clip(1)
        return np.maximum((by_patient + 1) / (patients + 1), (by_plaque + own) / (plaques + own))
