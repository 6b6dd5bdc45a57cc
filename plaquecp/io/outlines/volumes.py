"""NIfTI and NRRD masks, and the place on a scan that their headers give them."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import BinaryIO

import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.limits import MAX_LABELS, check_count
from plaquecp.io.outlines.shapes import (
    NotAnOutline,
    check_same_size,
    other_frame,
    stored_shape,
    turn_for_size,
)
from plaquecp.io.scans.raster import upright
from plaquecp.io.scans.volumes import Grid, extent_offset, nifti_grid, nrrd_grid
from plaquecp.scan import Scan

_WAY_OUT = "draw it on the scan's own file, or save it as PNG"
_SLIP = 0.1
"""How far a voxel's center may lie from a pixel's, in pixels. Headers round their numbers."""


@dataclass(frozen=True, eq=False)
class Volume:
    grid: Grid
    """Its channels are colors, or the layers of `segments`."""
    segments: list[tuple[str, int, int]] = field(default_factory=list)
    """The name, layer and value of each segment of a 3D Slicer segmentation."""
    offset: tuple[int, ...] = (0, 0, 0)
    """Where a cropped mask starts: column, row, slice."""

    @property
    def frames(self) -> set[int]:
        """The slices that hold anything, as frames from 1. A lone slice names no frame."""
        voxels, first = self.grid.voxels, self.offset[2]
        if len(voxels) == 1 and not first:
            return set()
        return {first + at for at, plane in enumerate(voxels, 1) if plane.any()}


def read_nifti(file: BinaryIO) -> Volume:
    if grid := nifti_grid(file):
        return Volume(grid)
    raise NotAnOutline("is not a NIfTI mask; save the mask as .nii, .nii.gz, .nrrd or .png")


def read_nrrd(file: BinaryIO) -> Volume:
    grid = nrrd_grid(file)
    header, is_layered = grid.header, grid.voxels.shape[3] > 1
    segments: list[tuple[str, int, int]] = []
    while f"Segment{len(segments)}_ID" in header or f"Segment{len(segments)}_Name" in header:
        key = f"Segment{len(segments)}_"
        # Before 3D Slicer 4.11, each segment had a layer to itself.
        layer = int(header.get(key + "Layer", len(segments) if is_layered else 0))
        segments.append(
            (header.get(key + "Name", ""), layer, int(header.get(key + "LabelValue", 1)))
        )
        check_count(len(segments), MAX_LABELS, "labels")
    if min(offset := extent_offset(header)) < 0:
        raise InputError("starts outside its scan; export it as a label map on the scan's grid")
    return Volume(grid, segments, tuple(offset))


def plane_on(scan: Scan, volume: Volume) -> np.ndarray:
    """The (rows, columns, channels) of `volume` that lie on the upright scan."""
    is_shared = scan.format in ("NIfTI", "NRRD") and scan.space is not None
    is_shared = is_shared and volume.grid.space is not None
    volume = _in_shared_space(volume, scan) if is_shared else _on_picture(volume, scan)
    voxels, (left, top, first) = volume.grid.voxels, volume.offset
    if scan.frames > 1 and volume.frames and scan.frame not in volume.frames:
        raise other_frame(volume.frames, scan)
    if (is_shared or volume.segments) and scan.frames > 1 and volume.frames:
        plane = voxels[scan.frame - 1 - first]
    else:
        plane = voxels[page_of(len(voxels), scan)]
    if is_shared or top or left:
        rows, columns = stored_shape(scan)
        below, right = rows - top - len(plane), columns - left - plane.shape[1]
        if min(top, left, below, right) < 0:
            raise InputError("reaches past the scan; check that it was drawn on this scan")
        plane = np.pad(plane, [(top, below), (left, right), (0, 0)])
    return upright(plane, scan.orientation if is_shared else turn_for_size(plane.shape[:2], scan))


def check_way_up(scan: Scan) -> None:
    """Refuse an outline with no header on a converted scan that may lie another way than it did."""
    if scan.format not in ("NIfTI", "NRRD") or (scan.format == "NRRD" and scan.space is None):
        return
    if scan.space is None or scan.orientation > 1 or scan.space[2, :2].any():
        raise InputError(
            "may not lie where it was drawn, as the scan's header shows a flip or a turn, or "
            "no orientation; save the mask in the scan's format, or measure the original scan"
        )


def page_of(pages: int, scan: Scan) -> int:
    if pages not in (1, scan.frames):
        raise InputError(
            f"has {pages} slices, but the scan has {scan.frames}; save the mask of one frame"
        )
    return scan.frame - 1 if pages > 1 else 0


def _in_shared_space(volume: Volume, scan: Scan) -> Volume:
    """Both headers give every voxel's place, so the mask may be any part of the scan."""
    if placed := _moved(volume, scan.space, is_flat=scan.frames == 1):
        return placed
    raise _misplaced()


def _on_picture(volume: Volume, scan: Scan) -> Volume:
    """Programs open a picture at the origin, or where DICOM says, with a spacing of their choice.

    So the spacing tells nothing, and only a mask that covers the scan exactly is known to fit.
    """
    grid = volume.grid
    if grid.space is None or grid.is_bare_array:
        is_converted = grid.space is None and grid.format == "NIfTI" and scan.format != "NIfTI"
        if is_converted or scan.format == "DICOM":
            raise InputError(
                "has no orientation in its header, and converters flip a scan's rows, so it may "
                f"not lie where it was drawn; {_WAY_OUT}"
            )
        return volume
    is_flat = len(grid.voxels) == 1
    for space in [np.eye(4)] if scan.space is None else [scan.space, np.eye(4)]:
        spacing = np.abs(space[:3, :3].T @ grid.space[:3, :3]).max(axis=1)
        placed = _moved(volume, space * [*spacing, 1], is_flat) if spacing.all() else None
        if placed and placed.offset == (*volume.offset[:2], 0 if is_flat else volume.offset[2]):
            return replace(placed, offset=volume.offset)
    if not any(volume.offset) and sorted(grid.voxels.shape[1:3]) != sorted(scan.shape):
        check_same_size(grid.voxels.shape[1:3], scan)
    raise _misplaced()


def _moved(volume: Volume, space: np.ndarray | None, is_flat: bool) -> Volume | None:
    """`volume` flipped and turned onto the axes of `space`, if its voxels are that grid's."""
    if space is None or volume.grid.space is None:
        return None
    voxels = volume.grid.voxels.transpose(2, 1, 0, 3)
    exact = (np.linalg.pinv(space) @ volume.grid.space)[:3]
    if is_flat:  # Programs differ in the depth that they give a lone picture.
        exact[2], exact[:2, 2] = (0, 0, 1, 0), 0
    whole = exact.round().astype(int)
    turn = np.abs(whole[:, :3])
    corners = np.array([[*at, 1] for at in product(*((0, n - 1) for n in voxels.shape[:3]))]).T
    is_turn = np.array_equal(turn @ turn.T, np.eye(3)) and turn[2, 2]
    if not is_turn or np.abs((exact - whole) @ corners).max() > _SLIP:
        return None
    voxels = voxels.transpose(*turn.argmax(axis=1), 3)
    voxels = np.flip(voxels, tuple(np.flatnonzero(whole[:, :3].sum(axis=1) < 0)))
    grid = replace(volume.grid, voxels=voxels.transpose(2, 1, 0, 3))
    return replace(volume, grid=grid, offset=tuple((whole @ corners).min(axis=1).tolist()))


def _misplaced() -> InputError:
    return InputError(
        "is mirrored, turned, shifted or resampled so that its header does not place it on the "
        f"scan's pixels; {_WAY_OUT}"
    )
