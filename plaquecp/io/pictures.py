"""Reading a scan, whatever its format."""

from pathlib import Path

import numpy as np
from PIL import Image

from plaquecp.errors import InputError
from plaquecp.scan import Scan


def read_scan(path: str | Path, frame: int | None = None) -> Scan:
    """Decode one frame, counted from 1."""
    try:
        with Image.open(path) as image:
            pixels = np.asarray(image if image.mode in ("L", "RGBA") else image.convert("RGB"))
    except OSError as error:
        raise InputError(f"{Path(path).name}: cannot be read ({error})") from error
    if image.mode == "RGBA":
        return Scan(pixels[..., :3], pixels[..., 3], str(image.format))
    return Scan(pixels, format=str(image.format))


def count_frames(path: str | Path) -> int:
    """The number of frames in a file."""
    with Image.open(path) as image:
        return getattr(image, "n_frames", 1)
