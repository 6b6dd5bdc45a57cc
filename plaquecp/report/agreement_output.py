"""An agreement as text, as JSON and as a table."""

from pandas import DataFrame

from plaquecp.columns import Row
from plaquecp.evaluation.agreement import MARKS, Agreement, Feature
from plaquecp.phrases import counted
from plaquecp.report.layout import aligned, estimate_text, json_text


def agreement_text(result: Agreement) -> str:
    """Every feature, and last the summary, which so stays on the screen."""
    first, second = result.tables
    rated = [feature for feature in result.features if feature.icc.value == feature.icc.value]
    features = [
        [
            feature.name,
            str(feature.cases),
            estimate_text(feature.icc, ".3f"),
            feature.grade,
            f"{feature.limits.bias.value:+.3g}",
            f"{feature.limits.lower.value:.3g} to {feature.limits.upper.value:.3g}",
        ]
        for feature in rated
    ]
    families = [
        [f.name, str(f.features), str(f.rated), f"{f.median:.3f}" if f.rated else ""]
        + [str(count) for count in f.reaching]
        for f in result.families
    ]
    heading = ["feature", "cases", "ICC (95% interval)", "grade"]
    heading += ["mean difference", "limits of agreement"]
    summary = ["family", "features", "with an ICC", "median ICC", *(f"from {m}" for m in MARKS)]
    cases = counted(len(result.ids), "simulated case" if result.simulated else "case")
    return (
        f"{aligned([heading, *features])}\n\n"
        f"Absolute agreement, ICC(2,1), on {cases}. Differences are {second} less {first}.\n"
        "Grades are those of Koo and Li (2016), for the two ends of the interval.\n"
        f"{aligned([summary, *families])}"
    )


def agreement_json(result: Agreement) -> str:
    parts = ("tables", "simulated", "families", "features", "notes")
    document = {"cases": len(result.ids), **{part: getattr(result, part) for part in parts}}
    features = [vars(feature) | {"grade": feature.grade} for feature in result.features]
    return json_text(document | {"features": features})


def agreement_frame(result: Agreement) -> DataFrame:
    """A row for each feature."""
    return DataFrame(map(_row, result.features))


def _row(feature: Feature) -> Row:
    row: Row = {"feature": feature.name, "family": feature.family, "cases": feature.cases}
    estimates = {"icc": feature.icc, "consistency": feature.consistency, **vars(feature.limits)}
    for name, found in estimates.items():
        if name in ("lower", "upper"):
            name += "_limit"
        row |= {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}
    return row | {"grade": feature.grade}
