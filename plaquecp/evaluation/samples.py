"""Random parts of a study, which keep patients whole and classes in proportion."""

import numpy as np

from plaquecp.hashing import deal, mix, places, row_keys
from plaquecp.models.training import Training


class Sampler:
    """Draws by the patients' content, so the order of a table plays no part.

    A draw is a Boolean for each exam. A patient belongs to the rarest of their classes.
    """

    def __init__(self, training: Training) -> None:
        self._training, self.means, self.labels = training, training.means, training.exam_labels
        self.patients = np.unique(training.exam_patients, return_inverse=True)[1]
        self._sizes = np.array(training.sizes)
        common_first = np.argsort(-self._sizes, kind="stable")
        self._classes = np.empty(self.patients.max() + 1, int)
        for label in common_first:
            self._classes[self.patients[self.labels == label]] = label
        self._keys = deal(row_keys(self.means), self.patients)[1]

    def share(self, share: float | np.ndarray, seed: int = 0) -> np.ndarray:
        """That share of each class's patients, rounded up."""
        counts = np.ceil(share * np.bincount(self._classes, minlength=len(self._sizes)))
        turns = places(self._classes, mix(self._keys + np.uint64(seed)))
        return (turns < counts[self._classes])[self.patients]

    def about(self, cases: int, most: float = 1, seed: int = 0) -> np.ndarray:
        """Up to about so many cases, divided evenly among classes, and `most` of each class."""
        return self.share(np.minimum(cases / len(self._sizes) / self._sizes.clip(1), most), seed)

    def training(self, drawn: np.ndarray) -> Training:
        return self._training.rows(drawn[np.unique(self._training.exams, return_inverse=True)[1]])
