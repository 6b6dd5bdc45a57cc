"""Leave-one-patient-out evaluation of the procedure that a trained model would use."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.gaps import filled_in_note
from plaquecp.evaluation import confounders
from plaquecp.evaluation.forecast import Forecast, forecast
from plaquecp.evaluation.metrics import CONFIDENCES, Discrimination, Metrics, Truth, leads
from plaquecp.models.answers import Answer, conformal_answers
from plaquecp.models.method import Method, Probabilities
from plaquecp.models.scorers import held_out_p
from plaquecp.models.scores import cohort_scores, with_scores
from plaquecp.models.training import Training
from plaquecp.models.trajectories import Trajectory, Trend, trace, trends

if TYPE_CHECKING:
    from plaquecp.evaluation.external import External
    from plaquecp.models.model import TrainedModel


@dataclass(frozen=True)
class Foresight:
    """How well the first visit's score foretold the later outcome of unlabeled plaques."""

    semi_supervised: Discrimination
    supervised: Discrimination


@dataclass(frozen=True, eq=False)
class Evaluation:
    """All that an evaluation found."""

    cohort: Cohort
    method: Method
    p: np.ndarray
    """Held-out p-values: a row for each labeled exam, a column for each class."""
    probabilities: Probabilities
    """Laid out as `p`. No case's patient had a part in their calibration."""
    metrics: Metrics
    forecast: Forecast
    scores: np.ndarray
    """For every exam, and higher for the positive class: the decision value of `s3vm`, or else the
    lead in p-value. NaN where there is none."""
    confounders: tuple[confounders.Confounder, ...]
    """Every circumstance that was tested; `suspect` marks those that tell the label."""
    trajectories: tuple[Trajectory, ...]
    trends: tuple[Trend, ...]
    procedure: str
    """The classifier's `procedure_`."""
    supervised: Metrics | None = None
    """Beside `s3vm`: the same SVM without the unlabeled pool, on the same held-out patients."""
    foresight: Foresight | None = None
    notes: tuple[str, ...] = ()
    external: "External | None" = None
    """Set where whole sites were held out, or a fixed model was validated."""

    @property
    def fixed_model(self) -> "TrainedModel | None":
        """The model that was validated."""
        return self.external.folds[0].model if self.external and not self.external.column else None

    @property
    def truth(self) -> Truth:
        """For more metrics, such as `truth.level(p, 0.9)`."""
        return truth_of(self.cohort, cross_validated=self.fixed_model is None)

    def answers(self) -> list[Answer]:
        """The result of each row of the table, in its order. Sets are at 95% confidence."""
        cohort, answers = self.cohort, []
        held_out = iter(
            conformal_answers(cohort.classes, self.p, self.probabilities, CONFIDENCES[0])
        )
        for exam, means in zip(cohort.exams, cohort.means, strict=True):
            note = filled_in_note(cohort.predictors, means) if exam.label else exam.why_unlabeled
            answer = next(held_out) if exam.label else Answer()
            answers.append(replace(answer, label=exam.label, notes=(note,) if note else ()))
        if self.method.semi_supervised:
            answers = with_scores(answers, self.scores, self.trajectories, cohort)
        rows = {
            out.row: Answer(out.id, error=out.detail or out.reason) for out in cohort.flow.excluded
        }
        for exam, answer in zip(cohort.exams, answers, strict=True):
            for row, name in zip(exam.rows, exam.ids, strict=True):
                rows[row] = replace(answer, id=name)
        return [rows[row] for row in sorted(rows)]


def truth_of(cohort: Cohort, cross_validated: bool = True) -> Truth:
    """The labeled exams of a cohort."""
    cases = cohort.labels[cohort.labeled], cohort.patients[cohort.labeled]
    return Truth(cohort.classes, cohort.positive, *cases, cross_validated)


def training_truth(training: Training) -> Truth:
    return Truth(training.classes, training.positive, training.exam_labels, training.exam_patients)


def evaluate(
    cohort: Cohort, method: Method | None = None, p: np.ndarray | None = None
) -> Evaluation:
    """Predict each labeled exam with its whole patient held out, and sum the results up.

    `p` is their p-values, if those are known already.
    """
    method = method or Method()
    training, truth = method.training(cohort), truth_of(cohort)
    given = method.shares(training) if method.prevalence else None
    classifier = method.fit(training)
    p = classifier.leave_one_out()[training.first_rows] if p is None else p
    notes, scores, supervised, foresight = list(classifier.notes_), None, None, None
    if method.semi_supervised:
        alone = replace(training, pool=training.pool[:0])
        scores = cohort_scores(cohort, method, training)
        p_alone = held_out_p(method, alone) if len(training.pool) else p
        supervised = truth.metrics(p_alone)
        if any(exam.later for exam in cohort.exams):
            rival = cohort_scores(cohort, method, alone)
            foresight = Foresight(_foretold(cohort, scores), _foretold(cohort, rival))
    elif any(exam.later for exam in cohort.exams):
        notes.append("Later outcomes are compared with scores under --method s3vm only.")
    answers = p, method.held_out_probabilities(training, p)
    found = summed_up(cohort, method, truth, *answers, given, scores, classifier.procedure_)
    return replace(found, supervised=supervised, foresight=foresight, notes=tuple(notes))


def summed_up(
    cohort: Cohort,
    method: Method,
    truth: Truth,
    p: np.ndarray,
    probabilities: Probabilities,
    prevalence: np.ndarray | None,
    scores: np.ndarray | None,
    procedure: str,
) -> Evaluation:
    """What follows from answers, however they were held out. Only `s3vm` brings `scores`."""
    if scores is None:
        scores = np.full(len(cohort.exams), np.nan)
        if cohort.positive is not None:
            scores[cohort.labeled] = leads(p)[:, cohort.classes.index(cohort.positive)]
    trajectories = trace(cohort.exams, scores)
    return Evaluation(
        cohort=cohort,
        method=method,
        p=p,
        probabilities=probabilities,
        metrics=truth.metrics(p),
        forecast=forecast(truth, p, probabilities.value, prevalence),
        scores=scores,
        confounders=confounders.check(cohort),
        trajectories=trajectories,
        trends=trends(trajectories),
        procedure=procedure,
    )


def _foretold(cohort: Cohort, scores: np.ndarray) -> Discrimination:
    later = np.array([exam.later for exam in cohort.exams])
    known = (later != "") & cohort.baseline
    labels = np.searchsorted(cohort.classes, later[known])
    truth = Truth(cohort.classes, cohort.positive, labels, cohort.patients[known], False)
    signs = [1 if label == cohort.positive else -1 for label in cohort.classes]
    by_class = np.outer(scores[known], signs)
    return truth.discrimination(by_class.argmax(axis=1), by_class)
