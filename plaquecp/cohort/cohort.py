"""A study, ready to learn from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plaquecp.cohort.exams import Exam, averaged, pictures
from plaquecp.cohort.predictors import Predictors, pick
from plaquecp.cohort.recipe import Recipe
from plaquecp.errors import InputError


@dataclass(frozen=True)
class Exclusion:
    """A row that is part of no exam."""

    row: int
    id: str
    reason: str
    detail: str = ""


@dataclass(frozen=True)
class Flow:
    """What became of a table's rows."""

    rows: int
    excluded: tuple[Exclusion, ...] = ()
    only_in_table: tuple[str, ...] = ()
    """Ids that the label sheet lacks."""
    only_in_sheet: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Cohort:
    """Exams, labeled or not. Arrays have an entry for each exam, unless they say otherwise."""

    source: str
    """The table's file name."""
    exams: tuple[Exam, ...]
    values: np.ndarray
    """The predictors: a row for each picture, exam by exam."""
    predictors: Predictors
    classes: tuple[str, ...]
    positive: str | None
    """The class that sensitivity is about. Always set where there are two classes."""
    recipe: Recipe | None
    """None for another tool's table."""
    clinical: Mapping[str, np.ndarray]
    """Each picture's `clinical_*` measures, whether or not they are predictors."""
    circumstances: Mapping[str, np.ndarray]
    """What should not tell the label: each exam's file format, scale, site and so on."""
    flow: Flow
    columns: Mapping[str, str]
    """The id, patient, side and visit columns that were named."""
    average_sideless: bool = True
    """Whether a patient's rows with no side were taken for pictures of one plaque."""
    time_unit: str = ""
    notes: tuple[str, ...] = ()
    names_patients: bool = False
    simulated: bool = False

    @cached_property
    def owners(self) -> np.ndarray:
        """The exam that each row of `values` is a picture of."""
        return pictures(self.exams)[1]

    @cached_property
    def means(self) -> np.ndarray:
        """Each exam's predictors, averaged over its pictures."""
        return averaged(self.values, self.owners)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each exam's place in `classes`; -1 where it has no label."""
        places = {label: place for place, label in enumerate(self.classes)}
        return np.array([places.get(exam.label, -1) for exam in self.exams])

    @cached_property
    def labeled(self) -> np.ndarray:
        return self.labels >= 0

    @cached_property
    def patients(self) -> np.ndarray:
        return np.array([exam.patient for exam in self.exams])

    @cached_property
    def baseline(self) -> np.ndarray:
        """Whether no visit of an exam's plaque is known to be earlier."""
        first: dict[int, float] = {}
        for exam in self.exams:
            first[exam.plaque] = np.fmin(exam.time, first.get(exam.plaque, np.nan))
        return np.array([not exam.time > first[exam.plaque] for exam in self.exams])

    @cached_property
    def pool(self) -> np.ndarray:
        """Whether a semi-supervised method learns from an exam without its label.

        Those are the first visits of patients with no label at all. Later visits would let a score
        see its own future, and a labeled patient could not be held out whole.
        """
        return self.baseline & ~np.isin(self.patients, self.patients[self.labeled])

    @property
    def unlabeled_counts(self) -> dict[str, int]:
        """How many exams have no label, by the reason."""
        return dict(Counter(exam.why_unlabeled for exam in self.exams if not exam.label))

    def using(self, features: Sequence[str] = (), *, covariates: bool = False) -> "Cohort":
        """The same exams with other predictors.

        `features` selects as `--features` does, among the cohort's features and its clinical
        measures: `using(["clinical_gsm"])`, or `using(covariates=True)` for the covariates alone.
        """
        held = dict(self.clinical) | dict(
            zip(self.predictors.features, self.values.T, strict=False)
        )
        chosen = Predictors(
            tuple(pick(list(dict.fromkeys([*self.predictors.features, *held])), features)),
            self.predictors.covariates if covariates else (),
        )
        columns = [held[name] for name in chosen.features]
        if covariates:
            columns += list(self.values.T[len(self.predictors.features) :])
        if not columns:
            raise InputError(f"{self.source}: no feature and no covariate is left to predict from.")
        return replace(self, values=np.column_stack(columns), predictors=chosen)
