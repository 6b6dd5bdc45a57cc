"""What is said of each case, and the table that holds it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from pandas import DataFrame

from plaquecp.columns import Row
from plaquecp.conformal.probabilities import Probabilities
from plaquecp.models.checks import Check
from plaquecp.prediction import Prediction

UNLIKE = "unlike every class, so the prediction is a guess"


@dataclass(frozen=True)
class Answer:
    """One row's result. With an `error` there is no other; an uncertain case has a score only."""

    id: str = ""
    label: str = ""
    prediction: str = ""
    confidence: float | None = None
    credibility: float | None = None
    prediction_set: tuple[str, ...] = ()
    p: Mapping[str, float] = field(default_factory=dict)
    probability: Mapping[str, float] = field(default_factory=dict)
    """Of each label, at the model's prevalence."""
    probability_range: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Its 95% interval, where there are two classes."""
    pushes: Mapping[str, float] = field(default_factory=dict)
    """If asked for: roughly the log odds that each group of predictors adds to an average case's.
    They are toward the positive class of two, or else the prediction. For a risk, log hazards."""
    score: float | None = None
    """The semi-supervised SVM's decision value."""
    resembles: str = ""
    score_change: float | None = None
    """Since the plaque's first visit."""
    risk: float | None = None
    """Of the event by the horizon. A model with a horizon gives this in place of all the above."""
    unlike: bool = False
    """Whether every class's p-value is low."""
    check: Check | None = None
    """Of a new case: whether it comes from the model's source."""
    notes: tuple[str, ...] = ()
    error: str = ""

    @property
    def remarks(self) -> str:
        """All that is noted of the case, in one line."""
        notes = UNLIKE if self.unlike else "", *self.notes, str(self.check or "")
        return "; ".join(filter(None, notes))

    def checked(self, check: Check) -> "Answer":
        """With what was found of its source. Without a promise, only p-values and scores remain."""
        if not check.voids_promise:
            return replace(self, check=check)
        kept = "id", "prediction", "credibility", "p", "score", "resembles", "score_change", "notes"
        parts = {name: getattr(self, name) for name in kept}
        return Answer(**parts, prediction_set=tuple(self.p), check=check)


def conformal_answers(
    classes: Sequence[str], p: np.ndarray, probabilities: Probabilities, confidence: float
) -> list[Answer]:
    """An answer, as yet without an id, for each row of p-values."""
    names = np.array(classes)
    found = Prediction(names, p)
    columns = found.forced, found.confidence, found.credibility, found.sets(confidence), p
    ranged = classes if len(classes) == 2 else ()
    return [
        Answer(
            prediction=str(forced),
            confidence=float(sure),
            credibility=float(credible),
            prediction_set=tuple(names[members].tolist()),
            p=dict(zip(classes, values.tolist(), strict=True)),
            probability=dict(zip(classes, chances.tolist(), strict=True)),
            probability_range={c: (float(low[n]), float(high[n])) for n, c in enumerate(ranged)},
        )
        for forced, sure, credible, members, values, chances, low, high in zip(
            *columns, *probabilities, strict=True
        )
    ]


def answers_frame(
    answers: Iterable[Answer],
    classes: Sequence[str],
    positive: str | None,
    *,
    labeled: bool = False,
    scored: bool = False,
) -> DataFrame:
    """The table of answers that users get."""

    def row(answer: Answer) -> Row:
        cells: Row = {"id": answer.id}
        if labeled:
            cells["label"] = answer.label
        cells |= {
            "prediction": answer.prediction,
            "confidence": answer.confidence,
            "credibility": answer.credibility,
            "prediction_set": "|".join(answer.prediction_set),
            **{f"p_{label}": answer.p.get(label) for label in classes},
            **{f"probability_{label}": answer.probability.get(label) for label in classes},
        }
        if positive is not None and len(classes) == 2:
            low, high = answer.probability_range.get(positive, (None, None))
            cells |= {f"probability_{positive}_low": low, f"probability_{positive}_high": high}
        if scored:
            cells |= {
                name: getattr(answer, name) for name in ("score", "resembles", "score_change")
            }
        if not labeled:
            cells["source_check"] = answer.check.kind if answer.check else ""
        cells |= {"notes": answer.remarks, "error": answer.error}
        return {name: np.nan if cell is None else cell for name, cell in cells.items()}

    return DataFrame(map(row, answers))


def risks_frame(answers: Iterable[Answer]) -> DataFrame:
    """The same for a model with a horizon. Censoring leaves no valid p-values, so it has none."""
    rows = [(a.id, a.risk, a.check.kind if a.check else "", a.remarks, a.error) for a in answers]
    columns = ["id", "risk", "source_check", "notes", "error"]
    return DataFrame(rows, columns=columns).astype({"risk": float})
