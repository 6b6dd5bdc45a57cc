"""Results as JSON."""

from typing import Any

from plaquecp.cohort.cohort import Cohort
from plaquecp.evaluation.comparisons import Comparisons, Variant
from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.paper import PaperTables
from plaquecp.report.layout import json_text
from plaquecp.report.patients import patients_caution
from plaquecp.report.table_one import tables_of


def as_json(result: Evaluation | PaperTables, comparisons: Comparisons | None = None) -> str:
    """Everything but the per-case results. A number that is undefined is null."""
    if isinstance(result, PaperTables):
        return json_text(study_document(result, ["grids"], "paper"))
    parts = ["method", "metrics", "supervised", "foresight", "trends", "trajectories"]
    document = study_document(result, parts) | vars(result.forecast)
    if comparisons:
        document |= {
            "comparisons": list(map(_variant, comparisons.variants[1:])),
            "comparisons_learned_from": comparisons.learned_from,
            "importance": comparisons.importance,
            "learning_curve": comparisons.learning_curve,
        }
    if outside := result.external:
        document["external"] = {
            "hold_out": outside.column or None,
            "guarantee_held": outside.held,
            "guarantee": outside.guarantee,
            "parts": outside.parts,
        }
    return json_text(document)


def study_document(result: Any, parts: list[str], protocol: str = "default") -> dict[str, Any]:
    """Some `parts` of a result, amid what every result of a cohort has."""
    return {
        "caution": patients_caution(result.cohort) or None,
        "protocol": protocol,
        "cohort": _cohort_summary(result.cohort),
        **{part: getattr(result, part) for part in parts},
        "table_one": tables_of(result),
        "confounders": result.confounders,
        "notes": result.cohort.notes + result.notes,
    }


def _variant(found: Variant) -> dict[str, Any]:
    own = {name: getattr(found, name) for name in ("name", "auc", "gain", "metrics")}
    return own | {name: getattr(found.forecast, name) for name in ("calibration", "decision_curve")}


def _cohort_summary(cohort: Cohort) -> dict[str, Any]:
    sizes = cohort.sizes
    return {
        "table": cohort.source,
        "simulated": cohort.simulated,
        **vars(cohort.flow),
        "cases": sum(sizes),
        "patients": cohort.labeled_patients,
        "classes": dict(zip(cohort.classes, sizes, strict=True)),
        "positive": cohort.positive,
        "unlabeled": cohort.unlabeled_counts,
        **vars(cohort.predictors),
        "recipe": cohort.recipe,
        "time_unit": cohort.time_unit,
        "command": cohort.request.command,
    }
