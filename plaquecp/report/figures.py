"""The reports' figures, for notebooks and papers. Each function gives them by name.

They are matplotlib figures that pyplot knows nothing of: one shows when it ends a cell, and
`figure.savefig("roc.pdf")` writes it.
"""

import inspect
from dataclasses import replace
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from plaquecp.api import study as calls
from plaquecp.api.extraction import find_study
from plaquecp.api.messages import public_call
from plaquecp.api.model import Model, load_model
from plaquecp.api.new_cases import job_like, measured_plaques
from plaquecp.api.options import Names
from plaquecp.api.results import PaperResult
from plaquecp.cohort.recipe import recipes
from plaquecp.cohort.simulated import any_simulated
from plaquecp.errors import InputError
from plaquecp.io.tables.sheets import TableSource
from plaquecp.phrases import listed
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.prepare import Prepared, prepare_case
from plaquecp.pipeline.rows import full_row
from plaquecp.report.case_charts import measures_figure, pictures_figure, spectra_figure
from plaquecp.report.palette import class_key
from plaquecp.report.pictures import pictures_of
from plaquecp.report.portraits import SIZE
from plaquecp.report.reference import Reference

__all__ = ["agreement", "case", "study"]


def study(table: TableSource, **options: Any) -> dict[str, Figure]:
    """The `figures()` of `plaquecp.evaluate`. Keywords that it lacks are the method's parameters.

    Examples
    --------
    >>> import plaquecp
    >>> "roc" in study(plaquecp.extract("sample_images/", families="sf"), method="knn", k=7)
    True
    """
    shared = inspect.signature(calls.evaluate).parameters
    parameters = {name: options.pop(name) for name in list(options) if name not in shared}
    options.setdefault("set", parameters)
    result = calls.evaluate(table, **options)
    if isinstance(result, PaperResult):
        raise InputError("The paper's protocol has tables and a page, and no figures of its own.")
    return result.figures()


def agreement(
    first: TableSource, second: TableSource, *, features: Names = None
) -> dict[str, Figure]:
    """The `figures()` of `plaquecp.agreement`.

    Examples
    --------
    >>> import plaquecp
    >>> tables = (plaquecp.extract("sample_images/", families="sf", grow=n) for n in (0, 1))
    >>> "icc" in agreement(*tables)
    True
    """
    return calls.agreement(first, second, features=features).figures()


@public_call()
def case(
    source: str | Path,
    id: str | None = None,
    *,
    model: Model | str | Path | None = None,
    px_per_mm: float | None = None,
    normalized: bool = False,
) -> dict[str, Figure]:
    """The figures of one plaque.

    Parameters
    ----------
    source : path
        A folder, a scan or a case list.
    id : str, optional
        Picks a case, if the source holds several.
    model : Model or path, optional
        Measure the scan as this model would, and show it among the training cases.
    px_per_mm, normalized
        As in `plaquecp.extract`.

    Returns
    -------
    dict of matplotlib.figure.Figure
        `pictures` and `spectra`; with a model, `measures` too.

    Examples
    --------
    >>> list(case("sample_images/", "simulated_07"))
    ['pictures', 'spectra']
    """
    trained, job = None, Job(px_per_mm=px_per_mm, normalized=normalized)
    if model is not None:
        trained = (model if isinstance(model, Model) else load_model(model)).trained
        job = job_like(trained, job)
    reference, job = Reference(trained), replace(job, families=("morph", "clinical"))
    prepared = _find(source, id, job)
    row = full_row(prepared, job)
    problem = row["error"]
    if trained and trained.recipe and not problem:
        problem = trained.recipe.objection(*recipes(measured_plaques(trained, [prepared], job)))
    if problem:
        raise InputError(f"{row['id']}: {problem}")
    simulated = any_simulated([row["id"], row["image"]]) or bool(trained and trained.simulated)
    values = {name: float(row[name] or 0) for name in reference.columns}
    figures = {}
    if pictures := pictures_of(prepared, job.settings, SIZE, with_layers=True):
        figures["pictures"] = pictures_figure(pictures, simulated)
    groups = class_key(reference.groups, trained.training.positive if trained else None)
    spectra = reference.spectra(values, bool(row["px_per_mm"]))
    figures["spectra"] = spectra_figure(spectra, groups, simulated)
    if standings := [each for each in reference.standings(values) if each.quantiles]:
        figures["measures"] = measures_figure(standings, groups, simulated)
    return figures


def _find(source: str | Path, name: str | None, job: Job) -> Prepared:
    cases = find_study([Path(source)], None, None, None).cases
    ids = [each.id for each in cases]
    if name is not None:
        cases = [each for each in cases if each.id in (name, name.rpartition("#")[0])]
    if len(cases) == 1:
        plaques = list(prepare_case(cases[0], job))
        ids = [str(each.row["id"]) for each in plaques]
        if len(found := [each for each in plaques if name in (None, each.row["id"])]) == 1:
            return found[0]
    raise InputError(f"{source}: give the id of one of its plaques: {listed(ids, 5)}.")
