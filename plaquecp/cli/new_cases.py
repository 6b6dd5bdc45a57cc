"""Bringing new cases to a model: as a feature table, or measured as its training cases were."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from plaquecp.case import UNRELATED, Study
from plaquecp.cli.progress import with_progress
from plaquecp.cli.study_options import tell
from plaquecp.cohort.names import counted, listed
from plaquecp.cohort.table import read_columns
from plaquecp.columns import Row
from plaquecp.errors import InputError
from plaquecp.io.studies.finding import CASE_LISTS, is_sheet
from plaquecp.io.tables.sheets import Sheet
from plaquecp.models.model import Model
from plaquecp.pipeline.batch import rows_by_case
from plaquecp.pipeline.job import Job

if TYPE_CHECKING:
    from plaquecp.report.cases import CasePages


def feature_table(model: Model, sources: Sequence[Path]) -> Sheet | None:
    """The feature table that `sources` name; None if they name scans or case lists."""
    for source in sources:
        if source.is_dir() or not is_sheet(source):
            continue
        sheet = read_columns(source, model.columns)
        if model.recipe is None or sheet.find("table_version", *model.training.predictors.features):
            if len(sources) > 1:
                raise InputError(f"{source} is a feature table; predict one table at a time.")
            return sheet
    return None


def case_list(sources: Sequence[Path]) -> Path | None:
    """The sheet through which a single source is read."""
    if len(sources) > 1:
        return None
    (source,) = sources
    if is_sheet(source):
        return source
    files = sorted((source if source.is_dir() else source.parent).glob("*"))
    return next((file for file in files if file.name.lower() in CASE_LISTS), None)


def measured_like(
    model: Model, study: Study, job: Job, jobs: int | None, pages: "CasePages | None"
) -> Iterator[Row]:
    """Measure scans by the model's recipe, setting aside what the training scans did not have."""
    job, cases = replace(job, **model.scan_options()), study.cases
    tell(
        f"{counted(len(f), 'file')} passed over ({why}): {listed(f, 3)}."
        for why, f in study.passed_over.items()
        if why != UNRELATED
    )
    if not job.use_references:
        tell(["The model's training scans were not normalized, so these are not either."])
    measure = pages.rows_by_case if pages else rows_by_case
    return chain.from_iterable(with_progress(measure(cases, job, jobs), len(cases), "Measuring"))
