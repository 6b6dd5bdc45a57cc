"""Laying a mask file over its scan."""

import cv2
import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.outlines.masks import mask_regions, surrounds
from plaquecp.io.outlines.shapes import (
    Part,
    check_same_size,
    stored_shape,
    turn_for_size,
)
from plaquecp.io.outlines.volumes import Volume, page_of, plane_on
from plaquecp.io.scans.raster import Picture, Raster, upright
from plaquecp.scan import Region, Scan


def picture_parts(picture: Picture, scan: Scan) -> list[Part]:
    """The regions of a PNG, JPEG, BMP, TIFF or DICOM mask."""
    mask = picture.decode(page_of(picture.frames, scan))
    return _parts(_regions(mask, _turn(mask, scan)), scan)


def volume_parts(volume: Volume, scan: Scan) -> list[Part]:
    """The regions of a NIfTI or NRRD mask."""
    plane = plane_on(scan, volume)
    segments = [
        Part(name, region)
        for name, layer, value in volume.segments
        if (region := Region.of(plane[..., layer] == value))
    ]
    return segments or _parts(mask_regions(plane), scan)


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


def _regions(mask: Raster, turn: int) -> dict[str, Region]:
    if mask.indices is None:
        return mask_regions(upright(mask.pixels, turn), mask.lossy)
    indices = upright(mask.indices, turn)
    if mask.pixels.ndim == 2 or (mask.pixels == mask.pixels[0, 0]).all():
        # White as zero, or a palette that shows nothing: the stored values are the mask.
        is_blank = not indices.any() and mask.pixels.ndim == 3
        return mask_regions(upright(mask.pixels, turn) if is_blank else indices, mask.lossy)
    regions = mask_regions(upright(mask.pixels, turn))
    if len(regions) == 1:
        return regions
    numbered = {int(indices[r.box][r.mask][0]): r for r in regions.values()}
    return {str(number): numbered[number] for number in sorted(numbered)}


def _parts(regions: dict[str, Region], scan: Scan) -> list[Part]:
    if any(_is_hollow(region.mask) for region in regions.values()):
        raise InputError("holds an outline that is not filled; fill it and save it again")
    if any(
        region.mask.shape == scan.shape and surrounds(region.mask) for region in regions.values()
    ):
        raise InputError("marks everything but an island; invert it, so that the plaque is marked")
    return [Part(name, region) for name, region in regions.items()]


def _is_hollow(mask: np.ndarray) -> bool:
    """Whether a region is a thin line around an empty inside."""
    area = np.count_nonzero(mask)
    if 4 * area > mask.size:
        return False
    pixels = np.pad(mask, 1).view(np.uint8)
    rims, _ = cv2.findContours(pixels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    is_thin = not cv2.erode(pixels, np.ones((7, 7), np.uint8)).any()
    return bool(is_thin and sum(map(cv2.contourArea, rims)) > 3 * area)
