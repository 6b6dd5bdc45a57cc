"""What is said of each case, and the table that holds it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from plaquecp.columns import Row
from plaquecp.io.tables.writing import write_table
from plaquecp.prediction import Prediction

_TEXT = ("id", "label", "prediction", "prediction_set", "resembles", "notes", "error")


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
    score: float | None = None
    """The semi-supervised SVM's decision value."""
    resembles: str = ""
    score_change: float | None = None
    """Since the plaque's first visit."""
    notes: str = ""
    error: str = ""


def conformal_answers(classes: Sequence[str], p: np.ndarray, confidence: float) -> list[Answer]:
    """An answer, as yet without an id, for each row of p-values."""
    names = np.array(classes)
    found = Prediction(names, p)
    columns = found.forced, found.confidence, found.credibility, found.sets(confidence), p
    return [
        Answer(
            prediction=str(forced),
            confidence=float(sure),
            credibility=float(credible),
            prediction_set=tuple(names[members].tolist()),
            p=dict(zip(classes, values.tolist(), strict=True)),
        )
        for forced, sure, credible, members, values in zip(*columns, strict=True)
    ]


def write_answers(
    answers: Iterable[Answer],
    classes: Sequence[str],
    path: Path | None,
    *,
    labeled: bool = False,
    scored: bool = False,
) -> None:
    """Write a row for each answer: to `path`, or as CSV to standard output."""

    def row(answer: Answer) -> Row:
        first = ("id", *["label"] * labeled, "prediction", "confidence", "credibility")
        cells: Row = {name: getattr(answer, name) for name in first}
        cells["prediction_set"] = "|".join(answer.prediction_set)
        cells |= {f"p_{label}": answer.p.get(label) for label in classes}
        rest = ("score", "resembles", "score_change") * scored + ("notes", "error")
        return cells | {name: getattr(answer, name) for name in rest}

    write_table(map(row, answers), path, dict.fromkeys(_TEXT, str))
