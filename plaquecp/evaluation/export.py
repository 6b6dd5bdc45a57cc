"""Results as JSON."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from plaquecp.evaluation.cohort import Cohort
from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.paper import PaperTables
from plaquecp.version import __version__

SCHEMA = 1
"""Rises when a key changes its meaning or goes."""


def as_json(result: Evaluation | PaperTables) -> str:
    """Everything but the per-case results. A number that is undefined is null."""
    cohort = result.cohort
    paper = isinstance(result, PaperTables)
    parts = (
        ("grids",)
        if paper
        else ("method", "metrics", "supervised", "foresight", "trends", "trajectories")
    )
    document = {
        "schema": SCHEMA,
        "plaquecp": __version__,
        "protocol": "paper" if paper else "default",
        "cohort": _summary(cohort),
        **{part: getattr(result, part) for part in parts},
        "confounders": result.confounders,
        "notes": cohort.notes + result.notes,
    }
    return json.dumps(_plain(document), indent=2, allow_nan=False)


def _summary(cohort: Cohort) -> dict[str, Any]:
    sizes = np.bincount(cohort.labels[cohort.labeled]).tolist()
    return {
        "table": cohort.source,
        **vars(cohort.flow),
        "cases": sum(sizes),
        "patients": len(set(cohort.patients[cohort.labeled])),
        "classes": dict(zip(cohort.classes, sizes, strict=True)),
        "positive": cohort.positive,
        "unlabeled": cohort.unlabeled_counts,
        **vars(cohort.predictors),
        "recipe": cohort.recipe,
        "time_unit": cohort.time_unit,
    }


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
