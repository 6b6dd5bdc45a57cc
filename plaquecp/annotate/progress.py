"""Which steps a scan still needs, told without decoding it where its files allow."""

import os
from collections.abc import Collection, Iterable

from plaquecp.annotate.desk import Desk
from plaquecp.annotate.document import work_of
from plaquecp.case import Case
from plaquecp.io.outlines import naming
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.prepare import Prepared, prepare_case

CORRECTION = "correction"
"""The step that is left where all is drawn and `extract` refuses it."""


def missing_steps(roles: Collection[str], case: Case, job: Job) -> list[str]:
    samples = [] if job.normalized else ["blood", "adventitia"]
    steps = [sample for sample in samples if getattr(case, sample) is None]
    return [step for step in (*steps, "plaque") if step not in roles]


def corrections(plaques: Iterable[Prepared]) -> list[str]:
    return [CORRECTION] if any(plaque.row["error"] for plaque in plaques) else []


def checked_needs(desk: Desk, job: Job) -> list[str]:
    """As `needs`, but a scan that seems done is also read as `extract` reads it."""
    return needs(desk, job) or corrections(prepare_case(desk.entry.case, job))


def needs(desk: Desk, job: Job) -> list[str]:
    entry = desk.entry
    roles = set()
    if any(path.lower().endswith((".zip", ".json")) for path in entry.others):
        work = desk.work()  # Their names do not tell what these hold.
    else:
        work = work_of(desk.stored.document, entry.file.name)
        for path in entry.others:
            suffix = naming.file_suffix(*map(os.path.basename, (path, entry.case.image)))
            roles.add(naming.suffix_reference(suffix) or "plaque")
    return missing_steps(roles | {shape["role"] for shape in work["shapes"]}, entry.case, job)
