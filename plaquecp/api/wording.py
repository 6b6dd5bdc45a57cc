"""An answer in words, which are the same in the outlining panel, the index and the case page."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from plaquecp.api.measures import feature_words
from plaquecp.phrases import listed

if TYPE_CHECKING:  # The contact sheet uses these words too, and needs no model.
    from plaquecp.cohort.follow_up import Horizon
    from plaquecp.models.answers import Answer
    from plaquecp.models.model import TrainedModel

SIMULATED = "The model was trained on simulated scans."

_LONGEST_NAME = 32
_UNLIKE = (
    "Unlike the training cohort: this case fits none of the classes well, so do not rely on its "
    "label. Check the scan and its outline."
)


@dataclass(frozen=True)
class Wording:
    headline: str
    meaning: str
    figure: str = ""
    """The probability, the risk or the score."""
    explanation: str = ""
    """What that figure is, and what it is not."""
    warnings: tuple[str, ...] = ()
    """What speaks against the answer."""
    notes: tuple[str, ...] = ()

    @property
    def lines(self) -> list[str]:
        """All but the explanation."""
        lines = self.headline, self.meaning, self.figure, *self.warnings, *self.notes
        return list(filter(None, lines))


def worded(answer: Answer, model: TrainedModel, confidence: float) -> Wording:
    if answer.error:
        return Wording("No prediction", answer.error)
    notes = [f"Note: {'; '.join(answer.notes)}"] if answer.notes else []
    if answer.check and answer.check.voids_promise:
        reason = answer.check.reason
        words = Wording("No promise", _plain(reason[0].upper() + reason[1:], model))
    else:
        notes.append(str(answer.check or ""))
        if model.horizon:
            words = _risk(answer, model.horizon)
        else:
            words = _call(answer, model, f"{100 * confidence:g}%")
    return replace(words, notes=tuple(_plain(note, model) for note in notes if note))


def short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def percent_down(share: float | None) -> str:
    """Rounded down, so that a confidence short of a level never reads as that level."""
    return "–" if share is None else f"{math.floor(round(1000 * share, 6)) / 1000:.1%}"


def chance(share: float) -> str:
    """Never 0% or 100%, which no model can know.

    >>> chance(0.004), chance(0.034), chance(0.999)
    ('under 1%', '3%', 'over 99%')
    """
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def _risk(answer: Answer, horizon: Horizon) -> Wording:
    assert answer.risk is not None
    return Wording(
        f"Risk of {short(horizon.event)} by {horizon}",
        "Counted from this scan, among patients like those of the training study.",
        chance(answer.risk),
        "This is the share of such patients expected to have the event within that whole time, if "
        "they do not die of something else first. It is no yearly rate, and holds under the "
        "treatment that the training patients had.",
    )


def _call(answer: Answer, model: TrainedModel, level: str) -> Wording:
    left = list(map(short, answer.prediction_set))
    if not left:
        headline = "Uncertain: a score only"
        meaning = (
            "This case is like those whose outcome was not yet known in training, so no "
            "confidence can be given."
        )
    elif len(left) == 1:
        headline = f"Doubtful: {left[0]}" if answer.unlike else left[0]
        others = "the other label is" if len(model.classes) == 2 else "all other labels are"
        meaning = f"At {level} confidence, {others} ruled out."
    else:
        headline = "Uncertain"
        possible = f"{listed(left, 5)} all" if len(left) > 2 else f"{left[0]} and {left[1]} both"
        meaning = (
            f"At {level} confidence, {possible} remain possible. If one had to be chosen, it "
            f"would be {short(answer.prediction)}."
        )
    figures = [_probability(answer, model), _score(answer)]
    return Wording(
        headline,
        meaning,
        " ".join(filter(None, figures)),
        _explanation(answer, model),
        (_UNLIKE,) if answer.unlike else (),
    )


def _probability(answer: Answer, model: TrainedModel) -> str:
    if not answer.probability:
        return ""
    label = model.subject(answer)
    text = f"Probability of {short(label)}: {chance(answer.probability[label])}"
    if len(ends := dict.fromkeys(map(chance, answer.probability_range.get(label, ())))) == 2:
        text += f" (likely range {' to '.join(ends)})"
    return f"{text}."


def _score(answer: Answer) -> str:
    if answer.score is None:
        return ""
    text = f"Score {answer.score:+.2f}, on the side of {short(answer.resembles)}."
    if answer.score_change is not None:
        text += f" Change since the first visit: {answer.score_change:+.2f}."
    return text


def _explanation(answer: Answer, model: TrainedModel) -> str:
    text = "A label names the group of the training study that this case resembles."
    if not answer.probability:
        return f"{text} It is no risk within a given time."
    label = model.subject(answer)
    usual = chance(model.prevalence[model.classes.index(label)])
    text += (
        f" The probability is the share of such cases that belong to the group {short(label)}, "
        f"where {usual} of all cases do. Neither is a risk within a given time."
    )
    if max(answer.probability.values()) > answer.probability[answer.prediction]:
        text += " They disagree here, since the label ignores how common each group is."
    return text


def _plain(text: str, model: TrainedModel) -> str:
    """A sentence, with words in place of the column names of our features."""
    if model.recipe:
        covariates = {each.name for each in model.training.predictors.covariates}
        text = re.sub(
            r"\w+_\w+", lambda c: c[0] if c[0] in covariates else feature_words(c[0]), text
        )
        text = re.sub(r"(a measure of [^,;]+)(, \1\b)+", r"\1", text)
    return text.replace("`", "") + "."
