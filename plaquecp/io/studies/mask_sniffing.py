"""Telling masks from scans by their pixels, where names do not."""

import re
from collections.abc import Callable, Iterable

from plaquecp.errors import InputError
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
    import numpy as np

    from plaquecp.io.scans.pictures import read_scan

    try:
        gray = read_scan(path).gray()
    except (InputError, OSError):
        return None
    levels, counts = np.unique(gray, return_counts=True)
    if len(levels) <= 8:
        return True
    # A mask with soft edges, or saved as JPEG: a dark ground, and the rest nearly all bright.
    height = (levels - float(levels[0])) / (float(levels[-1]) - float(levels[0]))
    ground, bright = counts[height < 1 / 8].sum(), counts[height > 7 / 8].sum()
    return bool(ground > bright > 0.7 * (gray.size - ground))
