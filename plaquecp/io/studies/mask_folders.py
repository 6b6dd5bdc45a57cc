"""Folders of masks, and the folders of scans that each may serve."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import PurePath

from plaquecp.io.filenames import fold
from plaquecp.io.outlines.naming import REFERENCES
from plaquecp.io.studies.listing import Listing, is_within

Route = tuple[str, ...]
"""The folders that tell scans apart: `images/left` and `left/masks` both have the route `left`."""

# The groups name a part of the study, as in train_images and train_masks, or imagesTr and labelsTr.
_IMAGES = re.compile(r"(?:(.+)[ _-])?(?:(?:jpeg)?image|img|scan|dicom)s?(tr|ts)?")
_MASKS = re.compile(
    r"(?:(?!(?:.*[ _-])?(?:no|with|without|and)[ _-])(.+)[ _-](?=mask|label|gt))?"
    r"(?:masks?|labels?|gt|ground[ _-]?truth|segs|segmentations?|annotations|outlines|rois)(tr|ts)?"
    # Of the folders that CVAT and LabelMe export, only the masks of classes mirror the scans.
    r"|segmentationclass(?:png)?|segmentation((?:class|object)\w*)"
)


def is_mask_folder(path: str) -> bool:
    return bool(_MASKS.fullmatch(fold(os.path.basename(path))))


def is_image_folder(path: str) -> bool:
    return bool(_IMAGES.fullmatch(fold(os.path.basename(path))))


def find_mask_folders(
    listing: Listing, root: str, scan_folders: Iterable[str], masks: str | None
) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    """Each folder of masks, under `masks` or else near the scans, with the scan folders it mirrors.

    Each of those comes with its distance: the number of its leading folders that the mirror omits.
    """

    @cache
    def tops(anchor: str) -> list[str]:
        if masks:
            return [masks]
        return [os.path.join(anchor, one) for one in listing[anchor].folders if is_mask_folder(one)]

    @cache
    def has_images(anchor: str) -> bool:
        return any(map(is_image_folder, listing[anchor].folders))

    reach: dict[tuple[str, Route], list[tuple[int, str]]] = {}
    for folder in scan_folders:
        parts = PurePath(folder).parts
        for anchor, below in [(masks, parts[1:])] if masks else _anchors(parts, root):
            if tops(anchor):
                route = _route(below)
                # Masks with an `images` folder beside them are for the scans in that folder.
                taken = not masks and below and not is_image_folder(below[0]) and has_images(anchor)
                for cut in range(1 if taken else len(route) + 1):
                    reach.setdefault((anchor, route[cut:]), []).append((cut, folder))
    for anchor in dict.fromkeys(anchor for anchor, _ in reach):
        depth = len(PurePath(anchor).parts)
        for top in tops(anchor):
            for folder in listing.walk(top):
                yield folder, reach.get((anchor, _route(PurePath(folder).parts[depth:])), [])


def folders_around(listing: Listing, root: str, scan_folders: Iterable[str]) -> dict[str, str]:
    """The folders where a file for many scans may lie, each with the folder that it serves."""
    anchors = {top for one in scan_folders for top, _ in _anchors(PurePath(one).parts, root)}
    return {
        folder: anchor
        for anchor in sorted(anchors)
        for folder in (anchor, *(os.path.join(anchor, name) for name in listing[anchor].folders))
        if folder == anchor or is_mask_folder(folder)
    }


def likenesses(folder: str) -> list[Route]:
    """Two folders share one of these if their paths differ by one name, changed or added."""
    parts = PurePath(folder).parts
    without = [(parts[:at], parts[at + 1 :]) for at in range(1, len(parts))]
    return [(*above, "", *below) for above, below in without] + [
        (*parts[:at], "", *parts[at:]) for at in range(1, len(parts) + 1)
    ]


def names_a_reference(masks: str, scans: str) -> bool:
    """Whether a folder of masks is called "lumen masks" or the like."""
    own = fold(os.path.relpath(masks, scans))
    return any(reference in own for reference in REFERENCES)


def _anchors(parts: Sequence[str], root: str) -> list[tuple[str, Sequence[str]]]:
    """The folders that may hold a scan folder's `masks`, each with the way down from it.

    They go one level above the source, or two if the source is a subfolder of `images`.
    """
    top = len(PurePath(root).parts) if is_within(os.path.join(*parts), root) else len(parts)
    top -= 2 if top > 2 and is_image_folder(parts[top - 2]) else 1
    return [(os.path.join(*parts[:n]), parts[n:]) for n in range(max(top, 1), len(parts) + 1)]


def _route(names: Sequence[str]) -> Route:
    route: list[str] = []
    for name in map(fold, names):
        generic = _IMAGES.fullmatch(name) or _MASKS.fullmatch(name)
        route += filter(None, generic.groups()) if generic else [name]
    return tuple(route)
