"""The numbers and pictures of the page, from the code that `extract` runs."""

import math
import os
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from plaquecp.annotate.desk import Desk, Reading
from plaquecp.annotate.document import Json
from plaquecp.annotate.overrides import fixed_by_sheet, overrides
from plaquecp.annotate.pictures import plaque_pictures
from plaquecp.annotate.progress import CORRECTION, corrections, missing_steps
from plaquecp.columns import Row
from plaquecp.errors import InputError
from plaquecp.features import clinical
from plaquecp.features.undefined import Undefined
from plaquecp.io.outlines.naming import REFERENCES
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.prepare import Prepared
from plaquecp.scan import Region

MEASURES = ("gsm", "area_mm2", "jba_mm2")


def results(desk: Desk, job: Job, work: Json, saved: bool) -> Json:
    """What `extract` gives for the files if `work` is `saved`, or else would give once it is."""
    entry = desk.entry
    answer: Json = {
        "fixed": fixed_by_sheet(desk),
        "sheet": entry.sheet and entry.sheet.name,
        "needs": missing_steps({shape["role"] for shape in work["shapes"]}, entry.case, job),
        "notices": list(filter(None, [desk.obstacle()])),
        "plaques": [],
    }
    try:
        reading = desk.reading(None if saved else work)
        answer["notices"] += overrides(desk, work, reading)
    except InputError as error:
        # A loop has no frame until something is drawn on one.
        if work["shapes"] or entry.others:
            answer["notices"].append(str(error))
        return answer | {"needs": answer["needs"] or [CORRECTION]}
    is_cutout = work["shapes"] and not reading.case.outlines
    plaques = reading.prepared(job) if reading.outlines.plaques or is_cutout else []
    row = plaques[0].row if plaques else _without_a_plaque(reading, job)
    if not plaques and row["error"] and row["normalization"] == "":
        answer["notices"].append(row["error"])
    levels = {key: row[key] for key in ("blood", "adventitia")}
    return answer | {
        "needs": answer["needs"] or corrections(plaques),
        "references": levels if row["normalization"] == "references" else None,
        "px_per_mm": row["px_per_mm"],
        "plaques": [_plaque(prepared, job) for prepared in plaques],
    }


def _without_a_plaque(reading: Reading, job: Job) -> Row:
    """The references and the scale that a plaque in the middle of the scan would get."""
    marked = [role for role in REFERENCES if getattr(reading.outlines, role)]
    if missing_steps(["plaque", *marked], reading.case, Job()):  # One sample is no fault yet.
        job = replace(job, use_references=False)
    rows, columns = reading.scan.shape
    dot = Region(rows // 2, columns // 2, np.ones((1, 1), bool))
    return (
        replace(reading, outlines=replace(reading.outlines, plaques={"": dot})).prepared(job)[0].row
    )


def _plaque(prepared: Prepared, job: Job) -> Json:
    row, plaque = prepared.row, prepared.plaque
    found = clinical.measure(plaque, job.settings) if plaque else {}
    values = {name: found.get(name, math.nan) for name in MEASURES}
    card: Json = {
        "name": str(row["id"]).rpartition("#")[2],
        "error": row["error"],
        "measures": {
            f"clinical_{n}": None if math.isnan(v) else float(v) for n, v in values.items()
        },
        "remarks": [],
    }
    if region := prepared.region:
        card["box"] = [region.left, region.top, *region.mask.shape[::-1]]
    if plaque is None:
        return card
    return card | {
        "remarks": _remarks(row, values.values()),
        **plaque_pictures(plaque, job.settings),
    }


def _remarks(row: Row, values: Iterable[float]) -> list[str]:
    remarks = {
        "references": f"Normalized: blood {row['blood'] or 0:g}, "
        f"adventitia {row['adventitia'] or 0:g}.",
        "declared": "Taken as normalized before.",
        "none": "Not normalized: mark blood and adventitia.",
    }
    lines = [remarks[str(row["normalization"])]]
    if not str(row["outline"]).lower().endswith(".json"):
        lines.append(f"Outline: {os.path.basename(str(row['outline']))}.")
    for what, column in {"Color": "colored_share", "Calipers or lettering": "marked_share"}.items():
        if row[column]:
            share = 100 * float(row[column] or 0)
            lines.append(f"{what} left out (magenta): {share:.2g}% of the plaque.")
    reasons = dict.fromkeys(value.reason for value in values if isinstance(value, Undefined))
    for note in filter(None, [str(row["notes"]), *reasons]):
        lines.append(f"{note[:1].upper()}{note[1:]}.")
    return lines
