"""A trained predictor: its training rows, its method, and how its features were made."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from pandas import factorize
from sklearn.pipeline import Pipeline

from plaquecp.cohort.circumstances import sites_of
from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.exams import Exam, Identities, averaged, firsts, pictures
from plaquecp.cohort.follow_up import Horizon
from plaquecp.cohort.gaps import filled_in_note
from plaquecp.cohort.names import folded, listed
from plaquecp.cohort.outside import Reading, outside_cohort
from plaquecp.cohort.predictors import Covariate, drop_infinities
from plaquecp.cohort.recipe import Recipe, recipes
from plaquecp.cohort.request import Request
from plaquecp.cohort.table import Table, TableSource, read_columns
from plaquecp.columns import FAMILIES
from plaquecp.conformal.classifier import ConformalClassifier
from plaquecp.conformal.probabilities import Calibrator, Probabilities
from plaquecp.errors import InputError
from plaquecp.hashing import row_keys
from plaquecp.models.answers import Answer, conformal_answers
from plaquecp.models.checks import Check
from plaquecp.models.explanations import Explainer, named_groups
from plaquecp.models.method import Method, Training
from plaquecp.models.risk import RiskModel
from plaquecp.models.scores import fit_scorer, resembled
from plaquecp.models.source import Source, among
from plaquecp.models.trajectories import changes, trace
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
            exams = cohort.owners[rows[firsts(training.exams)]]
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
        return each[firsts(training.exams)]

    def _with_risk(self) -> "TrainedModel":
        means = averaged(self.training.values, self.training.exams)
        return replace(self, risk=RiskModel.fit(means, self.training.predictors, self.outcomes))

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
        return self.classifier.leave_one_out()[firsts(self.training.exams)]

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

    def table(
        self, features: TableSource, sheet: "TableSource | None" = None, name: str = "the table"
    ) -> Table:
        """New cases, and maybe a sheet of their covariates, with columns named as in training."""
        extra = None if sheet is None else read_columns(sheet, self.columns, "the sheet")
        table = Table(read_columns(features, self.columns, name), extra, self.columns)
        return table.without_absent_roles()

    def cohort(self, table: Table, request: Request, with_seen: bool = False) -> Cohort:
        """The labeled cases of a table, as `answers` reads them, less those of its own patients."""
        table = Table(table.sheet, table.extra, {**table.named, **request.columns})
        values, problems = self._read(table, Identities(table))
        seen = np.zeros(len(values), bool)
        if len(problems) < len(table) and not with_seen:
            seen = among(values, self.training.with_borrowed().values)
            # A few predictors, such as covariates alone, do not tell cases apart.
            if measures := [name for name in self.clinical if table.sheet.find(name) == name]:
                known = np.column_stack([self.clinical[name] for name in measures])
                seen |= among(table.matrix(measures)[0], known)
        fixed = self.training.predictors, self.classes, self.training.positive, self.recipe
        request = replace(request, horizon=self.horizon.time if self.horizon else None)
        read = Reading(*fixed, values, problems, seen, self.horizon)
        cohort, notes = outside_cohort(table, request, read), []
        if "label" in self.columns and "label" not in table.named:
            notes.append(
                f"The model learned the column {self.columns['label']}, which these cases lack. "
                "Check that their labels mean the same."
            )
        if self.sites is not None and not with_seen and self.serving(cohort.sites)[-1][0] is self:
            notes.append(
                f"Cases that are not of {listed(self.site_models)} are ranked among all the "
                "model's sites together. `plaquecp predict` makes no promise for them."
            )
        return replace(cohort, notes=(*cohort.notes, *notes))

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

    def answers(
        self,
        table: Table,
        confidence: float = 0.95,
        uncertain: bool = False,
        same_source: bool = False,
        explained: bool = False,
    ) -> list[Answer]:
        """An answer for each row of a feature table. A row that cannot be predicted says why.

        Pictures of one plaque at one visit are averaged, as in training, and share their answer.
        `uncertain` cases are like the unlabeled pool of `s3vm`, and get a score only.
        Unless they are known to be of the `same_source`, cases that differ get no promise.
        `explained` answers have their `pushes`.
        """
        self.check(confidence, uncertain)
        who = Identities(table)
        values, problems = self._read(table, who)
        answers = {row: Answer(table.ids[row], error=why) for row, why in problems.items()}
        usable = [row for row in range(len(table)) if row not in problems]
        everyone, sites = who.exams(usable), sites_of(table)
        for model, own in self.serving(sites[[exam.rows[0] for exam in everyone]]):
            exams = list(compress(everyone, own))
            found = model._answer(exams, values, confidence, uncertain)
            checks = [Check("skipped")] * len(exams)
            if not same_source:
                checks = model._checks(exams, values, sites, found)
            found = list(map(Answer.checked, found, checks))
            if explained:
                found = model._explained(exams, values, found)
            for exam, answer in zip(exams, found, strict=True):
                answers |= {row: replace(answer, id=table.ids[row]) for row in exam.rows}
        return [answers[row] for row in range(len(table))]

    def check(self, confidence: float, uncertain: bool) -> None:
        """Refuse options that no case could be predicted with."""
        if not 0 < confidence < 1:
            raise InputError(
                f"The confidence must be between 0 and 1, like 0.95, not {confidence:g}."
            )
        if uncertain and not self.method.semi_supervised:
            raise InputError("--uncertain needs a model that was trained with --method s3vm.")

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

    def _read(self, table: Table, who: Identities) -> tuple[np.ndarray, dict[int, str]]:
        """Each row's predictors, and why some rows cannot be used."""
        problems = {row: error for row, error in enumerate(table.errors) if error}
        if len(problems) == len(table):
            return np.empty((len(table), 0)), problems
        predictors, path = self.training.predictors, table.sheet.path
        names = table.spellings(predictors.features)
        if missing := [
            want for want, name in zip(predictors.features, names, strict=True) if not name
        ]:
            raise InputError(
                f"{path} lacks {len(missing)} of the model's {len(names)} features "
                f"({listed(missing, 4)}). Measure the cases as the training cases were measured."
            )
        if self.recipe and not table.is_ours:
            raise InputError(
                f"{path} does not say how its features were made, so they may not be comparable "
                "with the model's. Keep the columns that `plaquecp extract` writes."
            )
        values, faults = table.matrix(names)
        drop_infinities(values)
        found = self._too_incomplete(np.isnan(values)) | faults
        if self.recipe:
            objections = map(self.recipe.objection, recipes(table))
            found |= {row: objection for row, objection in enumerate(objections) if objection}
        for row, view in enumerate(who.views if self.views else ()):
            if view and view not in self.views:
                found[row] = f"Its view is {view}, and the model knows {listed(self.views)}."
        if predictors.covariates:
            blocks, faults = zip(
                *(_covariate(table, c) for c in predictors.covariates), strict=True
            )
            values = np.hstack([values, *blocks])
            blank = np.flatnonzero(np.isnan(values).all(axis=1)).tolist()
            found = dict(ChainMap(found, *faults, dict.fromkeys(blank, "It has no covariate.")))
        problems = found | problems
        usable = [row for row in range(len(table)) if row not in problems]
        for row, (first, agree) in who.repeated_ids(usable, values).items():
            if not agree:
                problems[row] = problems[first] = "Another row has this id and other values."
        return values, problems

    def _too_incomplete(self, missing: np.ndarray) -> dict[int, str]:
        """Rows that lack most of a group which every training case has: filled in, they would
        pass for typical."""
        count = missing.shape[1]
        groups = np.array(self.training.predictors.groups[:count])
        always = ~np.isnan(self.training.values[:, :count]).any(axis=0)
        found: dict[int, str] = {}
        for group in np.unique(groups[always]):
            lacking = missing[:, always & (groups == group)].mean(axis=1) > 0.5
            kind = "" if group == "other" else f" {group}"
            why = f"It lacks most of the{kind} features that every training case has."
            found |= dict.fromkeys(np.flatnonzero(lacking).tolist(), why)
        empty = np.flatnonzero(missing.all(axis=1) & (count > 0)).tolist()
        return found | dict.fromkeys(empty, "It has no feature values.")

    def _answer(
        self, exams: list[Exam], values: np.ndarray, confidence: float, uncertain: bool
    ) -> list[Answer]:
        rows, owners = pictures(exams)
        values = values[rows]
        means, patients = averaged(values, owners), np.array([exam.patient for exam in exams])
        seen = np.isin(np.arange(len(exams)), owners[among(values, self.training.values)])
        sure = ~np.isin(patients, patients[among(means, self.training.pool)]) & (not uncertain)
        if not sure.all():
            values, owners = values[sure[owners]], owners[sure[owners]]
        if self.risk:
            found = iter([Answer(risk=risk) for risk in self.risk.risks(means).tolist()])
        else:
            p = self.p_values(values, owners)
            found = iter(conformal_answers(self.classes, p, self.probabilities(p), confidence))
            # A small class allows no less.
            low = np.maximum(1 - confidence, self.classifier.smallest_p_) + 1e-12
        answers = []
        for place, exam in enumerate(exams):
            answer = next(found) if sure[place] else Answer()
            odd = bool(answer.p and (list(answer.p.values()) <= low).all())
            notes = []
            if len(exam.rows) > 1:
                notes.append(f"the mean of {len(exam.rows)} pictures")
            if seen[place]:
                notes.append("a training case, so this answer is optimistic")
            if not sure[place]:
                notes.append("an uncertain case, which gets a score only")
            if filled := filled_in_note(self.training.predictors, means[place]):
                notes.append(filled)
            answers.append(replace(answer, unlike=odd, notes=tuple(notes)))
        if not self.method.semi_supervised:
            return answers
        scores = self.scorer.decision_function(means)
        change = changes(trace(exams, scores))
        return [
            replace(
                a, score=s, resembles=resembled(s, self.training), score_change=change.get(place)
            )
            for place, (a, s) in enumerate(zip(answers, scores.tolist(), strict=True))
        ]

    def _explained(
        self, exams: list[Exam], values: np.ndarray, answers: list[Answer]
    ) -> list[Answer]:
        """An answer without a probability or a risk has nothing to explain."""
        rows, owners = pictures(exams)
        means = averaged(values[rows], owners)
        groups = named_groups(self.training.predictors, self.recipe is not None)
        members = np.array(list(groups.values()))
        if self.risk:
            pushes = self.risk.contributions(means) @ members.T
        else:
            known = self.probabilities(self.held_out).value
            by_class = Explainer(self.method, self.training, members, known).pushes(means)
            positive = self.training.positive if len(self.classes) == 2 else None
            toward = np.searchsorted(self.classes, [positive or a.prediction for a in answers])
            pushes = by_class[np.arange(len(exams)), :, toward]
        return [
            replace(answer, pushes=dict(zip(groups, own.tolist(), strict=True)))
            if answer.probability or answer.risk is not None
            else answer
            for answer, own in zip(answers, pushes, strict=True)
        ]

    def _checks(
        self, exams: list[Exam], values: np.ndarray, sites: np.ndarray, answers: list[Answer]
    ) -> list[Check]:
        if self.sites is not None:
            return [Check("other site", sites=tuple(self.site_models))] * len(exams)
        promised = np.array([bool(answer.p) or answer.risk is not None for answer in answers])
        return self._source.checks(
            exams, values, sites, among(values, self.training.values), promised
        )

    @cached_property
    def _source(self) -> Source:
        return Source(self.training)

    @cached_property
    def _calibrator(self) -> Calibrator:
        training, each = self.training, firsts(self.training.exams)
        return Calibrator.fit(self.held_out, training.labels[each], training.patients[each])

    @cached_property
    def scorer(self) -> Pipeline:
        return fit_scorer(self.method, self.training)


def _covariate(table: Table, covariate: Covariate) -> tuple[np.ndarray, dict[int, str]]:
    if not (column := table.column(covariate.name, or_empty=True)):
        raise InputError(
            f"The model needs the covariate {covariate.name}, and these cases have no such column. "
            "Give a sheet that has it: with --sheet to predict, or else with --labels."
        )
    values, faults = covariate.encode(column)
    if column.rows is not None:
        absent = f"{column.sheet.path.name} does not list it, and the model needs its covariates."
        faults |= {row: absent for row, found in enumerate(table.matches) if not found}
    return values, faults
