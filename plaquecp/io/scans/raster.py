"""A picture as its file holds it, and the decoders of PNG, JPEG, BMP and GIF."""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO

import kornia_rs
import numpy as np
from PIL import BmpImagePlugin, GifImagePlugin, Image, JpegImagePlugin, PngImagePlugin

from plaquecp.errors import InputError
from plaquecp.io.decoding import peek, size_of, unsupported
from plaquecp.io.limits import MAX_FRAMES, TOO_LARGE, check_count, check_size
from plaquecp.scan import Scales

ORIENTATION_TAG = 274
_PLAIN_PNG = {"L": "mono", "RGB": "rgb", "RGBA": "rgba"}
_USUAL_DPI = np.array([72, 96, 120, 144, 150, 200, 300, 600])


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
    scales: Scales = ()
    aspect: float = 1.0
    space: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    """These four are as a `Scan`'s."""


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


def calibration(shape: tuple[int, ...], across_mm: float, down_mm: float) -> Scales:
    """The scale of a whole picture. Converters that know none write 1 mm, or a printer's dpi."""
    if not all(math.isfinite(step) and step > 0 for step in (across_mm, down_mm)):
        return ()
    is_dpi = np.abs(25.4 / across_mm - _USUAL_DPI).min() < 0.05
    if math.isclose(across_mm, down_mm) and (math.isclose(across_mm, 1, rel_tol=1e-6) or is_dpi):
        return ()
    whole = slice(0, shape[0]), slice(0, shape[1])
    return ((whole, (1 / float(across_mm), 1 / float(down_mm))),)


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
            orientation = known_orientation(Image.Image.getexif(header).get(ORIENTATION_TAG))
            return Raster(pixels[..., 0] if header.mode == "L" else pixels, orientation=orientation)
        image = PngImagePlugin.PngImageFile(file)
        image.seek(index)
        if bits < 16 or header.mode == "I;16":
            return _from_pillow(image)
        import imagecodecs  # Pillow would drop the low byte of deep color.

        orientation = known_orientation(image.getexif().get(ORIENTATION_TAG))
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
    except SyntaxError as error:
        if isinstance(error.msg, str) and error.msg.startswith("cannot handle"):
            raise unsupported("JPEG of more than 8 bits or of unusual channels") from error
        raise
    check_size(*image.size)
    return Picture("JPEG", 1, lambda _: _from_pillow(image, lossy=True))


def open_bmp(file: BinaryIO) -> Picture:
    head = peek(file)
    if head[14] >= 40 and (head[28] in (2, 64) or head[30] in (4, 5, 6)):
        raise unsupported("BMP of an unusual depth or compression")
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


def _from_pillow(image: Image.Image, lossy: bool = False) -> Raster:
    image.load()
    orientation = known_orientation(image.getexif().get(ORIENTATION_TAG))
    indices = np.asarray(image) if image.mode == "P" else None
    if image.mode != "I;16":
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        mode += "A" if image.has_transparency_data else ""
        image = image if image.mode == mode else image.convert(mode)
    return Raster(np.asarray(image), lossy, orientation=orientation, indices=indices)


def known_orientation(tag: Any) -> int:
    return int(tag) if tag in range(1, 9) else 1
