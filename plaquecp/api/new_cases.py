"""The one path by which new cases reach a model: as a table, or as scans measured like its own."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from itertools import chain
from pathlib import Path
from typing import Any

from pandas import DataFrame

from plaquecp.api.extraction import (
    CASE_LIST,
    RowCollector,
    Sources,
    as_paths,
    case_list,
    find_study,
)
from plaquecp.api.messages import tell, with_progress
from plaquecp.case import UNRELATED
from plaquecp.cohort.table import Table, read_columns
from plaquecp.columns import Row
from plaquecp.errors import InputError
from plaquecp.io.studies.case_list import NoImageColumn
from plaquecp.io.studies.finding import is_sheet
from plaquecp.io.tables.roles import ROLES
from plaquecp.io.tables.sheets import Sheet, TableSource
from plaquecp.models.model import TrainedModel
from plaquecp.models.reading import new_table
from plaquecp.phrases import counted, listed
from plaquecp.pipeline.batch import rows_by_case
from plaquecp.pipeline.job import Job, OutlineMode
from plaquecp.pipeline.prepare import Prepared
from plaquecp.pipeline.rows import full_row


@dataclass(frozen=True, kw_only=True)
class ScanOptions:
    """How to read new cases that come as scans.

    Other Parameters
    ----------------
    masks, mask_suffix, outline, px_per_mm, normalized
        For scans, as in `extract`.
    jobs, scheduler
        As in `extract`, for measuring scans and for long predictions.
    """

    masks: str | Path | None = None
    mask_suffix: str | None = None
    outline: OutlineMode = "auto"
    px_per_mm: float | None = None
    normalized: bool = False
    jobs: int | None = None
    scheduler: Any = None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> "ScanOptions":
        """Remove these from a call's options."""
        return cls(**{f.name: options.pop(f.name) for f in fields(cls) if f.name in options})


def new_cases(
    model: TrainedModel,
    cases: "TableSource | Sources",
    sheet: "TableSource | None",
    scans: ScanOptions,
    output: Path | None,
    measure: Callable[..., Iterator[list[Row]]] = rows_by_case,
) -> Table:
    """The features of new cases. Their covariates come from `sheet`, else from the case list."""
    predictors = model.training.predictors
    if isinstance(cases, DataFrame):
        wanted = [covariate.name for covariate in predictors.covariates]
        if model.sites is not None:
            wanted += role_columns(model.columns)
        cases = with_listed_columns(cases, wanted) if sheet is None else cases
        return new_table(model, cases, sheet)
    sources = as_paths(cases)
    sheets = {source: read_columns(source, model.columns) for source in filter(is_sheet, sources)}
    for source, own in sheets.items():
        if model.recipe is None or own.find("table_version", *predictors.features):
            if len(sources) > 1:
                raise InputError(f"{source} is a feature table; predict one table at a time.")
            return new_table(model, own, sheet)

    # They are scans or case lists, and are measured first.
    clinical = None if sheet is None else read_columns(sheet, model.columns, "the sheet")
    try:
        study = find_study(sources, scans.masks, scans.mask_suffix, output)
    except NoImageColumn as error:
        raise InputError(
            f"{error} If it is a feature table: it has none of the model's features, which "
            "`plaquecp extract` measures."
        ) from None
    job = Job(outline=scans.outline, px_per_mm=scans.px_per_mm, normalized=scans.normalized)
    job = job_like(model, job)
    tell(
        f"{counted(len(files), 'file')} passed over ({why}): {listed(files, 3)}."
        for why, files in study.passed_over.items()
        if why != UNRELATED
    )
    if not job.use_references:
        tell(["The model's training scans were not normalized, so these are not either."])
    done = measure(study.cases, job, scans.jobs, scans.scheduler)
    rows = RowCollector(chain.from_iterable(with_progress(done, len(study.cases), "Measuring")))
    name = listed((source.resolve().name for source in sources), 2)
    if clinical is None and (path := case_list(sources)):
        clinical = sheets.get(path) or read_columns(path, model.columns)
    return new_table(model, rows.frame(), clinical, name)


def job_like(model: TrainedModel, job: Job) -> Job:
    """A job that measures as in training, and sets aside what the training scans did not have."""
    if not model.training.predictors.features:
        raise InputError("The model predicts from covariates alone. Give a sheet, and no scans.")
    if not model.recipe:
        raise InputError(
            "The model's features came from another tool, so scans cannot be measured for it. "
            "Give a feature table from that tool."
        )
    return replace(
        job,
        families=model.families,
        settings=model.settings,
        use_references=model.recipe.normalized,
        use_scale=model.recipe.scaled,
    )


def measured_plaques(
    model: TrainedModel, plaques: Iterable[Prepared], job: Job, sheet: Sheet | None = None
) -> Table:
    """The features of plaques that are in memory, prepared by the `job` from `job_like`."""
    rows = RowCollector(full_row(plaque, job) for plaque in plaques)
    return new_table(model, rows.frame(), sheet)


def role_columns(named: Mapping[str, str]) -> list[str]:
    """The site, and the columns named for roles. A label brings its follow-up along."""
    return [*named.values(), *ROLES["site"], *(ROLES["follow-up"] if "label" in named else ())]


def with_listed_columns(table: TableSource, wanted: Iterable[str]) -> TableSource:
    """Give a DataFrame from `extract` the wanted columns that only its case list has."""
    if not isinstance(table, DataFrame) or CASE_LIST not in table.attrs:
        return table
    own = read_columns(table, {})
    missing = [name for name in wanted if not own.find(name)]
    if not missing:
        return table
    joined = Table(own, read_columns(table.attrs[CASE_LIST], {}), {})
    columns = filter(None, map(joined.column, missing))
    return table.assign(**{column.name: column.text() for column in columns})
