"""A study, ready to learn from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from plaquecp.cohort.exams import Exam, at_first_visit, averaged, pictures
from plaquecp.cohort.follow_up import FollowUp, Horizon
from plaquecp.cohort.predictors import Covariate, Predictors
from plaquecp.cohort.recipe import Recipe
from plaquecp.cohort.request import Request
from plaquecp.errors import InputError
from plaquecp.phrases import listed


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
    sites: np.ndarray
    """Each exam's site, or its value in the column to hold out; empty where there is none."""
    flow: Flow
    columns: Mapping[str, str]
    """The columns that were named for who and when a row shows."""
    time_unit: str = ""
    notes: tuple[str, ...] = ()
    names_patients: bool = False
    simulated: bool = False
    follow_up: FollowUp | None = None
    characteristics: Mapping[Covariate, np.ndarray] = field(default_factory=dict)
    """Columns that only describe the exams, encoded as covariates are."""
    request: Request = field(default_factory=Request)
    """What was asked for, which a report repeats."""

    @property
    def horizon(self) -> Horizon | None:
        """With one, the positive class is an event, and every other case is censored."""
        return self.follow_up.horizon if self.follow_up else None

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
    def sizes(self) -> list[int]:
        """The labeled exams of each class."""
        return np.bincount(self.labels[self.labeled], minlength=len(self.classes)).tolist()

    @property
    def scarce_classes(self) -> list[str]:
        """Those with fewer than the two patients that training needs."""
        patients = (set(self.patients[self.labels == place]) for place in range(len(self.classes)))
        return [label for label, own in zip(self.classes, patients, strict=True) if len(own) < 2]

    @cached_property
    def patients(self) -> np.ndarray:
        return np.array([exam.patient for exam in self.exams])

    @property
    def labeled_patients(self) -> int:
        return len(set(self.patients[self.labeled]))

    @property
    def views(self) -> tuple[str, ...]:
        """Those of the labeled exams; none unless each has one."""
        views = {exam.view for exam in self.exams if exam.label}
        return () if "" in views else tuple(sorted(views))

    @cached_property
    def baseline(self) -> np.ndarray:
        """Whether no visit of an exam's plaque is known to be earlier."""
        return at_first_visit(self.exams, self.exams)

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

    def measure(self, name: str) -> np.ndarray:
        """A clinical measure or a feature of each labeled exam. All NaN if there is none such."""
        columns = dict(zip(self.predictors.features, self.values.T, strict=False))
        column = (columns | dict(self.clinical)).get(name, np.full(len(self.values), np.nan))
        return averaged(column[:, None], self.owners)[self.labeled, 0]

    def site_names(self, option: str) -> list[str]:
        """The sites of the labeled exams, for an option that needs each of them to have one."""
        if lacking := [e.ids[0] for e in compress(self.exams, self.labeled & (self.sites == ""))]:
            raise InputError(
                f"{self.source}: {option} needs a value for every labeled case, and there is none "
                f"for {listed(lacking, 3)}. Fill it in, or leave those cases out."
            )
        return sorted(set(self.sites[self.labeled]))

    def only(self, exams: np.ndarray) -> "Cohort":
        """Some of the exams, chosen by a Boolean for each."""
        rows = exams[self.owners]
        return replace(
            self,
            exams=tuple(compress(self.exams, exams)),
            values=self.values[rows],
            clinical={name: values[rows] for name, values in self.clinical.items()},
            circumstances={name: cells[exams] for name, cells in self.circumstances.items()},
            characteristics={each: cells[exams] for each, cells in self.characteristics.items()},
            sites=self.sites[exams],
            follow_up=self.follow_up[exams] if self.follow_up else None,
        )

    def using(
        self, features: Sequence[str] = (), *, covariates: bool | Sequence[str] = False
    ) -> "Cohort":
        """The same exams with other predictors.

        `features` selects as `--features` does, among the cohort's features and its clinical
        measures: `using(["clinical_gsm"])`, or `using(covariates=True)` for the covariates alone.
        """
        chosen, values = self.predictors.subset(self.values, self.clinical, features, covariates)
        return replace(self, values=values, predictors=chosen)
