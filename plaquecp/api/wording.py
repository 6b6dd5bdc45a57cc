"""An answer in words, which are the same in the outlining panel, the index and the case page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from plaquecp.cohort.names import listed
from plaquecp.models.answers import Answer
from plaquecp.models.model import TrainedModel

SIMULATED = "The model was trained on simulated scans."

_LONGEST_NAME = 32


@dataclass(frozen=True)
class Wording:
    headline: str
    meaning: str
    figures: tuple[str, ...] = ()
    """The numbers that belong beside the headline, each as a sentence."""
    warnings: tuple[tuple[str, str], ...] = ()
    """What speaks against the answer: a title, and what follows from it."""
    notes: str = ""

    @property
    def lines(self) -> list[str]:
        warnings = (f"{title}. {text}" for title, text in self.warnings)
        return list(
            filter(None, [self.headline, self.meaning, *self.figures, *warnings, self.notes])
        )


def worded(
    answer: Answer, model: TrainedModel, confidence: float, far: Sequence[str] = ()
) -> Wording:
    """`far` names the case's measures that lie far outside the training cohort."""
    if answer.error:
        return Wording("No prediction", answer.error)
    warnings = _warnings(answer, far)
    notes = f"Note: {'; '.join(answer.notes)}." if answer.notes else ""
    headline, meaning = _call(answer, model, f"{100 * confidence:g}%")
    if warnings and len(answer.prediction_set) == 1:
        headline = f"Doubtful: {headline}"
    return Wording(headline, meaning, _figures(answer), warnings, notes)


def short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def percent_down(share: float | None) -> str:
    """Rounded down, so that a confidence short of a level never reads as that level."""
    return "–" if share is None else f"{math.floor(round(1000 * share, 6)) / 1000:.1%}"


def _call(answer: Answer, model: TrainedModel, level: str) -> tuple[str, str]:
    left = list(map(short, answer.prediction_set))
    if not left:
        return "Uncertain: a score only", (
            "This case is like those whose outcome was not yet known in training, so no "
            "confidence can be given."
        )
    if len(left) == 1:
        others = "the other label is" if len(model.classes) == 2 else "all other labels are"
        return left[0], f"At {level} confidence, {others} ruled out."
    possible = f"{listed(left, 5)} all" if len(left) > 2 else f"{left[0]} and {left[1]} both"
    return "Uncertain", (
        f"At {level} confidence, {possible} remain possible. If one had to be chosen, it would "
        f"be {short(answer.prediction)}."
    )


def _figures(answer: Answer) -> tuple[str, ...]:
    figures = []
    if answer.score is not None:
        figures.append(f"Score {answer.score:+.2f}, on the side of {short(answer.resembles)}.")
    if answer.score_change is not None:
        figures.append(f"Change since the first visit: {answer.score_change:+.2f}.")
    return tuple(figures)


def _warnings(answer: Answer, far: Sequence[str]) -> tuple[tuple[str, str], ...]:
    warnings = {}
    if answer.unlike:
        warnings["Unlike the training cohort"] = (
            "This case fits none of the classes well, so do not rely on its label. Check the scan "
            "and its outline."
        )
    if far:
        warnings[f"Far outside the training cohort: {listed(map(short, far), 4)}"] = (
            "The model has seen no such case, so do not rely on the answer. Check the outline and "
            "the scale."
        )
    return tuple(warnings.items())
