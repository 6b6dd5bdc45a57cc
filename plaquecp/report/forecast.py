"""Probabilities in words and tables, for the terminal and the pages."""

from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.forecast import Forecast
from plaquecp.models.model import TrainedModel
from plaquecp.report.layout import columns_table, estimate_text
from plaquecp.stats.intervals import Estimate

_OTHERWISE = "For another population, or after a case-control study, give --prevalence."


def model_prevalence(model: TrainedModel) -> str:
    """For which cases a model's probabilities hold."""
    text = f"Probabilities hold where {_model_shares(model)}"
    if model.method.prevalence:
        return f"{text}, the prevalence that was given."
    return f"{text}, as in training. {_OTHERWISE}"


def study_prevalence(result: Evaluation) -> str:
    """For which cases a result's probabilities and predictive values hold."""
    shares = _shares(result.forecast.prevalence, result.cohort.positive)
    if result.forecast.prevalence_given:
        return f"These figures hold where {shares}: cases are weighted to the prevalence given."
    here = f"In this study {shares}, and these figures hold for that prevalence."
    if not result.external:
        return f"{here} {_OTHERWISE}"
    if result.external.column:
        return f"{here} Each probability takes the prevalence of the cases that its model learned."
    model = result.external.folds[0].model
    if (theirs := _model_shares(model)) == shares:
        return f"{here} So do the model's probabilities."
    return f"{here} The model's probabilities are for a population where {theirs}."


def forecast_rows(found: Forecast) -> list[list[str]]:
    """A table with a column for each class that is judged."""
    return columns_table("", {label: _cells(found, label) for label in found.calibration})


def _cells(found: Forecast, label: str) -> dict[str, str]:
    fit, values = found.calibration[label], found.predictive_values[label]
    return {
        "Brier score": estimate_text(fit.brier, ".3f"),
        "Brier score of the prevalence alone": f"{fit.brier_of_prevalence:6.3f}",
        "calibration slope (1 is ideal)": _coefficient(fit.slope),
        "calibration intercept (0 is ideal)": _coefficient(fit.intercept),
        "positive predictive value": estimate_text(values.positive),
        "negative predictive value": estimate_text(values.negative),
    }


def _coefficient(found: Estimate) -> str:
    return estimate_text(found, "z.2f").replace("no cases", "undefined")


def _model_shares(model: TrainedModel) -> str:
    return _shares(dict(zip(model.classes, model.prevalence, strict=True)), model.training.positive)


def _shares(shares: dict[str, float], positive: str | None) -> str:
    shown = [label for label in shares if len(shares) > 2 or label == positive]
    first, *others = (f"{100 * shares[label]:.3g}% {label}" for label in shown)
    return ", ".join([first.replace("%", "% of cases are", 1), *others])
