"""A picture as its file holds it, and the decoders of PNG, JPEG, BMP, GIF and TIFF."""

import mmap
import struct
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO

import kornia_rs
import numpy as np
from PIL import BmpImagePlugin, GifImagePlugin, Image, JpegImagePlugin, PngImagePlugin

from plaquecp.errors import InputError
from plaquecp.io.decoding import DAMAGED, peek, size_of
from plaquecp.io.limits import MAX_FRAMES, MAX_PIXELS, TOO_LARGE, check_count, check_size
from plaquecp.scan import Box, Scale

_ORIENTATION = 274
_PLAIN_PNG = {"L": "mono", "RGB": "rgb", "RGBA": "rgba"}
_LOSSY_TIFF = ("JPEG", "WEBP", "JXL", "JP2000")
_FOR_LIBTIFF = ("LZW", "PACKBITS", "CCITT")
"""tifffile's own LZW decoder crashes the process on some damage; libtiff raises."""


@dataclass(frozen=True, eq=False)
class Raster:
    """One frame, not yet turned upright."""

    pixels: np.ndarray
    """(rows, columns), or with a last axis of gray and alpha, RGB or RGBA."""
    lossy: bool = False
    white: float | None = None
    orientation: int = 1
    indices: np.ndarray | None = None
    """The stored values, where they are not the levels shown: a palette, or white as zero."""
    scales: tuple[tuple[Box, Scale], ...] = ()


@dataclass(frozen=True)
class Picture:
    """A file whose header has been read."""

    format: str
    frames: int
    decode: Callable[[int], Raster]
    """Decodes the frame at an index from 0."""


def upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Turn stored pixels as an EXIF orientation asks."""
    if orientation == 1:
        return pixels
    if orientation > 4:
        pixels = pixels.swapaxes(0, 1)
    down = -1 if orientation in (3, 4, 7, 8) else 1
    across = -1 if orientation in (2, 3, 6, 7) else 1
    return np.ascontiguousarray(pixels[::down, ::across])


def eight_bit_palette(table: np.ndarray) -> np.ndarray:
    """A palette's 16-bit entries hold their level in the high byte, or only use the low one."""
    return (table >> 8 if table.max() > 255 else table).astype(np.uint8)


def open_png(file: BinaryIO) -> Picture:
    header = PngImagePlugin.PngImageFile(file)
    check_size(*header.size)
    header.verify()  # Decoding alone skips the checksums, and takes some damage for pixels.

    def decode(index: int) -> Raster:
        data = peek(file, size_of(file))
        bits = data[24]
        if bits == 8 and header.mode in _PLAIN_PNG and _header_tells_all(data):
            # The usual kind, which this decoder reads three times as fast as Pillow.
            pixels = kornia_rs.io.decode_image_png_u8(
                data, header.size[::-1], _PLAIN_PNG[header.mode]
            )
            # A PNG's own `getexif` would decode the picture, to look behind it.
            orientation = _orientation(Image.Image.getexif(header).get(_ORIENTATION))
            return Raster(pixels[..., 0] if header.mode == "L" else pixels, orientation=orientation)
        image = PngImagePlugin.PngImageFile(file)
        image.seek(index)
        if bits < 16 or header.mode == "I;16":
            return _from_pillow(image)
        import imagecodecs  # Pillow would drop the low byte of deep color.

        orientation = _orientation(image.getexif().get(_ORIENTATION))
        return Raster(imagecodecs.png_decode(data), orientation=orientation)

    return Picture("PNG", header.n_frames, decode)


def _header_tells_all(png: bytes) -> bool:
    """Whether a PNG has one frame, no transparent level, and nothing behind its pixels."""
    at, last = 8, b""
    while (kind := png[at + 4 : at + 8]) not in (b"IEND", b"tRNS", b"acTL", b""):
        at, last = at + 12 + int.from_bytes(png[at : at + 4]), kind
    return (last, kind) == (b"IDAT", b"IEND")


def open_jpeg(file: BinaryIO) -> Picture:
    try:
        image = JpegImagePlugin.JpegImageFile(file)
    except Image.DecompressionBombError as error:  # Pillow's own limit, which is higher.
        raise InputError(f"is {TOO_LARGE}") from error
    check_size(*image.size)
    return Picture("JPEG", 1, lambda _: _from_pillow(image, lossy=True))


def open_bmp(file: BinaryIO) -> Picture:
    image = BmpImagePlugin.BmpImageFile(file)
    check_size(*image.size)
    return Picture("BMP", 1, lambda _: _from_pillow(image))


def open_gif(file: BinaryIO) -> Picture:
    check_size(*struct.unpack_from("<HH", peek(file), 6))
    image = GifImagePlugin.GifImageFile(file)
    check_count(image.n_frames, MAX_FRAMES, "frames")

    def decode(index: int) -> Raster:
        image.seek(index)
        return _from_pillow(image)

    return Picture("GIF", image.n_frames, decode)


def open_tiff(file: BinaryIO) -> Picture:
    import tifffile  # Pillow reads 16-bit color as 8-bit, and its libtiff writes to stderr.

    tiff = tifffile.TiffFile(file, name="scan.tif", is_ome=False, is_scanimage=False)
    pages = list(islice(tiff.pages, MAX_FRAMES + 1))
    check_count(len(pages), MAX_FRAMES, "frames")
    file.seek(tiff.pages.next_page_offset or 0)
    if file.read(4) != bytes(4):  # The last page names a next one, which is lost.
        raise InputError(DAMAGED)
    frames = [page for page in pages if not page.aspage().is_reduced] or pages[:1]
    return Picture("TIFF", len(frames), lambda index: _from_tiff(frames[index].aspage(), file))


def _from_pillow(image: Image.Image, lossy: bool = False) -> Raster:
    image.load()
    orientation = _orientation(image.getexif().get(_ORIENTATION))
    indices = np.asarray(image) if image.mode == "P" else None
    if image.mode != "I;16":
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        mode += "A" if image.has_transparency_data else ""
        image = image if image.mode == mode else image.convert(mode)
    return Raster(np.asarray(image), lossy, orientation=orientation, indices=indices)


def _tiff_samples(page: Any, file: BinaryIO) -> np.ndarray:
    """The stored values of a page, with any channels last."""
    check_size(page.imagewidth, page.imagelength)
    if page.samplesperpixel > 4 or page.imagedepth > 1 or page.dtype.kind not in "buif":
        raise InputError("is not a gray or color picture; export the scan as an ordinary TIFF")
    file_size = size_of(file)
    strips = list(zip(page.dataoffsets, page.databytecounts, strict=True))
    if (
        len(strips) < np.prod(page.chunked)
        or page.tilewidth * page.tilelength > MAX_PIXELS
        or any(not (start and count) or start + count > file_size for start, count in strips)
    ):
        raise InputError(DAMAGED)  # tifffile would leave the missing strips black.
    if page.compression.name.startswith(_FOR_LIBTIFF):
        import imagecodecs

        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        samples = imagecodecs.tiff_decode(
            data, index=page.index, out=np.zeros(page.shape, page.dtype)
        )
    else:
        samples = page.asarray(maxworkers=1)
    return np.moveaxis(samples, 0, 2) if page.axes == "SYX" else samples


def _from_tiff(page: Any, file: BinaryIO) -> Raster:
    pixels = _tiff_samples(page, file)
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
    elif kind == "SEPARATED" and pixels.dtype == np.uint8:
        pixels = np.asarray(
            Image.frombytes("CMYK", pixels.shape[1::-1], pixels.tobytes()).convert("RGB")
        )
    elif kind not in ("MINISBLACK", "RGB") and not (kind == "YCBCR" and "JPEG" in compression):
        raise InputError(f"holds {kind} samples, which are not read; export it as gray or RGB")
    lossy = any(name in compression for name in _LOSSY_TIFF)
    return Raster(pixels, lossy, white, _orientation(page.tags.valueof(_ORIENTATION)), indices)


def _orientation(tag: Any) -> int:
    return int(tag) if tag in range(1, 9) else 1
