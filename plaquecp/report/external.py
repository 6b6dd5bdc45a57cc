"""Results on cases from elsewhere, in the words that the text and the study page share."""

from plaquecp.evaluation.external import External, Part
from plaquecp.evaluation.guarantee import Guarantee
from plaquecp.evaluation.metrics import Metrics
from plaquecp.phrases import listed
from plaquecp.report.layout import columns_table, estimate_text


def design(external: External | None) -> str:
    """How the cases were predicted."""
    return design_elsewhere(external.column) if external else "Each patient held out in turn"


def design_elsewhere(column: str) -> str:
    """Where the values of a column were held out or, without one, a model was validated."""
    if column:
        return f"Each {column} held out in turn, and predicted from the others"
    return "Predicted by a model that was fixed beforehand"


def methods(external: External) -> str:
    """The same, for the methods paragraph."""
    if external.column:
        return (
            f"The cases of each {external.column} ({listed(p.name for p in external.parts)}) were "
            "held out in turn, and predicted by a model of all other patients."
        )
    training = external.parts[0]
    return (
        f"The model had been trained on {training.cases:,} cases of {training.patients:,} other "
        "patients, and was applied unchanged."
    )


def verdicts(external: External) -> list[str]:
    """Whether the guarantee held, and what to do where it did not."""
    lines = [_verdict(external.guarantee, " over all cases" if external.column else "")]
    if external.column:
        lines += [_verdict(p.guarantee, f" for {external.column} {p.name}") for p in external.parts]
    if not external.held:
        lines.append(
            "Do not rely on the sets or the confidence at such a site. `plaquecp calibrate` "
            "restores the guarantee, from some labeled cases of that site."
        )
    return lines


def side_by_side(external: External) -> list[list[str]]:
    """A table with a column for each part, its header first."""
    return parts_table(external.column, {part.name: _cells(part) for part in external.parts})


def parts_table(corner: str, parts: dict[str, dict[str, str]]) -> list[list[str]]:
    return [[cell.strip() for cell in row] for row in columns_table(corner, parts)]


def side_by_side_title(external: External) -> str:
    if external.column:
        return f"Results for each {external.column}"
    return "The two cohorts (in training, each patient was held out in turn)"


def _verdict(found: Guarantee, where: str) -> str:
    present = {label: each for label, each in found.by_class.items() if each.cases}
    misses = "; ".join(
        f"{each.missed:,} of {each.cases:,} {'cases' if label == 'all' else label} "
        f"({each.error.value:.0%})"
        for label, each in present.items()
    )
    facts = (
        f"at {found.confidence:.0%} confidence, the sets missed {misses}, "
        f"where {1 - found.confidence:.0%} is allowed."
    )
    if not found.held:
        return f"The guarantee did NOT hold{where}: {facts} Chance does not explain that."
    if found.in_doubt:
        return (
            f"The guarantee is in doubt{where}: {facts} Chance could just explain that, and more "
            "cases would settle it."
        )
    highest = max(each.error.high for each in present.values())
    text = (
        f"The guarantee held{where}, as far as chance lets one tell: {facts} "
        f"These cases do not rule out an error of up to {highest:.0%}."
    )
    if absent := [label for label in found.by_class if label not in present]:
        text += f" No case is {listed(absent)}, so nothing is known of that class."
    return text


def _cells(part: Part) -> dict[str, str]:
    cells = {"patients": f"{part.patients:,}", "cases": f"{part.cases:,}"}
    cells |= {f"{label} cases": f"{size:,}" for label, size in part.classes.items()}
    return cells | metric_cells(part.metrics)


def metric_cells(metrics: Metrics) -> dict[str, str]:
    cells, level = {"accuracy": estimate_text(metrics.accuracy, ".0%")}, metrics.levels[0]
    if metrics.sensitivity and metrics.specificity and metrics.auc:
        cells["sensitivity"] = estimate_text(metrics.sensitivity, ".0%")
        cells["specificity"] = estimate_text(metrics.specificity, ".0%")
        cells["AUC"] = estimate_text(metrics.auc, ".2f")
    cells[f"certain at {level.confidence:.0%}"] = estimate_text(level.certainty, ".0%")
    return cells | {
        f"missed, {label}": estimate_text(sets.error, ".0%")
        for label, sets in level.by_class.items()
    }
