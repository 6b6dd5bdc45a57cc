"""The findings of comparisons in words, for the study page and its methods."""

from plaquecp.api.measures import MEASURES, family_title, measure_of
from plaquecp.cohort.predictors import family_of
from plaquecp.evaluation.comparators import FEATURES_ALONE
from plaquecp.evaluation.comparisons import Comparisons
from plaquecp.evaluation.learning import LearningCurve
from plaquecp.report.page import number
from plaquecp.stats.intervals import Estimate

_WORTH_HAVING = 0.01
"""A gain in AUC."""


def gain_verdict(comparisons: Comparisons) -> str:
    """All predictors against the best comparator that does not hold all the features."""
    rivals = [each for each in comparisons.variants[1:] if each.name != FEATURES_ALONE]
    if not rivals:
        return ""
    best = max(rivals, key=lambda each: each.auc.value)
    verdict = "This study does not show that all predictors together do better than"
    if best.gain.low > 0:
        verdict = "All predictors together do better than"
    elif best.gain.high < 0:
        verdict = "All predictors together do worse than"
    return (
        f"{verdict} the best comparator, “{best.name}” (AUC {number(best.auc.value, '.2f')}): "
        f"the gain in AUC is {_gain(best.gain)}."
    )


def learning_verdict(curve: LearningCurve) -> str:
    """Whether more patients would help."""
    gain = curve.last_gain
    if curve.at_capacity:
        return "More patients would narrow the intervals, but the method can learn from no more."
    if not curve.steps[-1].auc.low > 0.5:
        return "The AUC is not clearly above chance, so the learning curve can say little."
    if gain.value >= _WORTH_HAVING and gain.low > 0:
        return "More patients would probably help: the learning curve is still rising."
    if gain.value >= _WORTH_HAVING:
        return "More patients may help: the learning curve rises, though within chance."
    if gain.high < 3 * _WORTH_HAVING:
        return "More patients would add little: the learning curve has leveled off."
    return "The learning curve looks level, but this study cannot rule out that more patients help."


def last_step(curve: LearningCurve) -> str:
    before, last = (f"{step.patients:,}" for step in curve.steps[-2:])
    return f"From {before} to {last} patients, the AUC changed by {_gain(curve.last_gain)}."


def family(column: str) -> str:
    """What kind of feature one of ours is, unless its name says so."""
    (own,) = family_of([column], ours=True)
    titles = (family_title(name) for name in (own, own.partition("_")[0]))
    return next((title for title in titles if title not in own and column not in MEASURES), "")


def title(column: str) -> str:
    return measure_of(column).title


def sample(comparisons: Comparisons) -> str:
    """How the groups were tried, if not as the study itself."""
    if not (sizes := comparisons.importance.sample):
        return ""
    return (
        f", by the learner fitted to at most {sizes[0]:,} cases and tested on {sizes[1]:,} others"
    )


def _gain(found: Estimate) -> str:
    value, low, high = (number(each, "+.2f") for each in (found.value, found.low, found.high))
    return f"{value} ({low} to {high})"
