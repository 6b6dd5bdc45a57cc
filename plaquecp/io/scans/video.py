"""AVI and MP4 loops, through the FFmpeg in OpenCV."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import cv2
import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.decoding import DAMAGED, size_of, unsupported
from plaquecp.io.limits import MAX_FRAMES, check_count, check_size
from plaquecp.io.scans.raster import Picture, Raster

_LOSSLESS_CODECS = (b"\0\0\0\0", b"ffv1", b"hfyu", b"ffvh", b"mpng", b"png ", b"y800", b"raw ")
_LOSSLESS_PIXELS = (b"y800", b"pal\x08", b"bgr\x18", b"rgb\x18", b"bgra", b"bgr\0", b"rgba")
_LUMA_FIRST = (b"i420", b"y42b", b"444p")
_ORIENTATIONS = {90: 6, 180: 3, 270: 8}
_ROUNDING = 4
"""The most that FFmpeg's conversion to RGB moves a level."""


def open_video(file: BinaryIO, format: str) -> Picture:
    _check_whole(file, format)
    with _capture(file) as video:
        width, height = video.get(cv2.CAP_PROP_FRAME_WIDTH), video.get(cv2.CAP_PROP_FRAME_HEIGHT)
        check_size(int(width), int(height))
        frames = int(video.get(cv2.CAP_PROP_FRAME_COUNT))
        if frames < 1:  # A recording that was never indexed.
            frames = next((n for n in range(MAX_FRAMES + 1) if not video.grab()), MAX_FRAMES + 1)
    check_count(frames, MAX_FRAMES, "frames")
    return Picture(format, frames, lambda index: _frame(file, index))


def _check_whole(file: BinaryIO, format: str) -> None:
    """Each part states its length. FFmpeg would make up the rest of a frame that is cut short."""
    at, end = 0, size_of(file)
    while at + 8 <= end:
        file.seek(at)
        head = file.read(16)
        if format == "AVI":
            length = 8 + struct.unpack_from("<I", head, 4)[0] if head[:4] == b"RIFF" else end - at
        else:  # A length of 1 means that a longer number follows, and 0 the rest of the file.
            length = int.from_bytes(head[:4])
            length = int.from_bytes(head[8:]) if length == 1 else length
        at += length or end - at
    if at > end:
        raise InputError(DAMAGED)


@contextmanager
def _capture(file: Any, *options: int) -> Iterator[cv2.VideoCapture]:
    """Given an open file, OpenCV never meets a name that Windows would garble."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # Both would write to the terminal.
    logging: Any = getattr(cv2.utils, "logging", cv2)
    logging.setLogLevel(0)
    file.seek(0)
    video = cv2.VideoCapture(file, cv2.CAP_FFMPEG, options)
    try:
        if not video.isOpened():
            raise unsupported("no video, or video in an unknown codec")
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 0)
        yield video
    finally:
        video.release()


def _frame(file: BinaryIO, index: int) -> Raster:
    with _capture(file) as video:
        pixels = cv2.cvtColor(_played_to(video, index), cv2.COLOR_BGR2RGB)
        codec, layout = (
            (int(video.get(key)) % 2**32).to_bytes(4, "little").lower()
            for key in (cv2.CAP_PROP_FOURCC, cv2.CAP_PROP_CODEC_PIXEL_FORMAT)
        )
        lossy = codec not in _LOSSLESS_CODECS or layout not in _LOSSLESS_PIXELS
        width, height = video.get(cv2.CAP_PROP_SAR_NUM), video.get(cv2.CAP_PROP_SAR_DEN)
        turn = _ORIENTATIONS.get(int(video.get(cv2.CAP_PROP_ORIENTATION_META)) % 360, 1)
    if layout in _LUMA_FIRST:
        with _capture(file, cv2.CAP_PROP_CONVERT_RGB, 0) as video:
            pixels = _with_luma(pixels, _played_to(video, index))
    aspect = height / width if min(width, height) > 0 else 1.0
    return Raster(pixels, lossy, orientation=turn, aspect=aspect)


def _played_to(video: cv2.VideoCapture, index: int) -> np.ndarray:
    """Decode from the start: seeking goes by time, and can land on a neighboring frame."""
    for count in range(index + 1):
        if not video.grab():
            raise InputError(f"has only {count} frames that can be decoded; export it again")
    return video.retrieve()[1]


def _with_luma(pixels: np.ndarray, stored: np.ndarray) -> np.ndarray:
    """FFmpeg's RGB comes out up to a level too dark. Give it the luma that the file holds."""
    gray = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    full = stored.astype(np.int16)
    limited = ((full - 16) * (255 / 219)).round().astype(np.int16)
    shift = min(full - gray, limited - gray, key=lambda difference: np.abs(difference).mean())
    shift[np.abs(shift) > _ROUNDING] = 0
    return (pixels + shift[..., None]).clip(0, 255).astype(np.uint8)
