"""A result with a horizon as text and JSON. The study page uses the same words."""

import math

from plaquecp.api.measures import MEASURES, measure_of
from plaquecp.evaluation.hazards import HazardRatio
from plaquecp.evaluation.risk import RiskEvaluation, RiskPart
from plaquecp.evaluation.risk_metrics import RiskMetrics
from plaquecp.models.risk import FOLDS
from plaquecp.phrases import counted
from plaquecp.report import external, table_one
from plaquecp.report.export import study_document
from plaquecp.report.layout import aligned, estimate_text, json_text
from plaquecp.report.text import circumstance_lines, cohort_lines, paragraphs
from plaquecp.stats.intervals import Estimate

OTHER_DEATHS = (
    "Death from another cause counts as the end of follow-up. So a risk is that of someone who "
    "does not die of something else first; where many do, fewer will have the event."
)


def risk_text(result: RiskEvaluation) -> str:
    cohort, metrics = result.cohort, result.metrics
    scores = [[name, cell] for name, cell in metric_cells(metrics, ".3f").items()]
    groups = [["third", "cases", "events", "predicted", "observed"]] + [
        [
            g.name,
            f"{g.cases:,}",
            f"{g.events_by_horizon:,}",
            f"{g.mean_risk:6.1%}",
            _cell(g.observed_risk, ".1%"),
        ]
        for g in result.risk_groups
    ]
    blocks = [
        paragraphs([*cohort_lines(cohort), follow_up_line(result)]),
        f"Risk by {cohort.horizon}. {design(result)} (95% intervals)\n{aligned(scores)}",
        f"Thirds of the risk, by {cohort.horizon}\n{aligned(groups)}",
    ]
    if result.comparators:
        rows = [[c.name, _cell(c.c_index), _cell(c.gain, "+.2f")] for c in result.comparators]
        blocks.append("Other predictors\n" + aligned([["", "Harrell's C", "gain with all"], *rows]))
    if result.parts:
        blocks.append(table_one.comparison(result))
        blocks.append(f"{parts_title(result)}\n{aligned(side_by_side(result))}")
    if ratios := shown_ratios(result):
        rows = [[*ratio_names(r), _cell(r.unadjusted), _cell(r.adjusted)] for r in ratios]
        header = ["", "", "alone", "with the covariates" if any(r.adjusted for r in ratios) else ""]
        blocks.append(f"Hazard ratios\n{aligned([header, *rows])}")
    closing = [OTHER_DEATHS, *circumstance_lines(result.confounders)]
    return "\n\n".join([paragraphs(verdicts(result)), *blocks, paragraphs(closing)]).lstrip()


def risk_json(result: RiskEvaluation) -> str:
    parts = ["horizon", "metrics", "risk_groups", "calibration", "decision_curve", "comparators"]
    document = study_document(result, [*parts, "hazard_ratios"])
    document["cohort"]["follow_up_column"] = result.follow_up.column
    if result.parts:
        document["external"] = {"hold_out": result.hold_out or None, "parts": result.parts}
    return json_text(document)


def design(result: RiskEvaluation) -> str:
    """How the cases were predicted."""
    if result.parts:
        return external.design_elsewhere(result.hold_out)
    return f"Patients held out in {FOLDS} folds"


def follow_up_line(result: RiskEvaluation) -> str:
    outcomes, median = result.outcomes, result.metrics.median_follow_up
    lost = len(outcomes.times) - outcomes.ill.sum() - outcomes.well.sum()
    middle = "" if math.isnan(median) else f"median {median:.4g}, "
    return (
        f"Follow-up ({result.follow_up.column}): {middle}longest "
        f"{outcomes.times.max():.4g}. By {result.horizon}, {outcomes.ill.sum():,} had the "
        f"event, {outcomes.well.sum():,} did not, and {lost:,} had left."
    )


def verdicts(result: RiskEvaluation) -> list[str]:
    """What the figures come to."""
    metrics, lines = result.metrics, []
    if not metrics.c_index.low > 0.5:
        lines.append("These cases do not show that the risks order patients better than chance.")
    judged = {
        f" for {result.hold_out} {p.name}": p.metrics for p in result.parts if result.hold_out
    }
    faults = [
        f"The risks were {fault}{where}."
        for where, each in (judged or {"": metrics}).items()
        if (fault := _miscalibration(each))
    ]
    if result.hold_out:
        lines.append(f"C and the AUC compare only patients of one {result.hold_out}.")
    if result.parts and faults:
        lines += [*faults, "`plaquecp calibrate` refits them on some followed cases of a site."]
    elif result.parts:
        lines.append("The risks matched what was observed, as far as chance lets one tell.")
    if metrics.events < 100:
        lines.append(f"With {counted(metrics.events, 'event')}, all figures are rough.")
    return lines


def parts_title(result: RiskEvaluation) -> str:
    if result.hold_out:
        return f"Results for each {result.hold_out}"
    return f"The two cohorts (in training, patients were held out in {FOLDS} folds)"


def side_by_side(result: RiskEvaluation) -> list[list[str]]:
    """A table with a column for each part, its header first."""
    columns = {part.name: _part_cells(part) for part in result.parts}
    return external.parts_table(result.hold_out, columns)


def shown_ratios(result: RiskEvaluation) -> list[HazardRatio]:
    """All but the shares of each tissue, and clinical columns that have no name for readers."""
    return [
        each
        for each in result.hazard_ratios
        if not each.column.startswith("clinical_")
        or (each.column in MEASURES and not each.column.endswith("_share"))
    ]


def ratio_names(ratio: HazardRatio) -> tuple[str, str]:
    """What a hazard ratio is of, and for what difference."""
    if ratio.reference:
        return ratio.column, f"against {ratio.reference}"
    return measure_of(ratio.column).title, f"per {ratio.step:g}"


def _miscalibration(metrics: RiskMetrics) -> str:
    ratio, slope, faults = metrics.observed_to_expected, metrics.calibration_slope, []
    if ratio.low > 1 or ratio.high < 1:
        faults.append(
            f"too {'low' if ratio.low > 1 else 'high'} ({metrics.mean_risk:.1%} on average, where "
            f"{metrics.observed_risk.value:.1%} was observed)"
        )
    if slope.low > 1 or slope.high < 1:
        kind = "too much alike" if slope.low > 1 else "too extreme"
        faults.append(f"{kind} (calibration slope {slope.value:.2f})")
    return " and ".join(faults)


def metric_cells(metrics: RiskMetrics, form: str) -> dict[str, str]:
    return {
        "Harrell's C": _cell(metrics.c_index, form),
        "AUC": _cell(metrics.auc, form),
        "Brier score": _cell(metrics.brier, ".3f"),
        "Brier score, no predictors": _cell(_bare(metrics.brier_without_predictors), ".3f"),
        "predicted risk": _cell(_bare(metrics.mean_risk), ".1%"),
        "observed risk": _cell(metrics.observed_risk, ".1%"),
        "calibration slope": _cell(metrics.calibration_slope),
    }


def _part_cells(part: RiskPart) -> dict[str, str]:
    metrics = part.metrics
    return {
        "patients": f"{metrics.patients:,}",
        "cases": f"{metrics.cases:,}",
        "events": f"{metrics.events:,}",
        "median follow-up": _cell(_bare(metrics.median_follow_up), ".4g"),
        **metric_cells(metrics, ".2f"),
    }


def _bare(value: float) -> Estimate:
    return Estimate(value, math.nan, math.nan)


def _cell(found: Estimate | None, form: str = ".2f") -> str:
    if found is None:
        return ""
    return "cannot be told" if math.isnan(found.value) else estimate_text(found, form)
