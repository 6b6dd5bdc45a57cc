"""Leave-one-patient-out evaluation of the procedure that a trained model would use."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.exams import firsts
from plaquecp.cohort.gaps import filled_in_note
from plaquecp.evaluation import confounders
from plaquecp.evaluation.forecast import Forecast, forecast
from plaquecp.evaluation.metrics import CONFIDENCES, Discrimination, Metrics, Truth, leads
from plaquecp.models.answers import Answer, conformal_answers
from plaquecp.models.method import Method, Probabilities
from plaquecp.models.scores import cohort_scores, resembled
from plaquecp.models.trajectories import Trajectory, Trend, changes, trace, trends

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
    """All that an evaluation found. `text` and `export` put it into words and JSON."""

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
        cohort, change = self.cohort, changes(self.trajectories)
        held_out = iter(
            conformal_answers(cohort.classes, self.p, self.probabilities, CONFIDENCES[0])
        )
        rows = {
            out.row: Answer(out.id, error=out.detail or out.reason) for out in cohort.flow.excluded
        }
        for place, exam in enumerate(cohort.exams):
            answer = next(held_out) if exam.label else Answer(notes=(exam.why_unlabeled,))
            if exam.label and (filled := filled_in_note(cohort.predictors, cohort.means[place])):
                answer = replace(answer, notes=(filled,))
            if self.method.semi_supervised:
                score = float(self.scores[place])
                answer = replace(
                    answer,
                    score=score,
                    resembles=resembled(score, cohort),
                    score_change=change.get(place),
                )
            for row, name in zip(exam.rows, exam.ids, strict=True):
                rows[row] = replace(answer, id=name, label=exam.label)
        return [rows[row] for row in sorted(rows)]


def truth_of(cohort: Cohort, cross_validated: bool = True) -> Truth:
    """The labeled exams of a cohort."""
    cases = cohort.labels[cohort.labeled], cohort.patients[cohort.labeled]
    return Truth(cohort.classes, cohort.positive, *cases, cross_validated)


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
    each = firsts(training.exams)
    p, notes = classifier.leave_one_out()[each] if p is None else p, list(classifier.notes_)
    scores, supervised, foresight = np.full(len(cohort.exams), np.nan), None, None
    if method.semi_supervised:
        alone = replace(training, pool=training.pool[:0])
        scores = cohort_scores(cohort, method, training)
        p_alone = method.fit(alone).leave_one_out()[each] if len(training.pool) else p
        supervised = truth.metrics(p_alone)
        if any(exam.later for exam in cohort.exams):
            rival = cohort_scores(cohort, method, alone)
            foresight = Foresight(_foretold(cohort, scores), _foretold(cohort, rival))
    else:
        if cohort.positive is not None:
            scores[cohort.labeled] = leads(p)[:, cohort.classes.index(cohort.positive)]
        if any(exam.later for exam in cohort.exams):
            notes.append("Later outcomes are compared with scores under --method s3vm only.")
    trajectories = trace(cohort.exams, scores)
    probabilities = method.held_out_probabilities(training, p)
    return Evaluation(
        cohort=cohort,
        method=method,
        p=p,
        probabilities=probabilities,
        metrics=truth.metrics(p),
        forecast=forecast(truth, p, probabilities.value, given),
        scores=scores,
        confounders=confounders.check(cohort),
        trajectories=trajectories,
        trends=trends(trajectories),
        procedure=classifier.procedure_,
        supervised=supervised,
        foresight=foresight,
        notes=tuple(notes),
    )


def _foretold(cohort: Cohort, scores: np.ndarray) -> Discrimination:
    later = np.array([exam.later for exam in cohort.exams])
    known = (later != "") & cohort.baseline
    labels = np.searchsorted(cohort.classes, later[known])
    truth = Truth(cohort.classes, cohort.positive, labels, cohort.patients[known], False)
    signs = [1 if label == cohort.positive else -1 for label in cohort.classes]
    by_class = np.outer(scores[known], signs)
    return truth.discrimination(by_class.argmax(axis=1), by_class)
