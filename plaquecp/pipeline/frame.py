"""A study as a pandas table."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plaquecp.case import UNRELATED
from plaquecp.columns import LEADING, split_row
from plaquecp.io.studies.finding import find_cases
from plaquecp.pipeline.batch import measure_cases
from plaquecp.pipeline.job import FamilyNames, Job, OutlineMode, SettingsSource
from plaquecp.pipeline.summary import Summary

if TYPE_CHECKING:
    import pandas as pd

DTYPES: dict[type, Any] = {str: object, int: "Int64", float: float}


def extract(
    source: str | Path | Iterable[str | Path],
    *,
    families: FamilyNames = None,
    masks: str | Path | None = None,
    mask_suffix: str | None = None,
    outline: OutlineMode = "auto",
    px_per_mm: float | None = None,
    normalized: bool = False,
    settings: SettingsSource = None,
    jobs: int | None = None,
    scheduler: Any = None,
) -> "pd.DataFrame":
    """Measure the folders, scans or case lists in `source`, as `plaquecp extract` does.

    A refused case keeps its row, with the reason in `error`, and brings a warning.
    `scheduler` is the address of a dask scheduler, or a dask client.
    """
    import numpy as np
    import pandas as pd

    job = Job.of(families, settings, outline, px_per_mm, normalized)
    sources = [source] if isinstance(source, str | os.PathLike) else list(source)
    study = find_cases(sources, masks=Path(masks) if masks else None, mask_suffix=mask_suffix)
    summary = Summary(study)
    leading, features = [], []
    for row in summary.watch(measure_cases(study.cases, job, jobs, scheduler)):
        cells, values = split_row(row)
        leading.append(cells)
        features.append(np.array(values, float))
    if summary.refused or study.passed_over.keys() - {UNRELATED}:
        warnings.warn(str(summary), stacklevel=2)
    columns = zip(LEADING.items(), zip(*leading, strict=True), strict=True)
    described = pd.DataFrame(
        {name: pd.Series(values, dtype=DTYPES[kind]) for (name, kind), values in columns}
    ).infer_objects()
    measured = pd.DataFrame(np.array(features), columns=list(row)[len(LEADING) :], copy=False)
    return pd.concat([described, measured], axis=1)
