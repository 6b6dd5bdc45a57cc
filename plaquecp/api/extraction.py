"""From a study's files to its feature table."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plaquecp.api.messages import log, public_call, spelled, with_progress
from plaquecp.api.outputs import checked_output
from plaquecp.case import UNRELATED, Study
from plaquecp.columns import LEADING, Row, split_row
from plaquecp.errors import InputError
from plaquecp.io.atomic import is_stream
from plaquecp.io.studies.finding import CASE_LISTS, find_cases, is_sheet
from plaquecp.pipeline.batch import rows_by_case
from plaquecp.pipeline.job import FamilyNames, Job, OutlineMode, SettingsSource
from plaquecp.pipeline.summary import Summary

if TYPE_CHECKING:
    from pandas import DataFrame

Sources = str | Path | Iterable[str | Path]

CASE_LIST = "plaquecp_case_list"
"""The key in a table's `attrs` under which `extract` leaves the path of its case list."""

_DTYPES: dict[type, Any] = {str: object, int: "Int64", float: float}


@public_call()
def extract(
    source: Sources,
    *,
    families: FamilyNames = None,
    masks: str | Path | None = None,
    mask_suffix: str | None = None,
    outline: OutlineMode = "auto",
    grow: int | None = None,
    px_per_mm: float | None = None,
    normalized: bool = False,
    settings: SettingsSource = None,
    jobs: int | None = None,
    scheduler: Any = None,
    output: str | Path | None = None,
    resume: bool = False,
) -> "DataFrame":
    """Measure the outlined plaques of a study, as `plaquecp extract` does.

    Parameters
    ----------
    source : path or list of paths
        Folders, scans or case lists.
    families : str or list of str, optional
        The feature families to measure.
    masks : path, optional
        A folder of masks or outline files.
    mask_suffix : str, optional
        What a mask's name adds to its scan's name.
    outline : {"auto", "nonzero", "whole"}
        For pictures with no outline file: find a cut-out's edge, take every pixel above 0, or take
        the whole picture.
    grow : int, optional
        Move every outline out by so many pixels, or in if negative.
    px_per_mm : float, optional
        The scale, where neither the case list nor the outline file gives one.
    normalized : bool
        Whether scans without references were normalized before.
    settings : Settings or path, optional
        The parameters of the features, or a TOML file of them.
    jobs : int, optional
        Cases to work on at once. By default, one for each core.
    scheduler : str or dask client, optional
        Run on this dask cluster.
    output : path, optional
        Also write the table to this .csv, .tsv, .xlsx or .parquet file.
    resume : bool
        Keep the unchanged cases of an interrupted run to `output`.

    Returns
    -------
    pandas.DataFrame
        A row for each plaque. A refused case keeps its row, with the reason in `error`, and brings
        a warning. The table remembers its case list, so later calls can name that list's other
        columns, as in `covariates=["age"]`.

    Examples
    --------
    >>> import plaquecp
    >>> table = plaquecp.extract("sample_images/", families="clinical")
    >>> len(table), "clinical_gsm" in table
    (60, True)
    """
    sources, rows = as_paths(source), RowCollector()
    job = Job.of(families, settings, outline, px_per_mm, normalized)
    summary = measure_study(
        sources, job, masks, mask_suffix, grow, jobs, scheduler, output, resume, rows.add
    )
    if summary.refused or summary.study.passed_over.keys() - {UNRELATED}:
        warnings.warn(spelled(str(summary)), stacklevel=3)
    table = rows.frame()
    if path := case_list(sources):
        table.attrs[CASE_LIST] = os.path.abspath(path)
    return table


def measure_study(
    sources: list[Path],
    job: Job,
    masks: str | Path | None,
    mask_suffix: str | None,
    grow: int | None,
    jobs: int | None,
    scheduler: Any,
    output: str | Path | None,
    resume: bool,
    receive: Callable[[Row], None] = lambda row: None,
) -> Summary:
    """Hand each row to `receive` and write it to `output` as it comes, in constant memory."""
    from plaquecp.io.tables.writing import write_table
    from plaquecp.pipeline.journal import Journal

    if grow is not None:
        job = replace(job, settings=replace(job.settings, outline_grow_px=grow))
    path = checked_output(output, "features", sources)
    is_file = path is not None and str(path) != "-" and not is_stream(path)
    if resume and not is_file:
        raise InputError("--resume needs the file of the interrupted run: name it with --output")
    measure = partial(rows_by_case, job=job, jobs=jobs, scheduler=scheduler)

    def received(rows: Iterable[Row]) -> Iterator[Row]:
        for row in summary.watch(rows):
            receive(row)
            yield row
        # A mistyped option must not replace a good table with one of errors.
        if path and is_file and path.exists() and not summary.measured:
            raise InputError(f"no case was measured, so the earlier {path} is kept\n{summary}")

    with ExitStack() as stack:
        journal = stack.enter_context(Journal(path, job, resume)) if path and is_file else None
        study = find_study(sources, masks, mask_suffix, path)
        summary = Summary(study)
        done: Iterable[list[Row]] = stack.enter_context(
            closing(journal.run(study.cases, measure) if journal else measure(study.cases))
        )
        if not (str(path) == "-" and sys.stdout.isatty()):  # Rows would tear a bar apart.
            done = with_progress(done, len(study.cases), "Measuring")
        rows = received(chain.from_iterable(done))
        if path:
            write_table(rows, path, at_least=len(study.cases))
        for _ in rows:
            pass
    if journal and resume:
        log.info("Resumed: %d cases were measured before.", journal.reused)
    return summary


def find_study(
    sources: list[Path], masks: str | Path | None, mask_suffix: str | None, output: Path | None
) -> Study:
    """The cases under some sources, none of whose files may be the `output`."""
    study = find_cases(sources, masks=Path(masks) if masks else None, mask_suffix=mask_suffix)
    if output and output.is_file():
        vertex_lists = (path for case in study.cases for path in case.outlines if is_sheet(path))
        checked_output(output, "features", vertex_lists)
    return study


def as_paths(source: Sources) -> list[Path]:
    return [Path(source)] if isinstance(source, str | os.PathLike) else list(map(Path, source))


def case_list(sources: list[Path]) -> Path | None:
    """The sheet through which all the sources are read, if there is one."""
    if len(sources) == 1 and is_sheet(sources[0]):
        return sources[0]
    folder, *others = {source if source.is_dir() else source.parent for source in sources}
    if others or any(map(is_sheet, sources)):
        return None
    return next(
        (file for file in sorted(folder.glob("*")) if file.name.lower() in CASE_LISTS), None
    )


class RowCollector:
    """Gathers feature rows compactly, for a DataFrame."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self._names: list[str] = []
        self._leading: list[list[Any]] = []
        self._features: list[Any] = []
        for row in rows:
            self.add(row)

    def add(self, row: Row) -> None:
        import numpy as np

        cells, values = split_row(row)
        self._names = self._names or list(row)[len(LEADING) :]
        self._leading.append(cells)
        self._features.append(np.array(values, float))

    def frame(self) -> "DataFrame":
        import numpy as np
        import pandas as pd

        columns = zip(LEADING.items(), zip(*self._leading, strict=True), strict=True)
        described = pd.DataFrame(
            {name: pd.Series(values, dtype=_DTYPES[kind]) for (name, kind), values in columns}
        ).infer_objects()
        measured = pd.DataFrame(np.array(self._features), columns=self._names, copy=False)
        return pd.concat([described, measured], axis=1)
