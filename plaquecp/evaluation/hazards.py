"""What goes with the event: clinical measures and covariates, and how the scans were taken."""

from dataclasses import dataclass

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.evaluation.confounders import FALSE_ALARM_RATE, levels_of, one_exam_each
from plaquecp.models.risk import expected_events, outcomes_of
from plaquecp.stats.hazard_ratios import log_hazard_ratios
from plaquecp.stats.intervals import Estimate
from plaquecp.stats.survival import Outcomes

_MOST_FEATURES = 20
"""Up to so many features get hazard ratios as well."""
_FEWEST_EXPECTED = 5
"""Levels that should have fewer events are joined, or the log-rank test would cry wolf."""


@dataclass(frozen=True)
class HazardRatio:
    """From a plain Cox model of the cases that have the values. The risk model does not use it."""

    column: str
    reference: str
    """The level that a categorical covariate's is compared with."""
    step: float
    """The rise that the ratios are for: a round number near the standard deviation."""
    cases: int
    unadjusted: Estimate
    adjusted: Estimate | None
    """For the covariates, where there are others."""
    per_unit: float
    """The unadjusted ratio for a rise of 1."""


@dataclass(frozen=True)
class Circumstance:
    """Whether the hazard differs by something that should not matter."""

    name: str
    p_value: float
    """Of the log-rank test, multiplied by the number of circumstances tested."""
    suspect: bool


def hazard_ratios(cohort: Cohort, outcomes: Outcomes) -> tuple[HazardRatio, ...]:
    """Of the covariates, the clinical measures, and the features if there are few."""
    predictors = cohort.predictors
    columns = dict(zip(predictors.columns, cohort.means[cohort.labeled].T, strict=True))
    few = predictors.features if len(predictors.features) <= _MOST_FEATURES else ()
    measures = {name: cohort.measure(name) for name in (*cohort.clinical, *few)}
    blocks = [
        ({name: columns[name] for name in each.columns[1:]}, each.levels[0])
        if each.levels
        else ({each.name: columns[each.name]}, "")
        for each in predictors.covariates
    ]
    covariates = {name: values for block, _ in blocks for name, values in block.items()}

    def fit(terms: dict[str, np.ndarray]) -> dict[str, Estimate]:
        found = log_hazard_ratios(np.column_stack(list(terms.values())), outcomes)
        return dict(zip(terms, found, strict=True))

    found = []
    for block, reference in [*blocks, *(({name: v}, "") for name, v in measures.items())]:
        if not any(np.fmax.reduce(values) > np.fmin.reduce(values) for values in block.values()):
            continue
        alone = fit(block)
        beside = fit(covariates | block) if covariates.keys() - block.keys() else None
        for name, values in block.items():
            known = values[~np.isnan(values)]
            step = _step(known)
            ratios = _ratio(alone[name], step), _ratio(beside[name], step) if beside else None
            per_unit = _ratio(alone[name], 1).value
            found.append(HazardRatio(name, reference, step, len(known), *ratios, per_unit))
    return tuple(found)


def circumstances(cohort: Cohort) -> tuple[Circumstance, ...]:
    """Test every circumstance that varies, on one exam of each patient."""
    from statsmodels.duration.survfunc import survdiff

    chosen = one_exam_each(cohort)
    outcomes = outcomes_of(cohort)[np.cumsum(cohort.labeled)[chosen] - 1]
    times, events = outcomes.times, outcomes.events
    expected, found = expected_events(times, events), {}
    for name, values in cohort.circumstances.items():
        codes = np.unique(levels_of(values[chosen]), return_inverse=True)[1]
        codes[np.bincount(codes, expected)[codes] < _FEWEST_EXPECTED] = -1
        if expected[codes < 0].sum() < _FEWEST_EXPECTED and codes.max() >= 0:
            codes[codes < 0] = codes.max()
        if np.ptp(codes):
            found[name] = survdiff(times, events.astype(int), codes)[1]
    adjusted = {name: min(1.0, float(p) * len(found)) for name, p in found.items()}
    return tuple(Circumstance(name, p, p <= FALSE_ALARM_RATE) for name, p in adjusted.items())


def _step(values: np.ndarray) -> float:
    if len(np.unique(values)) <= 5 and (values == values.round()).all():
        return 1.0
    spread = values.std()
    steps = np.array([1, 2, 5, 10]) * 10.0 ** np.floor(np.log10(spread))
    return float(steps[np.abs(np.log(steps / spread)).argmin()])


def _ratio(logarithm: Estimate, step: float) -> Estimate:
    with np.errstate(over="ignore"):
        return Estimate(*(float(np.exp(step * end)) for end in vars(logarithm).values()))
