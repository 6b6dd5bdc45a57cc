"""The study page of an evaluation, and of the paper's protocol."""

from typing import Any, BinaryIO

import numpy as np
from matplotlib.figure import Figure

from plaquecp.evaluation.comparisons import Comparisons
from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.metrics import CONFIDENCES
from plaquecp.evaluation.paper import PaperTables
from plaquecp.gathering import gathered
from plaquecp.report import external, study_text, table_one
from plaquecp.report.charts import chart_url, drawing, forest
from plaquecp.report.forecast import study_prevalence
from plaquecp.report.methods import evaluation_methods, paper_methods
from plaquecp.report.page import render
from plaquecp.report.palette import BLUE, GRAY
from plaquecp.report.patients import patients_caution
from plaquecp.report.study_charts import study_figures
from plaquecp.report.text import GRID_CAUTION, cohort_notes, confounder_lines


def write_study_page(file: BinaryIO, result: Evaluation, comparisons: Comparisons) -> None:
    size = len(result.cohort.classes)
    calls = np.zeros((size, size), int)
    np.add.at(calls, (result.truth.labels, result.p.argmax(axis=1)), 1)
    figures = study_figures(result, comparisons)
    render(
        file,
        "study",
        **_shared(result, result.method.semi_supervised),
        comparisons=comparisons,
        calls=calls.tolist(),
        external=external,
        words=study_text,
        prevalence=study_prevalence(result),
        charts={name: chart_url(chart) for name, chart in figures.items()},
        methods=evaluation_methods(result, comparisons),
    )


def write_paper_page(file: BinaryIO, result: PaperTables) -> None:
    render(
        file,
        "paper",
        **_shared(result, False),
        confidences=CONFIDENCES,
        caution=GRID_CAUTION,
        accuracy=chart_url(_accuracies(result)),
        methods=paper_methods(result),
    )


def _shared(result: Evaluation | PaperTables, uses_unlabeled: bool) -> dict[str, Any]:
    suspects = [found for found in result.confounders if found.suspect]
    return cohort_context(result, confounder_lines(suspects), uses_unlabeled)


def cohort_context(
    result: Any, warnings: list[str], uses_unlabeled: bool = False
) -> dict[str, Any]:
    """What `cohort.html` needs of a result, which has a `cohort`, `confounders` and `notes`."""
    cohort = result.cohort
    return {
        "title": cohort.source,
        "simulated": cohort.simulated,
        "result": result,
        "cohort": cohort,
        "excluded": gathered((out.reason, out.id) for out in cohort.flow.excluded),
        "uses_unlabeled": uses_unlabeled,
        "sizes": cohort.sizes,
        "patients": cohort.labeled_patients,
        "tables": table_one.page_tables(result),
        "warnings": list(filter(None, [patients_caution(cohort), *warnings])),
        "notes": [*cohort_notes(cohort), *result.notes],
    }


def _accuracies(result: PaperTables) -> Figure:
    with drawing(3.6, result.cohort.simulated) as chart:
        grid = chart.subplots(1, len(result.grids), sharex=True, squeeze=False)[0]
        for axes, table in zip(grid, result.grids, strict=True):
            rows = [
                (f"{each.best.predictor}, {form}", found.accuracy, color)
                for each in table.comparisons
                for form, found, color in (
                    ("plain", each.plain, GRAY),
                    ("conformal", each.best.metrics, BLUE),
                )
            ]
            forest(axes, *zip(*rows, strict=True))
            axes.set(title=table.features, xlabel="Accuracy")
    return chart
