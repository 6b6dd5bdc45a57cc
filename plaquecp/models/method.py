"""A conformal predictor, as plain values that can be stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.conformal.classifier import ConformalClassifier
from plaquecp.conformal.notes import FilledIn
from plaquecp.conformal.plain import plain_leave_one_out
from plaquecp.conformal.probabilities import Probabilities, class_shares, held_out_probabilities
from plaquecp.conformal.registry import MEASURES
from plaquecp.errors import InputError
from plaquecp.models.borrowing import Borrowing
from plaquecp.models.training import Training
from plaquecp.phrases import listed


@dataclass(frozen=True)
class Method:
    """A nonconformity measure by name, and the settings of `ConformalClassifier`."""

    name: str = "ridge"
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The measure's. Those not given are filled in with their defaults."""
    pooled: bool = False
    standardize: bool = True
    pca: float | None = None
    inductive_above: int = 1000
    prevalence: Mapping[str, float] = field(default_factory=dict)
    """The share of some classes that probabilities are for. No label means the positive class."""

    def __post_init__(self) -> None:
        if self.name not in MEASURES:
            raise InputError(f"There is no method {self.name}; choose from {listed(MEASURES)}.")
        defaults = MEASURES[self.name]().get_params()
        if unknown := [name for name in self.parameters if name not in defaults]:
            raise InputError(
                f"The method {self.name} has no parameter {listed(unknown)}; "
                f"it has {listed(defaults) or 'none'}."
            )
        object.__setattr__(self, "parameters", defaults | dict(self.parameters))
        MEASURES[self.name](**self.parameters).check()

    @property
    def semi_supervised(self) -> bool:
        return self.name == "s3vm"

    def training(self, cohort: Cohort) -> Training:
        """What this method takes from a cohort."""
        if self.semi_supervised and len(cohort.classes) != 2:
            raise InputError(
                f"{cohort.source}: s3vm needs two classes, not {listed(cohort.classes)}. Name the "
                "uncertain ones with --unlabeled, or join classes with --merge."
            )
        owners = cohort.owners
        pool = cohort.means[cohort.pool] if self.semi_supervised else cohort.values[:0]
        everything = Training(
            *(cohort.classes, cohort.positive, cohort.predictors),
            *(cohort.values, cohort.labels[owners], cohort.patients[owners], owners, pool),
        )
        return everything if cohort.labeled.all() else everything.rows(cohort.labeled[owners])

    def measure(self, training: Training) -> Any:
        parameters = dict(self.parameters)
        # The measure takes the last class for the positive one.
        if parameters.get("positive_share") and training.positive != training.classes[-1]:
            parameters["positive_share"] = 1 - parameters["positive_share"]
        return MEASURES[self.name](**parameters)

    def fit(self, training: Training) -> ConformalClassifier:
        classifier = (Borrowing if training.borrowed else ConformalClassifier)(
            self.measure(training),
            pooled=self.pooled,
            standardize=self.standardize,
            pca=self.pca,
            feature_groups=training.predictors.groups,
            inductive_above=self.inductive_above,
        )
        if isinstance(classifier, Borrowing) and (others := training.borrowed):
            labels = np.array(others.classes)[others.labels]
            classifier.learn_elsewhere(others.values, labels, others.patients, plaques=others.exams)
        classifier.fit(
            training.values,
            np.array(training.classes)[training.labels],
            groups=training.patients,
            plaques=training.exams,
            unlabeled=training.pool if len(training.pool) else None,
        )
        # A cohort's own notes name the missing values by column.
        classifier.notes_ = [note for note in classifier.notes_ if not isinstance(note, FilledIn)]
        return classifier

    def shares(self, training: Training) -> np.ndarray:
        """The prevalence of each class: as given, or else as in training."""
        if "" in self.prevalence and training.positive is None:
            raise InputError(
                f"Say which class --prevalence is of, like {training.classes[-1]}=0.1."
            )
        given = {label or training.positive: share for label, share in self.prevalence.items()}
        sizes = np.array(training.sizes)
        return class_shares(given, training.classes, sizes / sizes.sum())

    def held_out_probabilities(self, training: Training, p: np.ndarray) -> Probabilities:
        """From the held-out p-values of each exam."""
        cases = training.exam_labels, training.exam_patients
        return held_out_probabilities(p, *cases, self.shares(training))

    def plain_calls(self, training: Training) -> np.ndarray:
        """The class that the classifier under the measure gives each row, its patient held out."""
        return np.searchsorted(training.classes, plain_leave_one_out(self.fit(training)))
