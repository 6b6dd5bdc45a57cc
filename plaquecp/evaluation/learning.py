"""The learning curve: how the AUC grows with the number of patients."""

from dataclasses import astuple, dataclass, replace

import numpy as np

from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.metrics import leads
from plaquecp.evaluation.samples import Sampler
from plaquecp.models.scorers import scorer
from plaquecp.stats.intervals import Estimate

_FEWEST = 3
"""Patients of a class to learn from."""
_MOST_LEARNED = 800
_LEARNED_IN_ALL = 500
"""Small samples are drawn again, up to ten times, until they hold so many cases together."""


@dataclass(frozen=True)
class Step:
    patients: int
    auc: Estimate


@dataclass(frozen=True)
class LearningCurve:
    steps: tuple[Step, ...]
    """The last is the study's own result."""
    last_gain: Estimate
    """The AUC of the last step less that of the one before, on the same cases."""
    at_capacity: bool
    """Whether the method already learns from as many cases as it can."""


def learning_curve(result: Evaluation) -> LearningCurve | None:
    """Learn from an eighth, a quarter and half of the patients, and test on the others.

    There is none for cases from elsewhere, or where a class is too small to halve.
    """
    # A sample's model is a fixed one to the cases that test it.
    truth, method = replace(result.truth, cross_validated=False), result.method
    rarest = min(len(set(truth.patients[own])) for own in truth.members().values())
    half = min(0.5, _MOST_LEARNED / len(truth.labels))
    shares = [share for share in (half / 4, half / 2, half) if share * rarest >= _FEWEST]
    if result.external or not shares:
        return None
    training = method.training(result.cohort)
    sampler, whole = Sampler(training), leads(result.p)
    steps, last = [], result.truth.mean_auc(whole)
    for share in shares:
        areas, gains = [], []
        for seed in range(int(np.clip(_LEARNED_IN_ALL / (share * len(truth.labels)), 1, 10))):
            learned = sampler.share(share, seed)
            tested = ~learned & sampler.about(max(600, len(learned) // 10), seed=seed + 100)
            scores = scorer(method, sampler.training(learned))(sampler.means[tested])
            if (some := truth.only(tested)).prevalence.all():
                areas.append(some.mean_auc(scores))
                gains.append(some.gain(whole[tested], scores))
        if not areas:
            return None
        # Counting back from the whole takes out the luck of which cases were tested.
        ends = np.array(astuple(_mean(areas)))
        ends += last.value - _mean(gains).value - ends[0]
        steps.append(Step(len(set(truth.patients[learned])), Estimate(*ends.clip(0, 1).tolist())))
    steps.append(Step(len(set(truth.patients)), last))
    capacity = method.measure(training).capacity or np.inf
    return LearningCurve(tuple(steps), _mean(gains), bool(len(truth.labels) * 2 / 3 >= capacity))


def _mean(estimates: list[Estimate]) -> Estimate:
    return Estimate(*np.mean(list(map(astuple, estimates)), axis=0).tolist())
