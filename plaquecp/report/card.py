"""A model card as text, as JSON and as a page."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, BinaryIO

from plaquecp.api.measures import is_minor, measure_of
from plaquecp.evaluation.card import FEWEST, Card, Described
from plaquecp.evaluation.metrics import Metrics
from plaquecp.evaluation.risk_metrics import RiskMetrics
from plaquecp.models.risk import FOLDS
from plaquecp.phrases import counted, listed
from plaquecp.report import external, methods, risk_text, text
from plaquecp.report.forecast import forecast_rows, model_prevalence
from plaquecp.report.layout import aligned, json_text
from plaquecp.report.page import number, render

_PRIVACY = (
    f"Ranges are rounded to two digits, and leave at least {FEWEST} patients at or beyond each "
    f"end. Counts of fewer than {FEWEST} patients are withheld."
)


@dataclass(frozen=True)
class Section:
    lines: list[str]
    tables: list[list[list[str]]] = field(default_factory=list)
    """Each with its header first."""


def card_text(card: Card, name: str) -> str:
    blocks = [f"Model: {name}"]
    for title, section in _sections(card).items():
        blocks += [f"{title}\n{text.paragraphs(section.lines)}", *map(aligned, section.tables)]
    return "\n\n".join(blocks)


def write_card_page(file: BinaryIO, card: Card, name: str) -> None:
    context = {"sections": _sections(card), "features": _rows(card.features, by_column=True)}
    render(file, "card", title=name, simulated=card.model.simulated, **context)


def card_json(card: Card, name: str) -> str:
    model, performance = card.model, dict[str, Any](metrics=card.metrics)
    if found := card.forecast:
        # A calibration's bins can hold a patient or two.
        fits = {
            c: {k: v for k, v in vars(fit).items() if k != "bins"}
            for c, fit in found.calibration.items()
        }
        performance |= {"prevalence": found.prevalence, "calibration": fits}
        performance["predictive_values"] = found.predictive_values
    return json_text(
        {
            "model": name,
            "simulated": model.simulated,
            "method": None if model.horizon else model.method,
            "horizon": model.horizon,
            "positive": model.training.positive,
            **{part: getattr(card, part) for part in ("patients", "cases", "label", "traits")},
            "recipe": model.recipe,
            "settings": asdict(model.settings) if model.recipe else None,
            "performance": performance if card.metrics else None,
            "limits": _limits(card),
            "features": card.features,
        }
    )


def _sections(card: Card) -> dict[str, Section]:
    model, predictors = card.model, card.model.training.predictors
    cases = counted(card.cases, "simulated case" if model.simulated else "case")
    shown = [each for each in card.traits if not is_minor(each.name)]
    if len(card.features) <= methods.MOST_NAMED:
        named = {each.name for each in shown}
        shown += [each for each in card.features if each.name not in named]
    preparation = ["No scan is measured."]
    if predictors.features:
        preparation = methods.preparation_sentences(model.recipe, set())
    if model.views:
        preparation.append(f"The views were: {listed(model.views)}.")
    return {
        "What it does": Section(_purpose(card)),
        "Training cohort and predictors": Section(
            [
                f"It was trained on {cases} of {counted(card.patients, 'patient')}.",
                methods.predictors_sentence(predictors, model.recipe is not None),
                _PRIVACY,
            ],
            [_rows([card.label, *shown])],
        ),
        "Preparation": Section(preparation),
        "Performance on held-out patients": _performance(card),
        "Limits": Section(_limits(card)),
    }


def _purpose(card: Card) -> list[str]:
    model = card.model
    if horizon := model.horizon:
        return [
            f"It gives the risk of {horizon.event} by {horizon} after a scan, from a Bayesian Cox "
            "model (Carbonetto and Stephens 2012)."
        ]
    lines = [
        f"It tells apart {listed(model.classes, 20)}. For a new case it gives the labels that "
        "remain possible at a chosen confidence, and a probability of each.",
        *methods.classifier_sentences(model.method, model.classifier.procedure_),
    ]
    lines += methods.local_sentences(model)
    if pool := len(model.training.pool):
        lines.append(f"It also learned from {counted(pool, 'unlabeled case')}.")
    return lines


def _rows(traits: Iterable[Described], by_column: bool = False) -> list[list[str]]:
    rows = [["", "predictor", "median and range, or cases", "missing"]]
    for each in traits:
        missing = f"under {FEWEST} patients" if each.missing is None else f"{each.missing:,}"
        name = each.name if by_column else measure_of(each.name).title
        rows.append([name, "yes" if each.is_predictor else "no", _summary(each), missing])
    return rows


def _summary(trait: Described) -> str:
    if span := trait.range:
        median, low, high = map(number, (span.median, span.low, span.high))
        return f"{median}; {low} to {high} (middle {span.percentiles[1] - span.percentiles[0]}%)"
    levels = [level if n is None else f"{level}: {n:,}" for level, n in trait.counts.items()]
    if trait.rare_levels:
        levels.append(f"{counted(trait.rare_levels, 'rare value')} (counts withheld)")
    return ", ".join(levels) or "withheld: too few patients"


def _performance(card: Card) -> Section:
    intervals = "Brackets hold 95% intervals."
    if isinstance(card.metrics, RiskMetrics):
        cells = risk_text.metric_cells(card.metrics, ".2f")
        how = f"Patients were held out in {FOLDS} folds. {intervals}"
        return Section([how], [[["", f"by {card.model.horizon}"], *map(list, cells.items())]])
    if isinstance(card.metrics, Metrics) and card.forecast:
        how = f"Each patient was predicted by a model that had not learned from them. {intervals}"
        sets = [["", ""], *map(list, external.metric_cells(card.metrics).items())]
        reading = "A case is certain if one label is left, and missed if its true one is ruled out."
        lines = [how, reading, model_prevalence(card.model)]
        return Section(lines, [sets, forecast_rows(card.forecast)])
    if not card.label.rare_levels:
        return Section(["Not known: it was refitted to this site. Validate it on further cases."])
    return Section([f"Withheld: a class has fewer than {FEWEST} patients."])


def _limits(card: Card) -> list[str]:
    model = card.model
    limits = [
        "This is research software, not a medical device.",
        "The figures come from the training cohort. They say nothing of other scanners, readers "
        "or populations until the model is validated there, and are too good if it was picked "
        "from several by these figures.",
    ]
    if model.simulated:
        limits.append("It was trained on simulated scans, and says nothing of patients or stroke.")
    if model.horizon:
        limits.append(risk_text.OTHER_DEATHS)
    else:
        limits.append(
            "A label says which training cases a plaque resembles. It is no risk over time. The "
            "bound on errors holds over many cases like the training cases, not for each case."
        )
    if card.metrics:
        limits += model.cautions(0.95)
    if model.recipe and not model.recipe.normalized:
        limits.append("Its scans were not normalized, so its answers depend on the scanner's gain.")
    if not model.recipe and model.training.predictors.features:
        limits.append("New cases must be measured by the same other software, in the same way.")
    return [
        *limits,
        "Missing values are filled in. A case that lacks most of a group of features is refused.",
        "The model file, unlike this card, holds each training case's values. Share it only as "
        "you would share those.",
    ]
