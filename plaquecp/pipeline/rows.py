"""The work on one case, which is the same in this process, in a local worker and on a cluster."""

import math

from plaquecp.case import Case
from plaquecp.columns import Row
from plaquecp.features.registry import feature_names, measure_plaque
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.prepare import Prepared, prepare_case


def measure_case(case: Case, job: Job) -> list[Row]:
    """A full row for each plaque of `case`, or one that says why there is none."""
    return [full_row(prepared, job) for prepared in prepare_case(case, job)]


def full_row(prepared: Prepared, job: Job) -> Row:
    row = prepared.row.copy()
    if prepared.plaque is None:
        row.update(dict.fromkeys(feature_names(job.families, job.settings), math.nan))
    else:
        features = measure_plaque(prepared.plaque, job.families, job.settings)
        row["notes"] = "; ".join(filter(None, [str(row["notes"]), *features.notes]))
        row.update(features)
    return row
