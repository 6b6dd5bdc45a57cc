"""Which predictors carry a result: groups by what a model makes of them, and single columns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.metrics import Truth, leads
from plaquecp.evaluation.samples import Sampler
from plaquecp.models.method import Method
from plaquecp.models.scorers import few_groups, held_out_p, scorer, with_columns
from plaquecp.models.training import Training
from plaquecp.spreading import spread
from plaquecp.stats.associations import associations
from plaquecp.stats.intervals import Estimate, auc

SMALL = 500
"""Cases. In a larger study, comparisons that nobody asked for take short cuts."""
_MOST_FEATURES = 10
_MOST_RANKED = 5000

Trial = Callable[[np.ndarray], np.ndarray]
"""From a Boolean for each column to the tested cases' scores, with a column for each class."""


@dataclass(frozen=True)
class Feature:
    """A column that goes with a class, beyond chance."""

    name: str
    label: str
    direction: str
    """`higher` or `lower`: the values of that class against the rest."""
    auc: Estimate
    """Of the bare values, in that direction."""
    p_value: float
    """Corrected for the number of columns."""
    adds: bool
    """Whether it still passes once the features before it are allowed for."""
    alike: tuple[str, ...]
    """The near-duplicates that it stands for."""


@dataclass(frozen=True)
class Group:
    name: str
    columns: int
    alone: Estimate
    """Its AUC."""
    gain: Estimate
    """The AUC of all predictors less that of the other groups."""


@dataclass(frozen=True)
class Importance:
    features: tuple[Feature, ...]
    cases: int
    """How many the features were tested on."""
    groups: tuple[Group, ...] = ()
    """The strongest first. Empty where the predictors do not fall into a few groups."""
    all_groups: Estimate | None = None
    """The AUC of all predictors, found as those of the groups were."""
    sample: tuple[int, int] | None = None
    """The cases that each of these fits learned from and was tested on, unless it was as the
    study's own."""


def importance(result: Evaluation) -> Importance:
    """Try each group both alone and left out, and test each column."""
    cohort, training = result.cohort, result.method.training(result.cohort)
    sampler, predictors = Sampler(training), cohort.predictors
    ranked = sampler.about(_MOST_RANKED) | (len(sampler.labels) <= _MOST_RANKED)
    features = _features(result.truth.only(ranked), sampler.means[ranked], predictors.columns)
    groups = np.array(
        few_groups(predictors, cohort.recipe is not None)
        + predictors.groups[len(predictors.features) :]
    )
    names = list(dict.fromkeys(groups.tolist()))
    if len(names) < 2 or not all(cohort.sizes):
        return Importance(features, int(ranked.sum()))
    trial, tested, learned = _trial(result, training, sampler)
    members, truth = [groups == name for name in names], result.truth.only(tested)
    trials = [columns for own in members for columns in (own, ~own)]
    scores = spread(trial, [*trials, groups != ""] if learned else trials, "Comparing")
    whole = scores.pop() if learned else leads(result.p)
    found = [
        Group(name, int(own.sum()), truth.mean_auc(alone), truth.gain(whole, rest))
        for name, own, alone, rest in zip(names, members, scores[::2], scores[1::2], strict=True)
    ]
    found.sort(key=lambda group: -group.alone.value)
    sample = (learned, int(tested.sum())) if learned else None
    return Importance(features, int(ranked.sum()), tuple(found), truth.mean_auc(whole), sample)


def _features(truth: Truth, values: np.ndarray, columns: list[str]) -> tuple[Feature, ...]:
    labels = [truth.positive] if len(truth.classes) == 2 else truth.classes
    members, found = np.array([truth.members()[str(label)] for label in labels]), []
    for each in islice(associations(values, members, truth.patients), _MOST_FEATURES):
        signed = values[:, each.column] * (1 if each.higher else -1)
        known = ~np.isnan(signed)
        found.append(
            Feature(
                name=columns[each.column],
                label=str(labels[each.label]),
                direction="higher" if each.higher else "lower",
                auc=auc(signed[known], members[each.label, known], truth.patients[known]),
                p_value=each.p_value,
                adds=each.adds,
                alike=tuple(columns[other] for other in each.alike),
            )
        )
    return tuple(found)


def _trial(
    result: Evaluation, training: Training, sampler: Sampler
) -> tuple[Trial, np.ndarray, int]:
    """A trial, the cases that it tests, and those that it learns from if they are a sample."""
    method, cases = result.method, len(sampler.labels)
    if not result.external and cases <= SMALL:
        return partial(_held_out, method, training), np.ones(cases, bool), 0
    size = int(np.clip(cases // 4, SMALL // 2, SMALL))
    tested = sampler.about(4 * size, seed=1) | (cases <= 4 * size)
    if result.external:
        fits = [
            (_at_most(fold.model.training), fold.exams[result.cohort.labeled])
            for fold in result.external.folds
        ]
    else:
        learned = sampler.about(size, most=0.5)
        fits, tested = [(sampler.training(learned), ~learned)], tested & ~learned
    asked = [(learned, own[tested]) for learned, own in fits]
    trial = partial(_sampled, method, asked, sampler.means[tested])
    return trial, tested, max(len(set(learned.exams)) for learned, _ in fits)


def _held_out(method: Method, training: Training, columns: np.ndarray) -> np.ndarray:
    return leads(held_out_p(method, with_columns(training, columns)))


def _sampled(
    method: Method, fits: list[tuple[Training, np.ndarray]], values: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """Each of `fits` is the cases to learn from, and the rows of `values` to ask about."""
    scores = np.empty((len(values), len(fits[0][0].classes)))
    for learned, asked in fits:
        if asked.any():
            score = scorer(method, with_columns(learned, columns))
            scores[asked] = score(values[np.ix_(asked, columns)])
    return scores


def _at_most(training: Training) -> Training:
    sampler = Sampler(training)
    return training if len(sampler.labels) <= SMALL else sampler.training(sampler.about(SMALL))
