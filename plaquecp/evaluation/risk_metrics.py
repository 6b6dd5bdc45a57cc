"""How good held-out risks are, where some cases were not followed to the horizon."""

from dataclasses import dataclass

import numpy as np

from plaquecp.stats.hazard_ratios import log_hazard_ratios
from plaquecp.stats.intervals import WIDER, Estimate
from plaquecp.stats.survival import Outcomes

THIRDS = ("low", "middle", "high")


@dataclass(frozen=True)
class RiskMetrics:
    """All but `events` and `c_index` are at the horizon."""

    cases: int
    patients: int
    events: int
    events_by_horizon: int
    median_follow_up: float
    c_index: Estimate
    """Harrell's, over the whole follow-up."""
    auc: Estimate
    brier: Estimate
    brier_without_predictors: float
    """Of giving everyone the observed risk."""
    observed_risk: Estimate
    mean_risk: float
    observed_to_expected: Estimate
    calibration_slope: Estimate


@dataclass(frozen=True)
class RiskGroup:
    """Cases of like risk, and what became of them by the horizon."""

    name: str
    cases: int
    events_by_horizon: int
    lowest_risk: float
    highest_risk: float
    mean_risk: float
    observed_risk: Estimate


@dataclass(frozen=True)
class Comparator:
    """A model of other predictors, on the same held-out patients."""

    name: str
    c_index: Estimate
    gain: Estimate
    """The C of all predictors less this one."""
    auc: Estimate
    brier: Estimate


def risk_metrics(
    outcomes: Outcomes, risks: np.ndarray, cross_validated: bool = True
) -> RiskMetrics:
    def statistics(cases: np.ndarray) -> list[float]:
        some, own = outcomes[cases], risks[cases]
        return [some.concordance(own), some.auc(own), some.brier(own)]

    c_index, auc, brier = outcomes.estimates(statistics)
    if cross_validated:
        c_index, auc = _widened(c_index), _widened(auc)
    observed, mean = outcomes.risk(), float(risks.mean())
    log_hazards = np.log(-np.log1p(-risks.clip(1e-12, 1 - 1e-12)))
    return RiskMetrics(
        cases=len(risks),
        patients=len(set(outcomes.patients)),
        events=int(outcomes.events.sum()),
        events_by_horizon=int(outcomes.ill.sum()),
        median_follow_up=outcomes.median_follow_up(),
        c_index=c_index,
        auc=auc,
        brier=brier,
        brier_without_predictors=observed.value * (1 - observed.value),
        observed_risk=observed,
        mean_risk=mean,
        observed_to_expected=Estimate(*(end / mean for end in vars(observed).values())),
        calibration_slope=log_hazard_ratios(log_hazards[:, None], outcomes.until_horizon())[0],
    )


def comparator(
    name: str, outcomes: Outcomes, risks: np.ndarray, whole: np.ndarray, cross_validated: bool
) -> Comparator:
    def statistics(cases: np.ndarray) -> list[float]:
        some, own = outcomes[cases], risks[cases]
        c_index = some.concordance(own)
        return [c_index, some.concordance(whole[cases]) - c_index, some.auc(own), some.brier(own)]

    c_index, gain, auc, brier = outcomes.estimates(statistics)
    if cross_validated:
        plain = max(c_index.value + gain.value, 0.5) - max(c_index.value, 0.5)
        c_index, gain, auc = _widened(c_index), _widened(gain, plain, -1), _widened(auc)
    return Comparator(name, c_index, gain, auc, brier)


def _widened(found: Estimate, plain: float | None = None, least: float = 0) -> Estimate:
    """Resampling fixed risks misses that held-out patients helped to predict each other.

    That also drives useless predictors under 0.5, which stands for chance. So the interval takes
    in `plain`, the value with chance in its place.
    """
    plain = max(found.value, 0.5) if plain is None else plain
    low, high = found.value + WIDER * (np.array([found.low, found.high]) - found.value)
    ends = np.clip([np.minimum(low, plain), np.maximum(high, plain)], least, 1)
    return Estimate(found.value, *ends.tolist())


def group_places(risks: np.ndarray, count: int) -> np.ndarray:
    """Each case's place among so many groups of equal size. Equal risks stay together."""
    return np.searchsorted(np.quantile(risks, np.arange(1, count) / count), risks)


def risk_groups(outcomes: Outcomes, risks: np.ndarray, count: int = 3) -> tuple[RiskGroup, ...]:
    places, groups = group_places(risks, count), []
    for place in np.unique(places):
        some, own = outcomes[places == place], risks[places == place]
        name = THIRDS[place] if count == 3 else f"{place + 1} of {count}"
        spread = float(own.min()), float(own.max()), float(own.mean())
        groups.append(RiskGroup(name, len(own), int(some.ill.sum()), *spread, some.risk()))
    return tuple(groups)


def decision_curve(outcomes: Outcomes, risks: np.ndarray) -> dict[str, list[float]]:
    """The net benefit of acting on the risks, and of acting on everyone, at each whole percent."""
    top = np.clip(np.ceil(100 * np.quantile(risks, 0.95)) + 5, 10, 90)
    thresholds = (np.arange(1, top + 1) / 100).tolist()
    return {
        "threshold": thresholds,
        "model": [outcomes.net_benefit(risks, each) for each in thresholds],
        "all": [outcomes.net_benefit(np.ones(len(risks)), each) for each in thresholds],
    }
