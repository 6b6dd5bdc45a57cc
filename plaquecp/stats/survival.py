"""Statistics of times to an event that some cases did not reach while they were followed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from plaquecp.compiled import kernel
from plaquecp.stats.intervals import UNDEFINED, Estimate, share

_RESAMPLES = 500


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Each case's follow-up, whether it ended in the event, and the case's patient."""

    times: np.ndarray
    events: np.ndarray
    patients: np.ndarray
    horizon: float
    strata: np.ndarray | None = None
    """With these, C and the AUC compare only cases of one stratum."""

    def __getitem__(self, cases: np.ndarray) -> "Outcomes":
        own = self.times[cases], self.events[cases], self.patients[cases]
        return Outcomes(*own, self.horizon, None if self.strata is None else self.strata[cases])

    @cached_property
    def ill(self) -> np.ndarray:
        """Who had the event by the horizon."""
        return self.events & (self.times <= self.horizon)

    @cached_property
    def well(self) -> np.ndarray:
        """Who was followed to the horizon without it."""
        return ~self.ill & (self.times >= self.horizon)

    def until_horizon(self) -> "Outcomes":
        return replace(self, times=np.minimum(self.times, self.horizon), events=self.ill)

    def curve(self) -> tuple[np.ndarray, np.ndarray]:
        """The Kaplan-Meier estimate of having had the event, from each time on."""
        from statsmodels.duration.survfunc import SurvfuncRight

        found = SurvfuncRight(self.times, self.events.astype(float))
        return found.surv_times, 1 - found.surv_prob

    def median_follow_up(self) -> float:
        """By the reverse Kaplan-Meier method, so that early events do not shorten it."""
        times, ended = replace(self, events=~self.events).curve()
        return float(min(times[ended >= 0.5], default=np.nan))

    def weights(self) -> np.ndarray:
        """The share of all cases that each stands for at the horizon.

        One who left earlier hands its share to those still followed, as Kaplan and Meier's
        estimate does. This is weighting by the inverse probability of censoring.
        """
        places, at_risk, ill = self._steps
        free = np.cumprod([1, *(1 - ill / at_risk)])
        each = self.ill * (free[:-1] / at_risk)[places]
        if self.well.any():
            return each + self.well * free[-1] / self.well.sum()
        return each if free[-1] == 0 else np.full(len(each), np.nan)

    def risk(self) -> Estimate:
        """Kaplan and Meier's risk by the horizon, with Greenwood's log-log interval."""
        weights = self.weights()
        if np.isnan(weights).any():
            return UNDEFINED
        if not (self.ill.any() and self.well.any()):
            known = self.ill | self.well
            return share(self.ill[known], self.patients[known])
        value = float(weights @ self.ill)
        # Greenwood's variance, as a sum over patients.
        places, at_risk, ill = self._steps
        left = np.maximum(at_risk - ill, 1)
        influence = self.ill / left[places] - np.cumsum(ill / at_risk / left)[places]
        codes = np.unique(self.patients, return_inverse=True)[1]
        spread = max((np.bincount(codes, influence) ** 2).sum(), (influence**2).sum())
        reach = ndtri(0.975) * np.sqrt(spread) / -np.log1p(-value)
        return Estimate(value, *(1 - (1 - value) ** np.exp([-reach, reach])).tolist())

    def concordance(self, risks: np.ndarray) -> float:
        """Harrell's C: of the pairs whose order is known, the share that `risks` gets right."""
        order = np.lexsort((self.events, -self.times))
        right, pairs = 0.0, 0.0
        for members in self._members():
            own = order[members[order]]
            ranks = np.unique(risks[own], return_inverse=True)[1]
            found = _concordance(self.times[own], self.events[own], ranks)
            right, pairs = right + found[0], pairs + found[1]
        return right / pairs if pairs else np.nan

    def auc(self, risks: np.ndarray) -> float:
        """How often a case with the event by the horizon has a higher risk than one without."""
        ill, right, pairs = self.weights() * self.ill, 0.0, 0.0
        for own in self._members():
            if (count := ill[own].sum() * self.well[own].sum()) > 0:
                right += count * weighted_auc(risks[own], ill[own], self.well[own])
                pairs += count
        return float(right / pairs) if pairs else np.nan

    def brier(self, risks: np.ndarray) -> float:
        """The mean squared error of risks by the horizon."""
        return float(self.weights() @ (self.ill - risks) ** 2)

    def net_benefit(self, risks: np.ndarray, threshold: float) -> float:
        """Of acting on every risk from `threshold` up, in events found per case (Vickers 2008)."""
        if not (chosen := risks >= threshold).any():
            return 0.0
        treated = self[chosen]
        observed = treated.weights() @ treated.ill
        return float(chosen.mean() * (observed - (1 - observed) * threshold / (1 - threshold)))

    def estimates(self, statistics: Callable[[np.ndarray], list[float]]) -> list[Estimate]:
        """Some `statistics(cases)`, with percentile intervals from resampling whole patients."""
        # Patients are numbered by their outcomes, so that the order of a table changes little.
        order = np.lexsort((self.events, self.times))
        _, first, codes = np.unique(self.patients[order], return_index=True, return_inverse=True)
        codes, count = first.argsort().argsort()[codes], len(first)
        random = np.random.default_rng(0)
        drawn = (random.integers(count, size=count) for _ in range(_RESAMPLES))
        resamples = (order.repeat(np.bincount(each, minlength=count)[codes]) for each in drawn)
        with np.errstate(invalid="ignore", divide="ignore"):
            values, spread = statistics(order), np.array(list(map(statistics, resamples)))
        return [
            Estimate(float(value), *np.nanquantile(column, [0.025, 0.975]).tolist())
            if np.isfinite(value)
            else UNDEFINED
            for value, column in zip(values, spread.T, strict=True)
        ]

    @cached_property
    def _steps(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each case's place among the distinct times; those at risk and those `ill` at each."""
        _, places, sizes = np.unique(self.times, return_inverse=True, return_counts=True)
        return places, sizes[::-1].cumsum()[::-1], np.bincount(places, self.ill)

    def _members(self) -> list[np.ndarray]:
        if self.strata is None:
            return [np.ones(len(self.times), bool)]
        return [self.strata == each for each in np.unique(self.strata)]


def weighted_auc(scores: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> float:
    """The AUC where each case counts so much as a positive, and so much as a negative."""
    ranks = np.unique(scores, return_inverse=True)[1]
    above, below = np.bincount(ranks, positive), np.bincount(ranks, negative)
    pairs = above.sum() * below.sum()
    return float(above @ (below.cumsum() - below / 2) / pairs) if pairs > 0 else np.nan


@kernel
def _concordance(times: np.ndarray, events: np.ndarray, ranks: np.ndarray) -> tuple[float, float]:
    """The pairs in the right order, and all pairs. Cases come by falling time, the censored first.

    A Fenwick tree counts those that outlasted the current case, by rank.
    """
    tree = np.zeros(len(ranks) + 2)
    counted, right, pairs = 0, 0.0, 0.0
    for case in range(len(times)):
        if not events[case]:
            continue
        while counted < case and not (events[counted] and times[counted] == times[case]):
            node = ranks[counted] + 1
            while node < len(tree):
                tree[node] += 1
                node += node & -node
            counted += 1
        pairs += counted
        for node in (ranks[case], ranks[case] + 1):  # Those below, then those below or level.
            while node > 0:
                right += tree[node] / 2
                node -= node & -node
    return right, pairs
