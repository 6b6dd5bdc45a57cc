"""Reading a scan, whatever its format."""

import os
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.decoding import opened, peek
from plaquecp.io.scans import raster
from plaquecp.scan import Scan


def read_scan(path: str | Path, frame: int | None = None) -> Scan:
    """Decode one frame, counted from 1, and turn it upright."""
    with opened(path) as file:
        picture = open_picture(file)
        frame = _chosen_frame(picture, frame)
        stored = picture.decode(frame - 1)
        pixels, alpha = _split_alpha(raster.upright(stored.pixels, stored.orientation))
    return Scan(
        pixels,
        alpha,
        picture.format,
        stored.lossy,
        stored.white,
        picture.frames,
        stored.scales,
        frame,
        stored.orientation,
        os.path.basename(path),
    )


def count_frames(path: str | Path) -> int:
    """The number of frames in a file, from its header."""
    with opened(path) as file:
        return open_picture(file).frames


def picture_format(head: bytes) -> str | None:
    """The format of a file that starts with `head` (132 bytes or more), if it is a picture."""
    # DICOM comes first, as its preamble may be a TIFF header. Old files have no preamble,
    # and open with a low element of group 2 or 8.
    if head[128:132] == b"DICM" or (head[:2] in (b"\2\0", b"\x08\0") and head[3:4] == b"\0"):
        return "DICOM"
    if head.startswith(b"\x89PNG"):
        return "PNG"
    if head.startswith(b"\xff\xd8\xff"):
        return "JPEG"
    if head.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        return "TIFF"
    if head.startswith((b"GIF87a", b"GIF89a")):
        return "GIF"
    return "BMP" if head.startswith(b"BM") and head[15:18] == bytes(3) else None


def open_picture(file: BinaryIO) -> raster.Picture:
    """Read the header of a picture in any of the formats."""
    match picture_format(peek(file)):
        case "PNG":
            return raster.open_png(file)
        case "JPEG":
            return raster.open_jpeg(file)
        case "BMP":
            return raster.open_bmp(file)
        case "GIF":
            return raster.open_gif(file)
        case "TIFF":
            return raster.open_tiff(file)
        case "DICOM":
            from plaquecp.io.scans.dicom import open_dicom

            return open_dicom(file)
    raise InputError("is not a PNG, JPEG, BMP, TIFF or DICOM picture; export the scan as one")


def _chosen_frame(picture: raster.Picture, frame: int | None) -> int:
    count = picture.frames
    if frame is None and count > 1:
        raise InputError(
            f"has {count} frames; give the one to measure (1 to {count}) in the `frame` column "
            "of a case list"
        )
    # A still exported from a loop may come with the number that it had there.
    if frame is None or (count == 1 and picture.format != "DICOM"):
        return 1
    if not 1 <= frame <= count:
        raise InputError(f"has no frame {frame}; give one from 1 to {count}")
    return frame


def _split_alpha(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    if pixels.ndim == 2 or pixels.shape[2] == 3:
        return pixels, None
    if pixels.shape[2] == 2:
        return np.ascontiguousarray(pixels[..., 0]), pixels[..., 1]
    if pixels.dtype == np.uint8:  # Packed rows make every later crop cheap.
        return cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), pixels[..., 3]
    return pixels[..., :3], pixels[..., 3]
