"""A model's answer for each row of a table of new cases."""

from dataclasses import replace
from itertools import compress

import numpy as np

from plaquecp.cohort.circumstances import sites_of
from plaquecp.cohort.exams import Exam, Identities, averaged, pictures
from plaquecp.cohort.gaps import filled_in_note
from plaquecp.cohort.table import Table
from plaquecp.errors import InputError
from plaquecp.models.answers import Answer, conformal_answers
from plaquecp.models.checks import Check
from plaquecp.models.explanations import Explainer, named_groups
from plaquecp.models.model import TrainedModel
from plaquecp.models.reading import read_rows
from plaquecp.models.scores import with_scores
from plaquecp.models.source import among
from plaquecp.models.trajectories import trace


def check_options(model: TrainedModel, confidence: float, uncertain: bool) -> None:
    """Refuse options that no case could be predicted with."""
    if not 0 < confidence < 1:
        raise InputError(f"The confidence must be between 0 and 1, like 0.95, not {confidence:g}.")
    if uncertain and not model.method.semi_supervised:
        raise InputError("--uncertain needs a model that was trained with --method s3vm.")


def answer_rows(
    model: TrainedModel,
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
    check_options(model, confidence, uncertain)
    who = Identities(table)
    values, problems = read_rows(model, table, who)
    answers = {row: Answer(table.ids[row], error=why) for row, why in problems.items()}
    usable = [row for row in range(len(table)) if row not in problems]
    everyone, sites = who.exams(usable), sites_of(table)
    for serving, own in model.serving(sites[[exam.rows[0] for exam in everyone]]):
        batch = _Batch(serving, list(compress(everyone, own)), values, sites)
        found = batch.answers(confidence, uncertain)
        checks = [Check("skipped")] * len(found) if same_source else batch.checks(found)
        found = list(map(Answer.checked, found, checks))
        if explained:
            found = batch.explained(found)
        for exam, answer in zip(batch.exams, found, strict=True):
            answers |= {row: replace(answer, id=table.ids[row]) for row in exam.rows}
    return [answers[row] for row in range(len(table))]


class _Batch:
    """The exams that one model answers for. Its methods give an entry for each."""

    def __init__(
        self, model: TrainedModel, exams: list[Exam], values: np.ndarray, sites: np.ndarray
    ) -> None:
        """`values` and `sites` go by the table's rows, and are kept for the exams' pictures."""
        self.model, self.exams = model, exams
        rows, self.owners = pictures(exams)
        self.values, self.sites = values[rows], sites[rows]
        self.seen = among(self.values, model.training.values)
        self.means = averaged(self.values, self.owners)
        self.patients = np.array([exam.patient for exam in exams])

    def answers(self, confidence: float, uncertain: bool) -> list[Answer]:
        model, seen = self.model, set(self.owners[self.seen].tolist())
        in_pool = self.patients[among(self.means, model.training.pool)]
        sure = ~np.isin(self.patients, in_pool) & (not uncertain)
        found, answers = iter(self._predicted(sure, confidence)), []
        for place, exam in enumerate(self.exams):
            notes = []
            if len(exam.rows) > 1:
                notes.append(f"the mean of {len(exam.rows)} pictures")
            if place in seen:
                notes.append("a training case, so this answer is optimistic")
            if not sure[place]:
                notes.append("an uncertain case, which gets a score only")
            if filled := filled_in_note(model.training.predictors, self.means[place]):
                notes.append(filled)
            answers.append(replace(next(found) if sure[place] else Answer(), notes=tuple(notes)))
        return self._scored(answers) if model.method.semi_supervised else answers

    def checks(self, answers: list[Answer]) -> list[Check]:
        """Of their source. Exams that are promised a confidence are also judged together."""
        model = self.model
        if model.sites is not None:
            return [Check("other site", sites=tuple(model.site_models))] * len(answers)
        promised = np.array([bool(answer.p) or answer.risk is not None for answer in answers])
        fresh, owners = ~self.seen, self.owners[~self.seen]
        found = model.source.checks(
            self.values[fresh], self.patients[owners], self.sites[fresh], promised[owners]
        )
        checks = [Check("training case")] * len(answers)
        for owner, check in zip(owners.tolist(), found, strict=True):
            if checks[owner].kind != "far outside":  # One such picture spoils the exam's mean.
                checks[owner] = check
        return checks

    def explained(self, answers: list[Answer]) -> list[Answer]:
        """An answer without a probability or a risk has nothing to explain."""
        model, training = self.model, self.model.training
        groups = named_groups(training.predictors, model.recipe is not None)
        members = np.array(list(groups.values()))
        if model.risk:
            pushes = model.risk.contributions(self.means) @ members.T
        else:
            known = model.probabilities(model.held_out).value
            by_class = Explainer(model.method, training, members, known).pushes(self.means)
            toward = np.searchsorted(model.classes, list(map(model.subject, answers)))
            pushes = by_class[np.arange(len(answers)), :, toward]
        return [
            replace(answer, pushes=dict(zip(groups, own.tolist(), strict=True)))
            if answer.probability or answer.risk is not None
            else answer
            for answer, own in zip(answers, pushes, strict=True)
        ]

    def _predicted(self, asked: np.ndarray, confidence: float) -> list[Answer]:
        """Only for the exams that are `asked` about."""
        model, rows = self.model, asked[self.owners]
        if model.risk:
            return [Answer(risk=risk) for risk in model.risk.risks(self.means[asked]).tolist()]
        p = model.p_values(self.values[rows], self.owners[rows])
        # A small class allows no less.
        low = np.maximum(1 - confidence, model.classifier.smallest_p_) + 1e-12
        found = conformal_answers(model.classes, p, model.probabilities(p), confidence)
        unlike = (p <= low).all(axis=1).tolist()
        return [replace(answer, unlike=odd) for answer, odd in zip(found, unlike, strict=True)]

    def _scored(self, answers: list[Answer]) -> list[Answer]:
        scores = self.model.scorer.decision_function(self.means)
        return with_scores(answers, scores, trace(self.exams, scores), self.model.training)
