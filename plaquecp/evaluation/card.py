"""What can be published of a model: sums over its patients, and no value of any one of them."""

from dataclasses import dataclass

import numpy as np

from plaquecp.evaluation.characteristics import LABEL, model_sample
from plaquecp.evaluation.evaluate import training_truth
from plaquecp.evaluation.forecast import Forecast, forecast
from plaquecp.evaluation.metrics import Metrics
from plaquecp.evaluation.risk_metrics import RiskMetrics, risk_metrics
from plaquecp.models.model import TrainedModel
from plaquecp.models.risk import RiskModel, held_out_risks

FEWEST = 5
"""Patients behind any count, and beyond each end of any range."""

_TAILS = (5, 10, 25)


@dataclass(frozen=True)
class Range:
    """A number in training, to two significant digits."""

    median: float
    low: float
    high: float
    percentiles: tuple[int, int]
    """Those of `low` and `high`."""


@dataclass(frozen=True)
class Described:
    """A predictor or another trait. Too few patients leave it without range and counts."""

    name: str
    is_predictor: bool
    range: Range | None
    counts: dict[str, int | None]
    """Of the levels that are not rare. A rare one hides all counts, which would give its own."""
    rare_levels: int
    missing: int | None
    """None where so few lack it that the count is withheld."""


@dataclass(frozen=True, eq=False)
class Card:
    model: TrainedModel
    patients: int
    cases: int
    label: Described
    traits: tuple[Described, ...]
    """The follow-up, covariates and clinical measures."""
    features: tuple[Described, ...]
    metrics: Metrics | RiskMetrics | None
    """On held-out patients. None for a class so small that they would tell of its members, and for
    risks that `calibrate` refitted."""
    forecast: Forecast | None = None


def card(model: TrainedModel) -> Card:
    training, sample = model.training, model_sample(model)
    predictors, patients = training.predictors, sample.patients
    used = {*predictors.features, *(each.name for each in predictors.covariates)}
    traits = {
        name: _described(name, name in used, values, patients, sample.levels.get(name, ()))
        for name, values in sample.traits.items()
    }
    means, label = training.means, traits.pop(LABEL)
    features = tuple(
        _described(name, True, values, patients, ())
        for name, values in zip(predictors.features, means.T, strict=False)
    )
    facts = model, len(set(patients)), len(patients), label, tuple(traits.values()), features
    if label.rare_levels or _is_refitted(model, means):
        return Card(*facts, None)
    if model.horizon:
        risks = held_out_risks(means, predictors, model.outcomes)
        return Card(*facts, risk_metrics(model.outcomes, risks, cross_validated=True))
    each, truth = training.first_rows, training_truth(training)
    p, chances = np.empty((2, len(each), len(model.classes)))
    sites = np.full(len(each), "") if model.sites is None else model.sites[each]
    for own, cases in model.serving(sites):
        known = cases if own is model else slice(None)
        p[cases] = own.held_out[known]
        chances[cases] = own.method.held_out_probabilities(own.training, own.held_out).value[known]
    given = model.prevalence if model.method.prevalence else None
    return Card(*facts, truth.metrics(p), forecast(truth, p, chances, given))


def _is_refitted(model: TrainedModel, means: np.ndarray) -> bool:
    """Whether its risks were learned elsewhere, so that its own cases cannot test them."""
    if not model.risk:
        return False
    own = RiskModel.fit(means, model.training.predictors, model.outcomes)
    return not np.allclose(own.risks(means), model.risk.risks(means), atol=1e-3)


def _described(
    name: str, is_predictor: bool, values: np.ndarray, patients: np.ndarray, levels: tuple[str, ...]
) -> Described:
    known = ~np.isnan(values)
    counts: dict[str, int | None] = {
        level: int((values == place).sum())
        for place, level in enumerate(levels)
        if not _are_few(patients[values == place])
    }
    if rare := len(levels) - len(counts):
        counts = dict.fromkeys(counts)
    missing = None if _are_few(patients[~known]) else int((~known).sum())
    span = None if levels else _range(values[known], patients[known])
    return Described(name, is_predictor, span, counts, rare, missing)


def _are_few(patients: np.ndarray) -> bool:
    return 0 < len(np.unique(patients)) < FEWEST


def _range(values: np.ndarray, patients: np.ndarray) -> Range | None:
    """The widest that leaves enough patients at or beyond each end."""
    for tail in _TAILS:
        if len(values) * tail >= 100 * FEWEST:
            ends = np.percentile(values, [50, tail, 100 - tail])
            if not (_are_few(patients[values <= ends[1]]) or _are_few(patients[values >= ends[2]])):
                median, low, high = (float(f"{end:.2g}") for end in ends)
                return Range(median, low, high, (tail, 100 - tail))
    return None
