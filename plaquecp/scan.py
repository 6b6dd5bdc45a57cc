"""A decoded scan and the regions drawn on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

Box = tuple[slice, slice]
Scale = tuple[float, float]
"""Pixels per mm, across and down."""
Scales = tuple[tuple[Box, Scale], ...]


@dataclass(frozen=True, eq=False)
class Region:
    """A set of pixels that is not empty, held as its bounding box."""

    top: int
    left: int
    mask: np.ndarray

    @classmethod
    def of(cls, mask: np.ndarray, top: int = 0, left: int = 0) -> "Region | None":
        """Crop a boolean `mask` whose corner is at (`top`, `left`). None if it is empty."""
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        if not width:
            return None
        # Pillow stores True as 255; a comparison makes it 1, which byte arithmetic relies on.
        cropped = np.not_equal(mask[y : y + height, x : x + width].view(np.uint8), 0, order="C")
        return cls(top + y, left + x, cropped)

    @property
    def box(self) -> Box:
        height, width = self.mask.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)

    @classmethod
    def union(cls, regions: "Sequence[Region]") -> "Region":
        """The pixels that are in any of `regions`."""
        if len(regions) == 1:
            return regions[0]
        top, left = min(r.top for r in regions), min(r.left for r in regions)
        bottom, right = (max(r.box[axis].stop for r in regions) for axis in (0, 1))
        mask = np.zeros((bottom - top, right - left), bool)
        for region in regions:
            mask[cls(region.top - top, region.left - left, region.mask).box] |= region.mask
        return cls(top, left, mask)

    def same_as(self, other: "Region") -> bool:
        return self.box == other.box and np.array_equal(self.mask, other.mask)

    def within(self, box: Box) -> np.ndarray:
        """This region as a mask of `box`, which may reach past the picture."""
        rows, columns = box
        view = np.zeros((rows.stop - rows.start, columns.stop - columns.start), bool)
        top, left = self.top - rows.start, self.left - columns.start
        part = self.mask[max(-top, 0) :, max(-left, 0) :]
        target = view[max(top, 0) :, max(left, 0) :][: part.shape[0], : part.shape[1]]
        target[...] = part[: target.shape[0], : target.shape[1]]
        return view


@dataclass(frozen=True, eq=False)
class Outlines:
    """What a scan's outline files say."""

    plaques: dict[str, Region]
    """By name, in a stable order. Names tell the rows of one scan apart."""
    sources: dict[str, str] = field(default_factory=dict)
    """The file that each plaque came from."""
    blood: Region | None = None
    adventitia: Region | None = None
    lumen: Region | None = None
    px_per_mm: float | None = None
    patient: str = ""
    side: str = ""
    label: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Scan:
    """One frame, at the depth that its file has."""

    pixels: np.ndarray
    """Gray (rows, columns) or RGB (rows, columns, 3). Brighter is higher."""
    alpha: np.ndarray | None = None
    format: str = "array"
    lossy: bool = False
    white: float | None = None
    """The level of full white, where the file states it."""
    frames: int = 1
    scales: Scales = ()
    """The calibrated parts of the picture."""
    frame: int = 1
    """Which of the file's frames this is, counted from 1."""
    orientation: int = 1
    """The EXIF orientation that the stored pixels had; `pixels` are already upright."""
    name: str = ""
    """The file's name, without its folder."""
    aspect: float = 1.0
    """A pixel's height over its width, where the file states that apart from any scale."""
    space: np.ndarray | None = None
    """The affine from a stored column, row and frame to mm toward the patient's left, back and
    head, where the file gives one. A DICOM file's has steps of 1."""
    notes: tuple[str, ...] = ()
    """What the reader had to infer or set aside."""
    path: str = ""
    """The file as it was opened."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.pixels.shape[0], self.pixels.shape[1]

    def gray(self, box: Box = (slice(None), slice(None))) -> np.ndarray:
        """The luma of `box`: 8-bit data stays 8-bit, deeper data is left unrounded."""
        part = self.pixels[box]
        if part.ndim == 2:
            return part
        if part.dtype == np.uint8:
            from PIL import Image

            return np.asarray(Image.fromarray(part).convert("L"))
        red, green, blue = np.moveaxis(part.astype(float), 2, 0)
        # Pillow's weights, so that a deep copy of an 8-bit scan rounds to the same levels.
        return green + (19595 * (red - green) + 7471 * (blue - green)) / 65536
