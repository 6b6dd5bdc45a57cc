"""Whether unequal follow-up, and not the plaque, could explain a result on labels.

Someone who is followed longer is more likely to be seen with an event. So any trait that goes with
longer follow-up predicts the label, even if everyone has the same hazard.
"""

import numpy as np
from scipy.stats import rankdata

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.follow_up import FollowUp
from plaquecp.errors import InputError
from plaquecp.evaluation.metrics import leads
from plaquecp.models.method import Method
from plaquecp.models.model import TrainedModel
from plaquecp.models.scorers import held_out_p
from plaquecp.phrases import listed
from plaquecp.stats.hazard_ratios import trend_test
from plaquecp.stats.survival import Outcomes, weighted_auc

SIGNIFICANT = 0.02
"""Of a two-sided test. Only one side can explain a result, so 1% of sound studies are refused."""
_SMALLEST_AUC = 0.53
_COPY, _FEWEST_TIMES = 0.95, 15
"""A rank correlation that no measurement reaches with the follow-up, among so many times."""


def check_follow_up(cohort: Cohort, model: TrainedModel | None = None) -> np.ndarray | None:
    """Refuse labels that the model, by default one of the cohort, tells by length of follow-up.

    Where that takes the p-values of the labeled exams, it gives them for use again.
    """
    if not (follow_up := cohort.follow_up):
        return None
    if model is None:
        _refuse_copies(cohort, follow_up)
    if follow_up.horizon:
        return None
    spans, place = follow_up.times, cohort.classes.index(follow_up.event_free)
    kept, known = cohort.labels == place, ~np.isnan(spans)
    events = cohort.labeled & ~kept
    # Those that --min-follow-up set aside show who was lost, if events have times to go by.
    dated = (spans[events] > 0).sum() > events.sum() / 2
    short = follow_up.set_aside & cohort.baseline & dated
    free = (kept | short) & known
    if not (events.any() and (kept & known).any() and np.ptp(spans[free])):
        return None
    p_values = _p_values(cohort, model, short & known)
    scores = -leads(p_values)[:, place]
    # Under one hazard for all, each event-free case stands for so many like it with an event.
    hazard = events.sum() / spans[free | (events & known)].sum()
    odds = np.expm1(np.minimum(hazard * spans[free], 3))
    explained = weighted_auc(scores[free], odds, kept[free])
    # Beside those set aside, events show who else stayed. At one time, they come before a leaving.
    tested = free | (events & known & short.any())
    times = np.where(events, np.nextafter(spans, 0), spans)
    leaving = Outcomes(times, free, cohort.patients, np.inf)[tested]
    p = trend_test(rankdata(scores[tested]), leaving)
    if explained >= _SMALLEST_AUC and p < SIGNIFICANT:
        column = follow_up.column
        raise InputError(
            f"{cohort.source}: unequal follow-up could explain the result, so none is given. The "
            f"predictors tell how long a case was followed ({column}, p = {p:.1g}), which alone "
            f"would give an AUC of about {explained:.2f} if everyone had the same hazard. Add "
            f"--horizon T for the risk by time T, in the unit of {column}; that allows for it. If "
            "the labels were known at the scan, add --follow-up-column none."
        )
    return p_values[cohort.labeled]


def _refuse_copies(cohort: Cohort, follow_up: FollowUp) -> None:
    """Stop at a predictor that is the follow-up under another name, or in another unit."""
    known = cohort.labeled & ~np.isnan(follow_up.times)
    if len(np.unique(follow_up.times[known])) < _FEWEST_TIMES:
        return
    ranks = rankdata(cohort.means[known], axis=0, nan_policy="omit")
    ranks = np.nan_to_num(ranks - ((~np.isnan(ranks)).sum(axis=0) + 1) / 2)
    times = rankdata(follow_up.times[known]) - (known.sum() + 1) / 2
    alike = np.abs(times @ ranks) > _COPY * np.linalg.norm(times) * np.linalg.norm(ranks, axis=0)
    if copies := np.array(cohort.predictors.columns)[alike].tolist():
        raise InputError(
            f"{cohort.source}: {listed(copies)} all but repeats {follow_up.column}, which was not "
            "known at the scan. Leave it out with --ignore, or drop it from --covariates."
        )


def _p_values(cohort: Cohort, model: TrainedModel | None, unlabeled: np.ndarray) -> np.ndarray:
    """Of each exam, by a model that did not see its label."""
    p, asked = np.full((len(cohort.exams), len(cohort.classes)), np.nan), unlabeled | cohort.labeled
    if model is None:
        asked, p[cohort.labeled] = unlabeled, held_out_p(Method(), Method().training(cohort))
    if asked.any():
        rows = asked[cohort.owners]
        p[asked] = (model or TrainedModel.train(cohort)).p_values(
            cohort.values[rows], cohort.owners[rows]
        )
    return p
