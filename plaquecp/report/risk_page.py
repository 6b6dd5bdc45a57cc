"""The study page of a result with a horizon."""

from typing import BinaryIO

from plaquecp.evaluation.risk import RiskEvaluation
from plaquecp.models.risk import FOLDS
from plaquecp.phrases import counted
from plaquecp.report import risk_text
from plaquecp.report.charts import chart_url
from plaquecp.report.methods import data_sentences, software
from plaquecp.report.page import render
from plaquecp.report.risk_charts import risk_figures
from plaquecp.report.study import cohort_context
from plaquecp.report.text import circumstance_lines
from plaquecp.stats.intervals import WIDER

_WIDENED = f"; those of C and AUC were widened {WIDER}-fold, to allow for cross-validation"


def write_risk_page(file: BinaryIO, result: RiskEvaluation) -> None:
    suspects = tuple(found for found in result.confounders if found.suspect)
    render(
        file,
        "risk",
        **cohort_context(result, circumstance_lines(suspects)),
        words=risk_text,
        charts={name: chart_url(chart) for name, chart in risk_figures(result).items()},
        methods=risk_methods(result),
    )


def risk_methods(result: RiskEvaluation) -> str:
    """The methods paragraph."""
    cohort, metrics = result.cohort, result.metrics
    sentences = [
        *data_sentences(cohort),
        f"The outcome was the time from the first scan to {result.horizon.event}, "
        f"with {counted(metrics.events, 'event')}, {metrics.events_by_horizon:,} of them by "
        f"{cohort.horizon}. All other follow-up was censored at last contact or death.",
        f"The risk by {cohort.horizon} came from a Bayesian Cox model with Breslow's baseline, on "
        "the normal scores of the features. Its prior allowed a few large effects beside many "
        "small ones, and it was fitted by variational Bayes (Carbonetto and Stephens 2012). "
        "Missing values took their column's mean.",
        _design(result),
        "We report Harrell's C over the whole follow-up; the cumulative AUC and the Brier score "
        f"at {cohort.horizon}, weighted by the inverse Kaplan-Meier probability of censoring; the "
        "calibration slope; Kaplan-Meier estimates by thirds of the predicted risk; and net "
        "benefit (Vickers et al. 2008).",
        "The 95% intervals of C, AUC and Brier score come from 500 bootstrap samples of patients, "
        f"with the predictions held fixed{'' if result.parts else _WIDENED}.",
        "Hazard ratios come from unpenalized Cox models of complete cases, with Efron's rule for "
        "ties.",
    ]
    if result.hold_out:
        sentences.insert(-1, f"C and the AUC compared only patients of one {result.hold_out}.")
    if metrics.patients < metrics.cases:
        sentences.append(
            "Their intervals, and those of observed risks, take a patient's plaques as a cluster."
        )
    return " ".join([*sentences, software("statsmodels")])


def _design(result: RiskEvaluation) -> str:
    if result.fixed_model:
        return "The model was fixed beforehand, on another cohort."
    held_out = (
        f"Each {result.hold_out} was held out in turn"
        if result.hold_out
        else f"Patients were held out whole in {FOLDS} folds, balanced by outcome"
    )
    return f"{held_out}, and every step of fitting was repeated without them."
