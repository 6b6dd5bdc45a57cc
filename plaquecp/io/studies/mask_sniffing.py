"""Telling masks from scans by their pixels, where names do not."""

import re
from collections.abc import Callable, Container, Iterable

from plaquecp.errors import InputError
from plaquecp.gathering import gathered
from plaquecp.io.filenames import VOLUME_ENDINGS
from plaquecp.io.studies.listing import File

_SMALL_FAMILY = 8


def own_suffixes(folders: Iterable[list[File]], outlined: Container[File]) -> dict[File, str]:
    """What each picture with no outline adds to the name of a scan beside it."""
    suffixes, bare = {}, []
    for scans in folders:
        stems = {scan.stem for scan in scans}
        for scan in scans:
            if scan not in outlined:
                cuts = [gap.start() for gap in re.finditer(r"[ _.-]", scan.stem)]
                if cut := next((cut for cut in cuts if scan.stem[:cut] in stems), 0):
                    suffixes[scan] = scan.stem[cut:]
                elif cuts:
                    bare.append((scan, scan.stem[cuts[-1] :]))
    # A file with such a suffix may be a mask whose scan is missing.
    usual = {suffix.rstrip("0123456789") for suffix in suffixes.values()} - {"_"}
    return suffixes | {scan: end for scan, end in bare if end.rstrip("0123456789") in usual}


def judge(files: Iterable[File], tag: Callable[[File], str]) -> dict[File, bool | None]:
    """Whether each picture looks like a mask; None if it cannot be read.

    Files whose tags differ only in digits are one family. A large family is judged by its
    first, middle and last file, and file by file only if those disagree.
    """
    families = gathered((re.sub(r"\d+", "", tag(file)), file) for file in files)
    verdicts = {}
    for family in families.values():
        ends = [family[0], family[len(family) // 2], family[-1]]
        samples = ends if len(family) > _SMALL_FAMILY else family
        seen = {file: _looks_like_mask(file.path) for file in samples}
        verdict, *dissent = set(seen.values())
        for file in family:
            if file in seen:
                verdicts[file] = seen[file]
            else:
                verdicts[file] = _looks_like_mask(file.path) if dissent else verdict
    return verdicts


def _looks_like_mask(path: str) -> bool | None:
    from plaquecp.io.outlines.flatness import is_mask
    from plaquecp.io.scans.pictures import read_scan

    try:
        picture = read_scan(path, 1 if path.lower().endswith(tuple(VOLUME_ENDINGS)) else None)
    except (InputError, OSError):
        return None
    is_blank = (picture.pixels == picture.pixels[0, 0]).all()
    return bool(is_blank or is_mask(picture))
