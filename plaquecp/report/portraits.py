"""The pictures on a case's page."""

from dataclasses import dataclass, field

from plaquecp.case import Case
from plaquecp.columns import Row
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.prepare import prepare_case
from plaquecp.pipeline.rows import full_row
from plaquecp.report.pictures import pictures_of

SIZE = (640, 320)


@dataclass
class Portrait:
    """Empty for a case that comes from a table."""

    urls: dict[str, str] = field(default_factory=dict)
    ratio: float = 1
    """Of the pictures' width to their height."""
    width_mm: float | None = None
    middle_only: bool = False
    hidden_share: float = 0


def portray_case(case: Case, job: Job) -> list[tuple[Row, Portrait]]:
    """The work of one worker: each plaque's feature row, and its portrait."""
    found = []
    for prepared in prepare_case(case, job):
        row = full_row(prepared, job)
        portrait = Portrait(
            hidden_share=float(row["colored_share"] or 0) + float(row["marked_share"] or 0)
        )
        if pictures := pictures_of(prepared, job.settings, SIZE, with_layers=True):
            portrait.urls, portrait.width_mm = pictures.urls(), pictures.width_mm
            width, height = pictures.images["scan"].size
            portrait.ratio, portrait.middle_only = width / height, pictures.middle_only
        found.append((row, portrait))
    return found
