"""Finding the COCO files of a study, and the scan that each of their images is."""

import os
import re
from collections.abc import Iterator

from plaquecp.gathering import gathered
from plaquecp.io.filenames import fold
from plaquecp.io.outlines.coco import Coco, Tail, tails
from plaquecp.io.studies.listing import File, Listing, describe, is_within

_FEW = 20
_USUAL = re.compile("coco|annot|instances|result|label|train|val|test", re.IGNORECASE)


def json_files(listing: Listing, folder: str) -> list[File]:
    """Those that may be COCO files. Among many, which are one for each scan, the name must tell."""
    names = [name for name in listing[folder].files if name.lower().endswith(".json")]
    return [describe(folder, name) for name in names if len(names) <= _FEW or _USUAL.search(name)]


def scans_by_tail(scans: list[File]) -> dict[Tail, list[File]]:
    return gathered((tail, scan) for scan in scans for tail in tails(scan.path))


def listed_scans(
    file: File, coco: Coco, top: str, scans: dict[Tail, list[File]]
) -> Iterator[tuple[tuple[int, ...], list[File]]]:
    """For each image in a COCO file, how well the best scans under `top` fit it, and those."""
    # instances_train.json is for images/train, and train/result.json for what lies in train.
    words = {*re.split(r"[\W_]+", file.stem), file.stem.partition("_")[2]} - {""}

    def fit(listed: str, scan: File) -> tuple[int, ...]:
        is_named = not words.isdisjoint(fold(scan.folder[len(top) :]).split(os.sep))
        nearness = len(os.path.commonpath([file.folder, scan.folder])) if is_inside else 0
        return is_named, nearness, fold(listed).endswith(scan.ending)

    is_inside = is_within(file.folder, top)
    for listed in coco.names:
        # A scan that is gone, or was not asked for, must not lend its outline to a namesake.
        whole, *shorter = tails(listed)
        there = os.path.normpath(os.path.join(file.folder, listed.replace("\\", "/")))
        home = os.path.dirname(there) if is_inside and os.path.isfile(there) else ""
        for tail in (whole, *(tail for tail in shorter if len(coco.images[tail]) == 1)):
            fits = {
                scan: fit(listed, scan)
                for scan in scans.get(tail, ())
                if (scan.folder == home if home else is_within(scan.folder, top))
            }
            if fits:
                best = max(fits.values())
                yield (len(tail), *best), [scan for scan in fits if fits[scan] == best]
                break
