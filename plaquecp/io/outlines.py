"""Reading a scan's outline files."""

from collections.abc import Sequence

from plaquecp.io.masks import mask_regions
from plaquecp.io.pictures import read_scan
from plaquecp.scan import Outlines, Scan


def read_outlines(paths: Sequence[str], scan: Scan) -> Outlines:
    """What the files say."""
    plaques = mask_regions(read_scan(paths[0]).pixels)
    return Outlines(plaques, dict.fromkeys(plaques, paths[0]))


def marked_frame(paths: Sequence[str]) -> int | None:
    """The frame that an outline file names."""
    return None
