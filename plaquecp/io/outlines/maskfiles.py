"""Laying a mask file over its scan."""

import os
from dataclasses import replace

import cv2
import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.decoding import opened
from plaquecp.io.limits import MAX_LABELS
from plaquecp.io.outlines.legends import mask_classes, object_mask
from plaquecp.io.outlines.masks import mask_regions, surrounds
from plaquecp.io.outlines.naming import is_background
from plaquecp.io.outlines.shapes import (
    Part,
    check_same_size,
    stored_shape,
    turn_for_size,
)
from plaquecp.io.outlines.volumes import Volume, page_of, plane_on
from plaquecp.io.scans.pictures import open_picture
from plaquecp.io.scans.raster import Picture, Raster, upright
from plaquecp.scan import Region, Scan

_IGNORED = ("255", "65535", "-1", "e0e0c0")
"""The values of Pascal VOC's border and of LabelMe's `__ignore__`, as they are variously saved."""
_INVERTED = "the mask was read as inverted: its dark part is the outline"


def picture_parts(picture: Picture, scan: Scan, path: str = "") -> list[Part]:
    """The regions of a mask in any picture format. Files near its `path` may name and part them."""
    mask = picture.decode(page_of(picture.frames, scan))
    parts = _labels(mask, _turn(mask, scan), mask_classes(path) if path else {})
    return _by_object(_checked(parts, scan), path, scan)


def volume_parts(volume: Volume, scan: Scan) -> list[Part]:
    """The regions of a NIfTI or NRRD mask."""
    plane = plane_on(scan, volume)
    segments = [
        Part(name, region)
        for name, layer, value in volume.segments
        if (region := Region.of(plane[..., layer] == value))
    ]
    parts = segments or _checked(_named(mask_regions(plane), plane), scan)
    if volume.grid.is_bare_array and scan.format != volume.grid.format:
        note = "the mask has no orientation, and was taken to lie as the scan does"
        return [replace(part, note=part.note or note) for part in parts]
    return parts


def _turn(mask: Raster, scan: Scan) -> int:
    """The EXIF orientation that takes the stored mask onto the upright scan."""
    stored = mask.pixels.shape[:2]
    if mask.orientation == 1:
        return turn_for_size(stored, scan)
    fits_stored = stored == stored_shape(scan)
    if fits_stored and mask.orientation != scan.orientation:
        raise InputError(
            "has another EXIF rotation than its scan, so it may not lie where it was drawn; "
            "save both without a rotation"
        )
    check_same_size(stored[::-1] if mask.orientation > 4 else stored, scan)
    return mask.orientation


def _labels(mask: Raster, turn: int, classes: dict[str, str]) -> list[Part]:
    """A part for each label, named by its class, or else by its palette index, level or color."""
    pixels = upright(mask.pixels, turn)
    indices = None if mask.indices is None else upright(mask.indices, turn)
    # White as zero, or a palette that shows nothing: the stored values are the mask.
    if indices is not None and (
        pixels.ndim == 2 or (indices.any() and (pixels == pixels[0, 0]).all())
    ):
        pixels, indices = indices, None
    regions = mask_regions(pixels, mask.lossy)
    if indices is not None and len(regions) > 1:
        numbered = {int(_value(indices, region)[0]): region for region in regions.values()}
        regions = {str(number): numbered[number] for number in sorted(numbered)}
    parts = _named(regions, pixels)
    if not classes or pixels.dtype != np.uint8:
        return parts
    for at, part in enumerate(parts):
        color = _value(pixels, part.region)[:3]
        level = color[0] if indices is None else _value(indices, part.region)[0]
        if name := classes.get(color.tobytes().hex()) or classes.get(str(level)):
            parts[at] = Part(name, part.region)
    return parts


def _named(regions: dict[str, Region], pixels: np.ndarray) -> list[Part]:
    """The regions as parts, with what their values leave to be inferred."""
    if "" in regions:
        inside, corner = _value(pixels, regions[""]), np.atleast_1d(pixels[0, 0])
        is_opaque = len(inside) in (1, 3) or inside[-1] == corner[-1]
        is_outside = not regions[""].within((slice(0, 1), slice(0, 1))).any()
        is_inverted = is_opaque and is_outside and inside.mean() < corner.mean()
        return [Part("", regions[""], note=_INVERTED if is_inverted else "")]
    # Beside levels such as 128, or beside mere specks, 255 is a label like any other.
    others = {name: region for name, region in regions.items() if name not in _IGNORED}
    are_classes = all(len(name) == 6 or abs(float(name)) <= MAX_LABELS for name in others)
    if not are_classes or not any(_has_core(region.mask, 3) for region in others.values()):
        others = regions
    return [
        Part(name, region)
        if name in others
        else Part("ignore", region, note=f"the mask's value {name} was taken to mean 'ignore'")
        for name, region in regions.items()
    ]


def _value(pixels: np.ndarray, region: Region) -> np.ndarray:
    """The channels of a pixel in the midst of a region."""
    places = np.flatnonzero(region.mask)
    row, column = divmod(int(places[len(places) // 2]), region.mask.shape[1])
    return np.atleast_1d(pixels[region.top + row, region.left + column])


def _by_object(parts: list[Part], path: str, scan: Scan) -> list[Part]:
    """Part the regions of one class, where CVAT or LabelMe saved a mask of objects as well."""
    twin = object_mask(path)
    if twin == path or not os.path.isfile(twin):
        return parts
    with opened(twin) as file:
        objects = picture_parts(open_picture(file), scan)
    parted = []
    for part in parts:
        whole = part.region
        shares = [one.region.within(whole.box) & whole.mask for one in objects]
        regions = [one for share in shares if (one := Region.of(share, whole.top, whole.left))]
        is_covered = regions and Region.union(regions).same_as(whole)
        parted += [replace(part, region=region) for region in regions] if is_covered else [part]
    return parted


def _checked(parts: list[Part], scan: Scan) -> list[Part]:
    masks = [part.region.mask for part in parts if not is_background(part.name)]
    if any(map(_is_hollow, masks)):
        raise InputError("holds an outline that is not filled; fill it and save it again")
    if any(mask.shape == scan.shape and surrounds(mask) for mask in masks):
        raise InputError("marks everything but an island; invert it, so that the plaque is marked")
    return parts


def _has_core(mask: np.ndarray, width: int) -> bool:
    return bool(cv2.erode(np.pad(mask, 1).view(np.uint8), np.ones((width, width), np.uint8)).any())


def _is_hollow(mask: np.ndarray) -> bool:
    """Whether a region is a thin line around an empty inside."""
    area = np.count_nonzero(mask)
    if 4 * area > mask.size:
        return False
    pixels = np.pad(mask, 1).view(np.uint8)
    rims, _ = cv2.findContours(pixels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return bool(not _has_core(mask, 7) and sum(map(cv2.contourArea, rims)) > 3 * area)
