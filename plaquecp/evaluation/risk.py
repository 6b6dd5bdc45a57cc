"""Risks by a horizon for patients that the model had not seen: in folds, by site, or elsewhere."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from pandas import DataFrame
from scipy.stats import rankdata

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.follow_up import FollowUp, Horizon, shortfall
from plaquecp.errors import InputError
from plaquecp.evaluation import hazards
from plaquecp.evaluation.comparators import usual_comparators
from plaquecp.evaluation.external import UNKNOWN_PATIENTS, site_folds
from plaquecp.evaluation.follow_up import SIGNIFICANT
from plaquecp.evaluation.risk_metrics import (
    THIRDS,
    Comparator,
    RiskGroup,
    RiskMetrics,
    comparator,
    decision_curve,
    group_places,
    risk_groups,
    risk_metrics,
)
from plaquecp.models.model import TrainedModel
from plaquecp.models.risk import RiskModel, held_out_risks, outcomes_of
from plaquecp.stats.hazard_ratios import trend_test
from plaquecp.stats.survival import Outcomes

UNEVEN_FOLLOW_UP = (
    "How long a case was followed goes with its risk. The model allows for that, and it cannot "
    "lift Harrell's C from chance. The AUC, the Brier score and the overall observed risk "
    "assume otherwise, and may be biased."
)
_EVENTS_PER_POINT = 15

Predict = Callable[[Cohort], np.ndarray]
"""Gives the labeled exams' risks, from the cohort with any choice of predictors."""
Compared = Mapping[str, Cohort] | None
"""The user's own `comparators`."""


@dataclass(frozen=True)
class RiskPart:
    """Some cases and their results, to set beside others."""

    name: str
    metrics: RiskMetrics


@dataclass(frozen=True, eq=False)
class RiskEvaluation:
    """All that an evaluation with a horizon found."""

    cohort: Cohort
    outcomes: Outcomes
    risks: np.ndarray
    """Like `outcomes`, for each labeled exam."""
    metrics: RiskMetrics
    risk_groups: tuple[RiskGroup, ...]
    """The thirds of the risks."""
    calibration: tuple[RiskGroup, ...]
    """Finer groups, where there are events enough."""
    decision_curve: dict[str, list[float]]
    comparators: tuple[Comparator, ...]
    hazard_ratios: tuple[hazards.HazardRatio, ...]
    confounders: tuple[hazards.Circumstance, ...]
    notes: tuple[str, ...]
    hold_out: str
    """The column whose values were held out in turn, if any."""
    parts: tuple[RiskPart, ...]
    """Each value of that column; or a fixed model's training cohort, and then this one."""
    fixed_model: TrainedModel | None = None
    """The model that was validated."""

    @property
    def follow_up(self) -> FollowUp:
        assert self.cohort.follow_up
        return self.cohort.follow_up

    @property
    def horizon(self) -> Horizon:
        assert self.cohort.horizon
        return self.cohort.horizon

    def predictions(self) -> DataFrame:
        """The result of each row of the table, in its order."""
        thirds = np.array(THIRDS)[group_places(self.risks, 3)].tolist()
        found = zip(self.outcomes.times.tolist(), self.risks.tolist(), thirds, strict=True)
        rows: dict[int, tuple[object, ...]] = {
            out.row: (out.id, "", np.nan, np.nan, "", "", out.detail or out.reason)
            for out in self.cohort.flow.excluded
        }
        for exam in self.cohort.exams:
            cells = exam.label, *(next(found) if exam.label else (np.nan, np.nan, ""))
            for row, name in zip(exam.rows, exam.ids, strict=True):
                rows[row] = (name, *cells, exam.why_unlabeled, "")
        columns = ["id", "label", "follow_up", "risk", "risk_third", "notes", "error"]
        return DataFrame([rows[row] for row in sorted(rows)], columns=columns)


def evaluate_risks(cohort: Cohort, compared: Compared = None) -> RiskEvaluation:
    """Predict each fold of patients from the others."""
    outcomes = outcomes_of(cohort)

    def predict(own: Cohort) -> np.ndarray:
        return held_out_risks(own.means[own.labeled], own.predictors, outcomes)

    return _evaluation(cohort, predict(cohort), predict, compared)


def hold_out_risks(cohort: Cohort, column: str, compared: Compared = None) -> RiskEvaluation:
    """Predict each of `cohort.sites` from the other patients."""
    assert cohort.follow_up
    outcomes, labeled, folds = outcomes_of(cohort), cohort.labeled, site_folds(cohort, column)
    for name, (_, rest) in folds.items():
        if why := shortfall(cohort.only(rest).exams, cohort.follow_up[rest]):
            raise InputError(
                f"{cohort.source}: without {column} {name}, {why}. So it cannot be held out. Join "
                "it to another, leave it out, or change --horizon."
            )

    def predict(some: Cohort) -> np.ndarray:
        risks = np.empty(labeled.sum())
        for own, rest in folds.values():
            model = RiskModel.fit(
                some.means[rest & labeled], some.predictors, outcomes[rest[labeled]]
            )
            risks[own[labeled]] = model.risks(some.means[own & labeled])
        return risks

    risks = predict(cohort)
    parts = [_part(name, cohort, own & labeled, risks) for name, (own, _) in folds.items()]
    return _evaluation(cohort, risks, predict, compared, column, parts)


def validate_risks(
    model: TrainedModel, cohort: Cohort, compared: Compared = None
) -> RiskEvaluation:
    """Predict a cohort from `new_cohort` with that model."""
    assert model.risk
    training, outcomes = model.training, model.outcomes

    def predict(some: Cohort) -> np.ndarray:
        chosen = some.predictors
        fitted = model.using(chosen.features, [each.name for each in chosen.covariates]).risk
        assert fitted
        return fitted.risks(some.means[some.labeled])

    risks = model.risk.risks(cohort.means[cohort.labeled])
    at_home = held_out_risks(training.means, training.predictors, outcomes)
    parts = [
        RiskPart("training cohort", risk_metrics(outcomes, at_home)),
        _part("this cohort", cohort, cohort.labeled, risks),
    ]
    return _evaluation(cohort, risks, predict, compared, parts=parts, fixed=model)


def _evaluation(
    cohort: Cohort,
    risks: np.ndarray,
    predict: Predict,
    compared: Compared,
    hold_out: str = "",
    parts: Sequence[RiskPart] = (),
    fixed: TrainedModel | None = None,
) -> RiskEvaluation:
    outcomes, notes = outcomes_of(cohort), [UNKNOWN_PATIENTS] if fixed else []
    if hold_out:
        # A site with many events gets its baseline from those with few, and the reverse.
        sites = np.unique(cohort.sites[cohort.labeled], return_inverse=True)[1]
        outcomes = replace(outcomes, strata=sites)
    early = outcomes.until_horizon()
    leaving = Outcomes(early.times, ~(outcomes.ill | outcomes.well), early.patients, np.inf)
    if trend_test(rankdata(risks), leaving) < SIGNIFICANT / 2:
        notes.append(UNEVEN_FOLLOW_UP)
    compared = compared or usual_comparators(cohort, [fixed] if fixed else [])
    points = int(np.clip(outcomes.ill.sum() // _EVENTS_PER_POINT, 3, 10))
    return RiskEvaluation(
        cohort=cohort,
        outcomes=outcomes,
        risks=risks,
        metrics=risk_metrics(outcomes, risks, cross_validated=not parts),
        risk_groups=risk_groups(outcomes, risks),
        calibration=risk_groups(outcomes, risks, points),
        decision_curve=decision_curve(outcomes, risks),
        comparators=tuple(
            comparator(name, outcomes, predict(some), risks, cross_validated=not parts)
            for name, some in compared.items()
        ),
        hazard_ratios=hazards.hazard_ratios(cohort, outcomes),
        confounders=hazards.circumstances(cohort),
        notes=tuple(notes),
        hold_out=hold_out,
        parts=tuple(parts),
        fixed_model=fixed,
    )


def _part(name: str, cohort: Cohort, exams: np.ndarray, risks: np.ndarray) -> RiskPart:
    own = cohort.only(exams)
    metrics = risk_metrics(outcomes_of(own), risks[exams[cohort.labeled]], cross_validated=False)
    return RiskPart(name, metrics)
