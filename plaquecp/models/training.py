"""The labeled rows of a study, without their ids."""

from dataclasses import dataclass, replace

import numpy as np

from plaquecp.cohort.exams import averaged, firsts
from plaquecp.cohort.predictors import Predictors

BORROW_FROM = 8
"""Times the local patients. Four times as many gave no more certainty, only one more input."""


@dataclass(frozen=True, eq=False)
class Training:
    """The numbers that a predictor learns from."""

    classes: tuple[str, ...]
    positive: str | None
    predictors: Predictors
    values: np.ndarray
    """A row for each picture. The pictures of one exam follow each other."""
    labels: np.ndarray
    """Each row's place in `classes`."""
    patients: np.ndarray
    exams: np.ndarray
    """Each row's exam, as a rising number."""
    pool: np.ndarray
    """Unlabeled rows, for a semi-supervised method."""
    borrowed: "Training | None" = None
    """The cases of other sites. They are learned from, and no new case is ranked among them."""

    @property
    def first_rows(self) -> np.ndarray:
        """Of each exam."""
        return firsts(self.exams)

    @property
    def exam_labels(self) -> np.ndarray:
        return self.labels[self.first_rows]

    @property
    def exam_patients(self) -> np.ndarray:
        return self.patients[self.first_rows]

    @property
    def means(self) -> np.ndarray:
        """Each exam's predictors, averaged over its pictures."""
        return averaged(self.values, self.exams)

    @property
    def sizes(self) -> list[int]:
        """The exams of each class."""
        return np.bincount(self.exam_labels, minlength=len(self.classes)).tolist()

    @property
    def has_every_class(self) -> bool:
        """With the two patients that training needs."""
        labels = np.unique(np.column_stack([self.labels, self.patients]), axis=0)[:, 0]
        return bool(np.bincount(labels, minlength=len(self.classes)).min() >= 2)

    def borrowing(self, others: "Training") -> "Training":
        """With `others` borrowed from, if there are enough of them to be of use."""
        others = replace(others, pool=self.pool[:0])
        many = len(set(others.patients)) >= BORROW_FROM * len(set(self.patients))
        return replace(self, borrowed=others if many and others.has_every_class else None)

    def with_borrowed(self) -> "Training":
        """Its own rows and the borrowed ones, as one."""
        if not (others := self.borrowed):
            return self
        return replace(
            self,
            values=np.vstack([self.values, others.values]),
            labels=np.append(self.labels, others.labels),
            patients=np.append(self.patients, others.patients + self.patients.max() + 1),
            exams=np.append(self.exams, others.exams + self.exams.max() + 1),
            borrowed=None,
        )

    def rows(self, index: np.ndarray) -> "Training":
        """Some of the labeled rows."""
        parts = ("values", "labels", "patients", "exams")
        return replace(self, **{part: getattr(self, part)[index] for part in parts})
