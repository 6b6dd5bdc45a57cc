"""Named shapes as outline files hold them, and their place on a scan."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from plaquecp.errors import InputError
from plaquecp.io import limits
from plaquecp.io.outlines.polygons import crossed_share, detour, fill
from plaquecp.io.scans.raster import upright
from plaquecp.phrases import listed
from plaquecp.scan import Region, Scan

TURNED = (
    "the scan has an EXIF rotation, which some programs apply and others do not, and this "
    "outline fits it either way; save the scan without the rotation, as it was shown when outlined"
)

UNORDERED = (
    "does not run around an area: its points are out of order, or are all of a region's pixels; "
    "give the points of the boundary, one after the other"
)


class NotAnOutline(InputError):
    """A file of another kind that only shares a scan's name, such as a report."""


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    polygon: np.ndarray
    frame: int | None = None
    """The frame of a loop that it was drawn on, counted from 1."""
    group: str | None = None
    """Shapes of one name and one group are pieces of one region."""


@dataclass(frozen=True, eq=False)
class Part:
    """A shape or a label, in the pixels of the upright scan."""

    name: str
    region: Region
    group: str | None = None
    polygon: np.ndarray | None = None
    """The polygon that was filled, if there is one in the upright scan's coordinates."""
    note: str = ""
    """What was inferred in reading it."""


@dataclass(frozen=True, eq=False)
class Drawing:
    """The areas of one outline file. Lines and points are left out."""

    shapes: list[Shape]
    size: tuple[int, int] | None = None
    """The rows and columns of the picture as it was shown, if the file says."""
    details: dict[str, Any] = field(default_factory=dict)
    """Any of `px_per_mm`, `patient`, `side` and `label`."""
    frame: int | None = None
    """The frame that the whole file is about."""
    edited: bool = False
    """Whether the outlining page saved it. That holds a mask's outline only once it is changed."""
    erasers: list[tuple[int, Shape]] = field(default_factory=list)
    """Shapes of background, each with the number of `shapes` that were drawn before it."""
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        shapes = self.shapes + [eraser for _, eraser in self.erasers]
        limits.check_count(len(shapes), limits.MAX_SHAPES, "shapes")
        limits.check_count(sum(len(s.polygon) for s in shapes), limits.MAX_VERTICES, "vertices")
        for shape in shapes:
            if len(shape.polygon) < 3:
                raise InputError(f"{_called(shape)} has under 3 vertices; finish or delete it")
            check_coordinates(shape.polygon)

    @property
    def frames(self) -> set[int]:
        return {self.frame} if self.frame else {s.frame for s in self.shapes if s.frame}

    def place(self, scan: Scan) -> tuple[list[Part], list[str]]:
        """Fill the shapes that are on the scan's frame. Gives the parts, and notes."""
        if scan.frames > 1 and self.frames and scan.frame not in self.frames:
            raise other_frame(self.frames, scan)
        shapes = [s for s in self.shapes if scan.frames == 1 or s.frame in (None, scan.frame)]
        if not shapes:
            return [], []
        turn = self._turn(scan)
        size = stored_shape(scan) if turn > 1 else scan.shape
        polygons = [s.polygon.clip(0, size[::-1]) for s in shapes + [e for _, e in self.erasers]]
        crossings = sum(np.abs(np.diff(polygon[:, 1])).sum() for polygon in polygons)
        limits.check_count(crossings, limits.MAX_CROSSINGS, "rows of pixels crossed by edges")
        boxed = sum(map(_box_area, polygons))
        limits.check_count(boxed, limits.MAX_OUTLINED_PIXELS, "outlined pixels")
        erasers = [(under, r) for under, e in self.erasers if (r := fill(e.polygon, size))]
        parts, notes = [], list(self.notes)
        for place, shape in enumerate(shapes):
            drawn = _filled(shape, size, notes)
            region = _erased(drawn, [eraser for under, eraser in erasers if place < under])
            if region is not drawn:
                amount = "part" if region else "all"
                notes.append(f"a background shape erases {amount} of {_called(shape)}")
            if region and turn > 1:
                region = Region.of(upright(region.within(np.s_[0 : size[0], 0 : size[1]]), turn))
            if region:
                polygon = shape.polygon if region is drawn else None
                parts.append(Part(shape.name, region, shape.group, polygon))
        return parts, notes

    def _turn(self, scan: Scan) -> int:
        """The EXIF orientation that takes these shapes onto the upright scan."""
        if self.size == scan.shape:  # LabelMe shows scans upright; COCO's reader has checked.
            return 1
        if self.size:
            return turn_for_size(self.size, scan)
        if scan.orientation == 1:
            return 1
        reach = np.max([shape.polygon.max(axis=0) for shape in self.shapes], axis=0)[::-1]
        fits_upright, fits_stored = ((reach <= s).all() for s in (scan.shape, stored_shape(scan)))
        if fits_upright == fits_stored:
            raise InputError(TURNED)
        return 1 if fits_upright else scan.orientation


def without_boxes(drawing: Drawing, boxes: int) -> Drawing:
    """Account for the bounding boxes that a file holds beside its outlines, or instead of them."""
    if boxes and not drawing.shapes:
        raise NotAnOutline(
            "holds only bounding boxes, which take in the tissue around a plaque; "
            "draw polygons or masks, and export them as a segmentation"
        )
    return replace(drawing, notes=("a box with no outline was passed over",)) if boxes else drawing


def check_coordinates(values: Any) -> None:
    if not (np.abs(values) <= limits.MAX_COORDINATE).all():
        raise InputError(
            f"has a coordinate that is not a number within ±{limits.MAX_COORDINATE:,}; "
            "save the outline again, in pixels"
        )


def stored_shape(scan: Scan) -> tuple[int, int]:
    rows, columns = scan.shape
    return (columns, rows) if scan.orientation > 4 else (rows, columns)


def turn_for_size(size: tuple[int, ...], scan: Scan) -> int:
    """The orientation that takes a picture of `size` onto the scan, where the size settles it."""
    if size != stored_shape(scan):
        check_same_size(size, scan)
        return 1
    if size == scan.shape and scan.orientation > 1:
        raise InputError(TURNED)
    return scan.orientation


def check_same_size(size: tuple[int, ...], scan: Scan) -> None:
    if size != scan.shape:
        hint = "its axes may be swapped, so " if size[::-1] == scan.shape else ""
        raise InputError(
            f"has another size than its scan ({size[1]} × {size[0]} pixels, not "
            f"{scan.shape[1]} × {scan.shape[0]}); {hint}save it on the scan's own grid"
        )


def other_frame(frames: set[int], scan: Scan) -> InputError:
    return InputError(
        f"outlines frame {frame_list(frames)}, not frame {scan.frame}; correct the `frame` column"
    )


def frame_list(frames: set[int]) -> str:
    return listed(map(str, sorted(frames)))


def _filled(shape: Shape, size: tuple[int, int], notes: list[str]) -> Region:
    """The shape's pixels. What is odd about it is added to `notes`."""
    area = _box_area(shape.polygon)
    share = _box_area(shape.polygon.clip(0, size[::-1])) / area if area else 1.0
    if share < 0.5:
        raise InputError(
            f"{_called(shape)} lies mostly outside the scan of {size[1]} × {size[0]} pixels; "
            "check that it was drawn on this scan, with x before y"
        )
    region = fill(shape.polygon, size)
    if region is None or shape.polygon.max() <= 1:
        raise InputError(f"{_called(shape)} encloses no area; draw it again, in pixel coordinates")
    if share < 0.98:
        notes.append(f"{_called(shape)} reaches past the scan and was clipped")
    if crossed := crossed_share(shape.polygon, size):
        if crossed > 0.1 and detour(shape.polygon) > 2.5:
            raise InputError(f"{_called(shape)} {UNORDERED}")
        notes.append(f"{_called(shape)} crosses itself")
    return region


def _erased(region: Region, erasers: list[Region]) -> Region | None:
    """What is left of `region`: the very same object, if no eraser touches it."""
    left = region.mask
    for eraser in erasers:
        left = left & ~eraser.within(region.box)
    return region if np.array_equal(left, region.mask) else Region.of(left, region.top, region.left)


def _box_area(polygon: np.ndarray) -> float:
    return float(np.ptp(polygon, axis=0).prod())


def _called(shape: Shape) -> str:
    return f"the shape {shape.name!r}" if shape.name else "the outline"
