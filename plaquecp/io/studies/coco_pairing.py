"""Finding the COCO files of a study, and the scan that each of their images is."""

import os
import re
from collections.abc import Iterator

from plaquecp.io.filenames import fold
from plaquecp.io.outlines.coco import Coco, likeness, path_parts, shared_start
from plaquecp.io.studies.listing import File, Listing, describe, is_within

_FEW = 20
_USUAL = re.compile("coco|annot|instances|result|label|train|val|test", re.IGNORECASE)


def json_files(listing: Listing, folder: str) -> list[File]:
    """Those that may be COCO files. Among many, which are one for each scan, the name must tell."""
    names = [name for name in listing[folder].files if name.lower().endswith(".json")]
    return [describe(folder, name) for name in names if len(names) <= _FEW or _USUAL.search(name)]


def listed_scans(
    file: File, coco: Coco, top: str, scans: dict[str, list[File]]
) -> Iterator[tuple[tuple[int, ...], list[File]]]:
    """For each image, the scans under `top` that fit it best, and how well. `scans` is by stem."""
    # instances_train.json is for images/train, and train/result.json for what lies in train.
    words = {*re.split(r"[\W_]+", file.stem), file.stem.partition("_")[2]}

    def fit(listed: str, scan: File) -> tuple[int, ...]:
        folders, ending = likeness(listed, scan.path)
        near = shared_start(path_parts(file.folder), path_parts(scan.folder))
        is_named = not words.isdisjoint(filter(None, path_parts(scan.folder[len(top) :])))
        return folders, is_named, near, ending

    for stem, images in coco.images.items():
        # Where every patient's folder has a scan.png, compare only those of the same folder.
        by_folder: dict[str, list[File]] = {}
        namesakes = [scan for scan in scans.get(stem, ()) if is_within(scan.folder, top)]
        for scan in namesakes:
            by_folder.setdefault(fold(os.path.basename(scan.folder)), []).append(scan)
        for image in images:
            folder = ["", *path_parts(image.file_name)][-2]
            # A listed folder that is gone must not lend its outline to a namesake elsewhere.
            rivals = by_folder.get(folder) or (namesakes if len(images) == 1 or not folder else [])
            # Nor may a file that is there, but is not among the scans asked for.
            there = os.path.normpath(os.path.join(file.folder, image.file_name.replace("\\", "/")))
            if is_within(file.folder, top) and os.path.isfile(there):
                rivals = [scan for scan in rivals if scan.folder == os.path.dirname(there)]
            if fits := {scan: fit(image.file_name, scan) for scan in rivals}:
                best = max(fits.values())
                yield best, [scan for scan in rivals if fits[scan] == best]
