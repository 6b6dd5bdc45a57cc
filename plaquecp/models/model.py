"""A trained predictor: its training rows, its method, and how its features were made."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from pandas import factorize
from sklearn.pipeline import Pipeline

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.exams import firsts
from plaquecp.cohort.follow_up import Horizon
from plaquecp.cohort.names import folded
from plaquecp.cohort.recipe import Recipe
from plaquecp.columns import FAMILIES
from plaquecp.conformal.classifier import ConformalClassifier
from plaquecp.conformal.probabilities import Calibrator, Probabilities
from plaquecp.errors import InputError
from plaquecp.hashing import row_keys
from plaquecp.models.answers import Answer
from plaquecp.models.method import Method
from plaquecp.models.risk import RiskModel
from plaquecp.models.scores import fit_scorer
from plaquecp.models.source import Source
from plaquecp.models.training import Training
from plaquecp.phrases import listed
from plaquecp.prediction import Prediction
from plaquecp.settings import Settings
from plaquecp.stats.survival import Outcomes


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """Full conformal prediction refits for every new case, so the training rows are the model."""

    method: Method
    training: Training
    recipe: Recipe | None
    """None where another tool made the features."""
    clinical: Mapping[str, np.ndarray]
    """The `clinical_*` measures of each training row, whether or not they are predictors."""
    columns: Mapping[str, str]
    """The columns that were named in training for the label, and for who and when a row shows."""
    views: tuple[str, ...] = ()
    """Those of the training cases, where each had one."""
    simulated: bool = False
    """Whether its training cases were."""
    horizon: Horizon | None = None
    """With one, the model gives risks through `risk`, and has no `classifier`."""
    times: np.ndarray | None = None
    """The follow-up of each training row, where there is a horizon."""
    risk: RiskModel | None = None
    sites: np.ndarray | None = None
    """The site of each training row, where each site is to have a guarantee of its own."""

    @classmethod
    def train(
        cls,
        cohort: Cohort,
        method: Method | None = None,
        by_site: bool = False,
        p: np.ndarray | None = None,
    ) -> "TrainedModel":
        """Keep a cohort's numbers, in an order that says nothing about its ids.

        `p` is the held-out p-values of its labeled exams, if those are known already.
        """
        method = method or Method()
        training = method.training(cohort)
        # Pictures of an exam stay together, and exams and patients are numbered as they come.
        keys, exam_keys = row_keys(training.values), np.zeros(len(cohort.exams), np.uint64)
        np.add.at(exam_keys, training.exams, keys)
        order = np.lexsort((keys, training.exams, training.labels, exam_keys[training.exams]))
        training = training.rows(order)
        training = replace(
            training,
            patients=factorize(training.patients)[0],
            exams=factorize(training.exams)[0],
            pool=training.pool[np.argsort(row_keys(training.pool))],
        )
        rows = np.flatnonzero(cohort.labeled[cohort.owners])[order]
        clinical = {name: values[rows] for name, values in cohort.clinical.items()}
        rest = cohort.columns, cohort.views, cohort.simulated
        model = cls(method, training, cohort.recipe, clinical, *rest)
        if by_site:
            cohort.site_names("--by-site")
            model = replace(model, sites=cohort.sites[cohort.owners][rows])
        if p is not None:
            exams = cohort.owners[rows[training.first_rows]]
            vars(model)["held_out"] = p[np.cumsum(cohort.labeled)[exams] - 1]
        if not (cohort.horizon and (follow_up := cohort.follow_up)):
            return model
        outcome = {"label": follow_up.label_column, "follow-up": follow_up.column}
        times = follow_up.times[cohort.owners][rows]
        model = replace(
            model, columns={**model.columns, **outcome}, horizon=cohort.horizon, times=times
        )
        return model._with_risk()

    @property
    def outcomes(self) -> Outcomes:
        """Of the training exams, where there is a horizon."""
        training = self.training
        assert self.horizon and self.times is not None and training.positive
        events = training.labels == self.classes.index(training.positive)
        each = Outcomes(self.times, events, training.patients, self.horizon.time)
        return each[training.first_rows]

    def _with_risk(self) -> "TrainedModel":
        risk = RiskModel.fit(self.training.means, self.training.predictors, self.outcomes)
        return replace(self, risk=risk)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.training.classes

    @property
    def families(self) -> tuple[str, ...]:
        """What to measure in a new scan."""
        used = {name.partition("_")[0].lower() for name in self.training.predictors.columns}
        return tuple(family for family in FAMILIES if family in used)

    @cached_property
    def settings(self) -> Settings:
        return Settings.from_changes(self.recipe.settings if self.recipe else "")

    @cached_property
    def classifier(self) -> ConformalClassifier:
        return self.method.fit(self.training)

    @cached_property
    def held_out(self) -> np.ndarray:
        """The p-values of each training exam, its patient held out. The model file keeps them."""
        return self.classifier.leave_one_out()[self.training.first_rows]

    @property
    def prevalence(self) -> np.ndarray:
        """The share of each class that the probabilities are for."""
        return self.method.shares(self.training)

    def at(self, prevalence: Mapping[str, float]) -> "TrainedModel":
        """The same model for another `Method.prevalence`, if one is given."""
        if not prevalence:
            return self
        if self.horizon:
            raise InputError("A model with a horizon takes no --prevalence; `calibrate` refits it.")
        method = replace(self.method, prevalence=prevalence)
        method.shares(self.training)  # Refuses what does not suit the classes.
        self.classifier, self._calibrator  # noqa: B018 - Fitted once, for both models.
        model = copy(self)
        vars(model)["method"] = method
        return model

    @cached_property
    def site_models(self) -> "dict[str, TrainedModel]":
        """For each of `sites` with two patients of every class: a model of its own cases."""
        models, training = {}, self.training
        for site in sorted(set(() if self.sites is None else self.sites)):
            own = self.sites == site
            if (local := training.rows(own)).has_every_class:
                others = training.rows(~np.isin(training.patients, local.patients))
                clinical = {name: values[own] for name, values in self.clinical.items()}
                models[site] = replace(
                    self, training=local.borrowing(others), clinical=clinical, sites=None
                )
        return models

    def serving(self, sites: np.ndarray) -> "list[tuple[TrainedModel, np.ndarray]]":
        """The models that answer for cases of these sites, each with a Boolean for each case."""
        found, rest = [], np.ones(len(sites), bool)
        for site, model in self.site_models.items():
            if (own := np.array([folded(each) == folded(site) for each in sites], bool)).any():
                found.append((model.at(dict(zip(self.classes, self.prevalence, strict=True))), own))
                rest &= ~own
        return [*found, (self, rest)] if rest.any() else found

    def probabilities(self, p: np.ndarray) -> Probabilities:
        """Of new cases with these p-values."""
        return self._calibrator.probabilities(p, self.prevalence)

    def has(self, column: str) -> bool:
        """Whether `using` can choose a column."""
        return column in self.clinical or column in self.training.predictors.features

    def using(self, features: Sequence[str], covariates: bool | Sequence[str]) -> "TrainedModel":
        """The same cases and method with other predictors, as in `Cohort.using`."""
        training = self.training
        chosen, values = training.predictors.subset(
            training.values, self.clinical, features, covariates
        )
        pool, borrowed = np.empty((0, values.shape[1])), None
        if set(chosen.columns) <= set(training.predictors.columns):
            pool = training.predictors.subset(training.pool, {}, features, covariates)[1]
            if others := training.borrowed:
                theirs = training.predictors.subset(others.values, {}, features, covariates)[1]
                borrowed = replace(others, predictors=chosen, values=theirs)
        fewer = replace(training, predictors=chosen, values=values, pool=pool, borrowed=borrowed)
        model = replace(self, training=fewer)
        return model._with_risk() if self.horizon else model

    def p_values(self, values: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """A row for each exam, given the exam that each row of `values` is a picture of."""
        return self.classifier.predict_p(values, owners, owners)[firsts(owners)]

    def subject(self, answer: Answer) -> str:
        """The label that an answer's probability and pushes are told of."""
        return (len(self.classes) == 2 and self.training.positive) or answer.prediction

    def cautions(self, confidence: float, uncertain: bool = False) -> list[str]:
        """What limits this model's answers at a confidence."""
        if uncertain or self.horizon:
            return []
        cautions, models = [], {f" of {site}": each for site, each in self.site_models.items()}
        for where, model in (models or {"": self}).items():
            least = np.append(model.classifier.smallest_p_, 1)
            floors = Prediction(np.array([*self.classes, ""]), least[None])
            if len(stuck := np.array(self.classes)[floors.sets(confidence)[0, :-1]]):
                cautions.append(
                    f"The model has too few cases{where} to ever exclude {listed(stuck)} at "
                    f"{confidence * 100:g}% confidence."
                )
        if self.method.semi_supervised:
            cautions.append(
                "Confidence holds for cases like the labeled ones. For cases like the unlabeled "
                "ones, go by the score, or add --uncertain."
            )
        return cautions

    @cached_property
    def source(self) -> Source:
        return Source(self.training)

    @cached_property
    def _calibrator(self) -> Calibrator:
        return Calibrator.fit(self.held_out, self.training.exam_labels, self.training.exam_patients)

    @cached_property
    def scorer(self) -> Pipeline:
        return fit_scorer(self.method, self.training)
