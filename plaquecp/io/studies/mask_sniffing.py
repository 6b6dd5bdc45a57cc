"""Telling masks from scans by their pixels, where names do not."""

import re
from collections.abc import Callable, Iterable

from plaquecp.errors import InputError
from plaquecp.io.filenames import VOLUME_ENDINGS
from plaquecp.io.studies.listing import File

_SMALL_FAMILY = 8


def judge(files: Iterable[File], tag: Callable[[File], str]) -> dict[File, bool | None]:
    """Whether each picture looks like a mask; None if it cannot be read.

    Files whose tags differ only in digits are one family. A large family is judged by its
    first, middle and last file, and file by file only if those disagree.
    """
    families: dict[str, list[File]] = {}
    for file in files:
        families.setdefault(re.sub(r"\d+", "", tag(file)), []).append(file)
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
