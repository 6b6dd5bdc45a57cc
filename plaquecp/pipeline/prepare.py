"""From a case's files to its standardized plaques, each with a record of how it was made."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from plaquecp.case import Case
from plaquecp.columns import LEADING, POSITION, TABLE_VERSION, Row
from plaquecp.errors import InputError
from plaquecp.io.outlines.flatness import is_flat, is_mask
from plaquecp.io.outlines.reading import marked_frame, read_outlines
from plaquecp.io.scans.pictures import read_scan
from plaquecp.pipeline.job import Job
from plaquecp.plaque import Plaque
from plaquecp.preprocess.cutout import find_outline
from plaquecp.preprocess.depth import white_notes
from plaquecp.preprocess.normalize import references
from plaquecp.preprocess.scale import scale_of
from plaquecp.preprocess.standardize import standardize
from plaquecp.scan import Outlines, Region, Scan


@dataclass(frozen=True, eq=False)
class Prepared:
    """One row before its features. Where it has an error, the rest goes as far as the work got."""

    row: Row
    scan: Scan | None = None
    region: Region | None = None
    plaque: Plaque | None = None


def prepare_case(case: Case, job: Job) -> Iterator[Prepared]:
    """Read a case and standardize its plaques. Whatever goes wrong ends up in a row's `error`."""
    row, scan = blank_row(case, job), None
    try:
        if case.problem:
            raise InputError(case.problem)
        frame = frame_of(case)
        scan = read_scan(case.image, frame)
        row |= {"frame": frame if scan.frames > 1 else None}
        if is_mask(scan) if case.outlines else is_flat(scan):
            raise InputError(
                f"{scan.name}: is a mask, not a scan: it has only a few flat values; "
                "name it after its scan, as X_mask.png for X.png, or give it in a `mask` column"
            )
        outlines = read_outlines(case.outlines, scan)
    except Exception as error:
        yield Prepared(row | {"error": _cause(error, case, named=True)}, scan)
    else:
        yield from prepare_scan(case, scan, outlines, job, row)


def prepare_scan(
    case: Case, scan: Scan, outlines: Outlines, job: Job, row: Row | None = None
) -> Iterator[Prepared]:
    """Standardize the plaques of a scan that is already in memory."""
    row = (row or blank_row(case, job)) | {
        "patient": case.patient or outlines.patient,
        "side": case.side or outlines.side,
        "label": case.label or outlines.label,
        "image_format": scan.format,
        "compression": "lossy" if scan.lossy else "lossless",
        "image_width": scan.shape[1],
        "image_height": scan.shape[0],
        "notes": "; ".join([*scan.notes, *outlines.notes]),
    }
    for name in outlines.plaques or [""]:
        own, region, plaque = row.copy(), outlines.plaques.get(name), None
        if len(outlines.plaques) > 1:
            own["id"] = f"{case.id}#{name}"
        try:
            if region is None:
                region = _outline_from_picture(case, scan, job)
                own["outline"] = "cut-out" if job.outline == "auto" else job.outline
            elif name in outlines.sources:
                own["outline"] = _relative(outlines.sources[name], case)
            height, width = region.mask.shape
            own.update(zip(POSITION, (region.left, region.top, width, height), strict=True))
            plaque = _standardized(case, scan, region, outlines, job, own)
        except Exception as error:
            own["error"] = _cause(error, case)
        yield Prepared(own, scan, region, plaque)


def frame_of(case: Case) -> int | None:
    """The frame that the case list names, or else an outline file."""
    return case.frame if case.frame is not None else marked_frame(case.outlines, case.image)


def blank_row(case: Case, job: Job) -> Row:
    """The leading columns, as far as they are known before any file is opened."""
    row: Row = {column: "" if kind is str else None for column, kind in LEADING.items()}
    return row | {
        "id": case.id,
        "patient": case.patient,
        "side": case.side,
        "label": case.label,
        "visit": case.visit,
        "plaque": case.plaque,
        "view": case.view,
        "follow_up": case.follow_up,
        "follow_up_unit": case.follow_up_unit,
        "unexplained": case.unexplained,
        "image": _relative(case.image, case),
        "settings": job.settings.changes(),
        "table_version": TABLE_VERSION,
    }


def _outline_from_picture(case: Case, scan: Scan, job: Job) -> Region:
    if case.outlines and job.outline == "auto":
        names = ", ".join(os.path.basename(path) for path in case.outlines)
        raise InputError(f"no plaque is outlined in {names}")
    return find_outline(scan, job.outline)


def _standardized(
    case: Case, scan: Scan, region: Region, outlines: Outlines, job: Job, row: Row
) -> Plaque:
    """Standardize one plaque and record how in `row`. A sheet wins over an outline file."""
    anchors = scale = None
    if job.use_references:
        anchors = references(
            scan,
            outlines.blood if case.blood is None else case.blood,
            outlines.adventitia if case.adventitia is None else case.adventitia,
        )
    if job.use_scale:
        given = [s for s in (case.px_per_mm, outlines.px_per_mm, job.px_per_mm) if s is not None]
        scale = scale_of(scan, region, given[0] if given else None)
    row["normalization"] = "references" if anchors else "declared" if job.normalized else "none"
    row["blood"], row["adventitia"] = anchors or (None, None)
    row["px_per_mm"], row["px_per_mm_down"] = scale or (None, None)
    plaque, overlay = standardize(scan, region, anchors, scale, outlines, job.settings)
    row["colored_share"], row["marked_share"] = overlay.colored_share, overlay.marked_share
    if not (anchors or job.settings.normalization_white_level):
        row["notes"] = "; ".join(filter(None, [str(row["notes"]), *white_notes(scan)]))
    return plaque


def _relative(path: str, case: Case) -> str:
    """The path as a row gives it, which is the same wherever the study lies."""
    try:
        return os.path.relpath(path, case.root).replace(os.sep, "/") if path else ""
    except ValueError:  # It is on another drive.
        return os.path.basename(path)


def _cause(error: Exception, case: Case, named: bool = False) -> str:
    """One line for the `error` column. A reader's own errors have `named` their file already."""
    if isinstance(error, InputError):
        cause = str(error)
    else:
        named = False
        cause = "out of memory" if isinstance(error, MemoryError) else f"unexpected {error!r}"
    prefix = "" if named or not case.image else f"{os.path.basename(case.image)}: "
    return " ".join(f"{prefix}{cause}".splitlines())
