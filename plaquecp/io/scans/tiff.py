"""TIFF, through tifffile: Pillow reads 16-bit color as 8-bit, and its libtiff writes to stderr."""

import mmap
import re
from itertools import islice
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import tifffile

from plaquecp.errors import InputError
from plaquecp.io.decoding import DAMAGED, size_of, unsupported
from plaquecp.io.limits import MAX_FRAMES, MAX_PIXELS, check_count, check_size
from plaquecp.io.scans.raster import (
    ORIENTATION_TAG,
    Picture,
    Raster,
    calibration,
    eight_bit_palette,
    known_orientation,
    upright,
)
from plaquecp.scan import Scales

_LOSSY_TIFF = ("JPEG", "WEBP", "JXL", "JP2000")
_CONVERTED = ("SEPARATED", "YCBCR")
"""Color models that libtiff turns into RGB."""
_FOR_LIBTIFF = ("LZW", "PACKBITS", "CCITT")
"""tifffile's own LZW decoder crashes the process on some damage; libtiff raises."""
_MM_PER_UNIT = {"mm": 1, "cm": 10, "m": 1000, "meter": 1000} | dict.fromkeys(
    ("um", "µm", r"\u00b5m", "micron", "microns"), 0.001
)
"""ImageJ's units. It also gives a picture's dpi as a scale, in inches."""


def open_tiff(file: BinaryIO) -> Picture:
    tiff = tifffile.TiffFile(file, name="scan.tif", is_ome=False, is_scanimage=False)
    pages = list(islice(tiff.pages, MAX_FRAMES + 1))
    check_count(len(pages), MAX_FRAMES, "frames")
    file.seek(tiff.pages.next_page_offset or 0)
    if file.read(4) != bytes(4):  # The last page names a next one, which is lost.
        raise InputError(DAMAGED)
    frames = [page for page in pages if not page.aspage().is_reduced] or pages[:1]
    imagej = tiff.imagej_metadata or {}
    _check_pages_are_frames(len(frames), imagej, tiff.pages.first.description)
    return Picture("TIFF", len(frames), lambda index: _shown(frames[index].aspage(), file, imagej))


def _check_pages_are_frames(pages: int, imagej: dict[str, Any], description: str) -> None:
    """In a hyperstack, pages run through channels, depths and times, so a number is ambiguous."""
    if imagej.get("images", pages) > pages:
        raise unsupported("a stack in ImageJ's layout for huge files")
    lengths = [imagej.get("slices", 1), imagej.get("frames", 1)]
    lengths += map(int, re.findall(r'\bSize[ZT]="(\d+)"', description))  # OME-TIFF
    has_axes = imagej.get("channels", 1) > 1 or max(lengths) > 1 or "<OME" in description
    if has_axes and pages > max(lengths):
        raise InputError(
            "is a hyperstack, whose pages are channels or depths as well as time points; save one "
            "channel and depth, or convert it with Image > Type > RGB Color in ImageJ"
        )


def _scales(page: Any, imagej: dict[str, Any]) -> Scales:
    """What Analyze > Set Scale left in the file. Any other resolution is a printer's."""
    units = imagej.get("unit"), imagej.get("yunit", imagej.get("unit"))
    steps = []
    for unit, tag in zip(units, ("XResolution", "YResolution"), strict=True):
        pixels, length = page.tags.valueof(tag, (0, 0))
        steps.append(_MM_PER_UNIT.get(str(unit).lower(), 0) * length / (pixels or np.inf))
    return calibration((page.imagelength, page.imagewidth), *steps)


def _samples(page: Any, file: BinaryIO) -> np.ndarray:
    """The stored values of a page, with any channels last."""
    check_size(page.imagewidth, page.imagelength)
    is_real = page.dtype is not None and page.dtype.kind in "buif"
    if page.samplesperpixel > 4 or page.imagedepth > 1 or not is_real:
        raise unsupported("samples other than gray or color")
    compression = getattr(page.compression, "name", "unknown")
    if (
        not compression.startswith(_FOR_LIBTIFF)
        and page.compression not in tifffile.TIFF.DECOMPRESSORS
    ):
        raise unsupported(f"{compression} compression")
    if page.photometric.name in _CONVERTED and page.bitspersample != 8:
        raise unsupported("CMYK or YCbCr of more than 8 bits")
    file_size = size_of(file)
    strips = list(zip(page.dataoffsets, page.databytecounts, strict=True))
    if (
        len(strips) < np.prod(page.chunked)
        or page.tilewidth * page.tilelength > MAX_PIXELS
        or any(not (start and count) or start + count > file_size for start, count in strips)
    ):
        raise InputError(DAMAGED)  # tifffile would leave the missing strips black.
    is_converted = page.photometric.name in _CONVERTED and "JPEG" not in compression
    if is_converted or compression.startswith(_FOR_LIBTIFF):
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if is_converted:
            shown = imagecodecs.tiff_decode(data, index=page.index, asrgb=True)[..., :3]
            # libtiff does the flips of an orientation, but not its turn. Undo them.
            return upright(shown, (_orientation(page) - 1) % 4 + 1)
        blank = np.zeros(page.shape, page.dtype)
        samples = imagecodecs.tiff_decode(data, index=page.index, out=blank)
    else:
        samples = page.asarray(maxworkers=1)
    return np.moveaxis(samples, 0, 2) if page.axes == "SYX" else samples


def _shown(page: Any, file: BinaryIO, imagej: dict[str, Any]) -> Raster:
    pixels = _samples(page, file)
    kind, compression = page.photometric.name, page.compression.name
    indices, white = None, None
    if pixels.dtype == bool:
        pixels = pixels * np.uint8(1 if kind == "PALETTE" else 255)
    elif pixels.dtype.kind == "u" and page.bitspersample not in (8, 16, 32, 64):
        white = 2**page.bitspersample - 1
    if kind == "PALETTE":
        indices, pixels, white = pixels, eight_bit_palette(page.colormap.T).take(pixels, 0), None
    elif kind == "MINISWHITE" and pixels.ndim == 2 and pixels.dtype.kind == "u":
        indices, pixels = pixels, white - pixels if white else ~pixels
    elif kind == "SEPARATED" and pixels.shape[2] == 4:
        raise unsupported("CMYK in JPEG compression")
    elif kind not in ("MINISBLACK", "RGB", *_CONVERTED):
        raise unsupported(f"{kind} samples of this kind")
    if (imagej.get("cf"), imagej.get("c0"), imagej.get("c1")) == (0, -32768, 1):
        pixels = pixels.astype(np.int32) - 32768  # How ImageJ stores signed levels.
    lossy = any(name in compression for name in _LOSSY_TIFF)
    return Raster(pixels, lossy, white, _orientation(page), indices, _scales(page, imagej))


def _orientation(page: Any) -> int:
    return known_orientation(page.tags.valueof(ORIENTATION_TAG))
