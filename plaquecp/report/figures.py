"""The reports' figures, for notebooks and papers. Each function gives them by name.

They are matplotlib figures that pyplot knows nothing of: one shows when it ends a cell, and
`figure.savefig("roc.pdf")` writes it.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias

from matplotlib.figure import Figure

from plaquecp.cohort.names import listed
from plaquecp.cohort.reading import read_cohort
from plaquecp.cohort.recipe import Recipe
from plaquecp.cohort.request import Request
from plaquecp.cohort.simulated import any_simulated
from plaquecp.errors import InputError
from plaquecp.evaluation.agreement import compare
from plaquecp.evaluation.comparisons import compare_predictors
from plaquecp.evaluation.evaluate import evaluate
from plaquecp.io.studies.finding import find_cases
from plaquecp.models.method import Method
from plaquecp.models.model_file import load_model
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.prepare import Prepared, prepare_case
from plaquecp.pipeline.rows import full_row
from plaquecp.report.agreement import agreement_figures
from plaquecp.report.case_charts import measures_figure, pictures_figure, spectra_figure
from plaquecp.report.pictures import pictures_of
from plaquecp.report.portraits import SIZE
from plaquecp.report.reference import Reference
from plaquecp.report.study_charts import study_figures

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["agreement", "case", "study"]

Source: TypeAlias = "str | Path | DataFrame"


def study(
    table: Source,
    *,
    labels: "Source | None" = None,
    method: str = "ridge",
    pooled: bool = False,
    features: str | Sequence[str] = (),
    covariates: str | Sequence[str] = (),
    positive: str | None = None,
    unlabeled: str | Sequence[str] = (),
    **parameters: Any,
) -> dict[str, Figure]:
    """`roc`, `levels` and, where they apply, `groups`, `scores` and `trajectories`.

    The arguments are the options of `plaquecp evaluate`. Any others are the method's parameters.
    """
    with ExitStack() as files:
        request = Request(
            labels=None if labels is None else files.enter_context(_file(labels, "labels")),
            features=_names(features),
            covariates=_names(covariates),
            positive=positive,
            unlabeled=_names(unlabeled),
        )
        cohort = read_cohort(files.enter_context(_file(table, "table")), request)
    result = evaluate(cohort, Method(method, parameters, pooled))
    return study_figures(result, compare_predictors(result))


def agreement(
    first: Source, second: Source, *, features: str | Sequence[str] = ()
) -> dict[str, Figure]:
    """`icc` and `bland_altman`, for two readers' feature tables."""
    with _file(first, "first") as one, _file(second, "second") as other:
        return agreement_figures(compare(one, other, _names(features)))


def case(
    source: str | Path,
    id: str | None = None,
    *,
    model: str | Path | None = None,
    px_per_mm: float | None = None,
    normalized: bool = False,
) -> dict[str, Figure]:
    """`pictures` and `spectra` of one plaque; with a `model` file, its `measures` in that cohort.

    `source` is a folder, a scan or a case list, and `id` picks a case if it holds several.
    """
    trained = load_model(model) if model else None
    if trained and not trained.recipe:
        raise InputError(f"{model}: its features came from another tool than this scan's would.")
    options = trained.scan_options() if trained else {}
    options["families"] = ("morph", "clinical")
    reference, job = Reference(trained), Job(px_per_mm=px_per_mm, normalized=normalized, **options)
    prepared = _find(source, id, job)
    row = full_row(prepared, job)
    recipe = Recipe(row["normalization"] != "none", bool(row["px_per_mm"]), str(row["settings"]))
    if problem := row["error"] or (trained and trained.recipe and trained.recipe.objection(recipe)):
        raise InputError(f"{row['id']}: {problem}")
    simulated = any_simulated([row["id"], row["image"]]) or bool(trained and trained.simulated)
    values = {name: float(row[name] or 0) for name in reference.columns}
    figures = {}
    if pictures := pictures_of(prepared, job.settings, SIZE, with_layers=True):
        figures["pictures"] = pictures_figure(pictures, simulated)
    spectra = reference.spectra(values, recipe.scaled)
    figures["spectra"] = spectra_figure(spectra, reference.groups, simulated)
    if standings := [each for each in reference.standings(values) if each.quantiles]:
        figures["measures"] = measures_figure(standings, reference.groups, simulated)
    return figures


def _find(source: str | Path, name: str | None, job: Job) -> Prepared:
    cases = find_cases([source]).cases
    ids = [each.id for each in cases]
    if name is not None:
        cases = [each for each in cases if each.id in (name, name.rpartition("#")[0])]
    if len(cases) == 1:
        plaques = list(prepare_case(cases[0], job))
        ids = [str(each.row["id"]) for each in plaques]
        if len(found := [each for each in plaques if name in (None, each.row["id"])]) == 1:
            return found[0]
    raise InputError(f"{source}: give the id of one of its plaques: {listed(ids, 5)}.")


def _names(names: str | Sequence[str]) -> tuple[str, ...]:
    return tuple(map(str.strip, names.split(",") if isinstance(names, str) else names))


@contextmanager
def _file(table: Source, name: str) -> Iterator[Path]:
    """A DataFrame goes through a file, so that it is read just as the command would read it."""
    if isinstance(table, str | os.PathLike):
        yield Path(table)
        return
    with TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, f"{name}.csv"), index=any(table.index.names))
        yield path
