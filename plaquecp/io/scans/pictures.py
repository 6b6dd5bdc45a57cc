"""Reading a scan, whatever its format."""

import os
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.decoding import opened, peek
from plaquecp.io.scans import raster
from plaquecp.io.scans.video import open_video
from plaquecp.io.scans.volumes import open_volume, volume_format
from plaquecp.scan import Scan

_NOT_VIDEO = (b"hei", b"mif", b"avi", b"M4A", b"crx")
"""Photos and sound in MP4's container."""


def read_scan(path: str | Path, frame: int | None = None) -> Scan:
    """Decode one frame, counted from 1, and turn it upright."""
    with opened(path) as file:
        picture = open_picture(file)
        frame = _chosen_frame(picture, frame)
        stored = picture.decode(frame - 1)
        pixels, alpha = _split_alpha(raster.upright(stored.pixels, stored.orientation))
    scales, aspect = stored.scales, stored.aspect
    if stored.orientation > 4:  # A file that can be turned has one scale for the whole picture.
        scales, aspect = tuple((box[::-1], scale[::-1]) for box, scale in scales), 1 / aspect
    return Scan(
        pixels,
        alpha,
        format=picture.format,
        lossy=stored.lossy,
        white=stored.white,
        frames=picture.frames,
        scales=scales,
        frame=frame,
        orientation=stored.orientation,
        name=os.path.basename(path),
        aspect=aspect,
        space=stored.space,
        notes=stored.notes,
        path=os.fspath(path),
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
    if head.startswith(b"RIFF") and head[8:12] == b"AVI ":
        return "AVI"
    if head[4:8] == b"ftyp" and not head[8:12].startswith(_NOT_VIDEO):
        return "MP4"
    return "BMP" if head.startswith(b"BM") and head[15:18] == bytes(3) else None


def open_picture(file: BinaryIO) -> raster.Picture:
    """Read the header of a picture in any of the formats."""
    match format := picture_format(peek(file)) or volume_format(peek(file)):
        case "PNG":
            return raster.open_png(file)
        case "JPEG":
            return raster.open_jpeg(file)
        case "BMP":
            return raster.open_bmp(file)
        case "GIF":
            return raster.open_gif(file)
        case "TIFF":
            from plaquecp.io.scans.tiff import open_tiff

            return open_tiff(file)
        case "AVI" | "MP4":
            return open_video(file, format)
        case "NIfTI" | "NRRD":
            return open_volume(file)
        case "DICOM":
            from plaquecp.io.scans.dicom import open_dicom

            return open_dicom(file)
    raise InputError(
        "is not a PNG, JPEG, BMP, GIF, TIFF, DICOM, NIfTI, NRRD, AVI or MP4 file, and other "
        "formats are unsupported; export the scan as one of these"
    )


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
