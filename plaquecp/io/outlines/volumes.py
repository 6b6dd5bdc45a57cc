"""NIfTI and NRRD masks. In both formats the first axis runs across and the second down."""

import bz2
import gzip
import io
import math
import re
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.decoding import DAMAGED, peek
from plaquecp.io.limits import MAX_LABELS, MAX_VOLUME_BYTES, check_count, check_size
from plaquecp.io.outlines.shapes import NotAnOutline, other_frame, turn_for_size
from plaquecp.io.scans.raster import upright
from plaquecp.scan import Scan

_SLACK = 2**20


@dataclass(frozen=True, eq=False)
class Volume:
    voxels: np.ndarray
    """(slices, rows, columns, channels). Channels are colors, or the layers of `segments`."""
    segments: list[tuple[str, int, int]] = field(default_factory=list)
    """The name, layer and value of each segment of a 3D Slicer segmentation."""
    offset: tuple[int, int, int] = (0, 0, 0)
    """Where a cropped segmentation starts: slice, row, column."""

    @property
    def frames(self) -> set[int]:
        """The slices that hold anything, as frames from 1. A lone slice names no frame."""
        if len(self.voxels) == 1 and not self.offset[0]:
            return set()
        return {self.offset[0] + at for at, plane in enumerate(self.voxels, 1) if plane.any()}


def plane_on(scan: Scan, volume: Volume) -> np.ndarray:
    """The (rows, columns, channels) of `volume` that lie on the upright scan."""
    first, top, left = volume.offset
    if scan.frames > 1 and volume.frames and scan.frame not in volume.frames:
        raise other_frame(volume.frames, scan)
    if volume.segments and scan.frames > 1 and volume.frames:
        plane = volume.voxels[scan.frame - 1 - first]
    else:
        plane = volume.voxels[page_of(len(volume.voxels), scan)]
    if top or left:
        below, right = scan.shape[0] - top - len(plane), scan.shape[1] - left - plane.shape[1]
        if min(below, right) < 0:
            raise InputError("reaches past the scan; check that it was drawn on this scan")
        plane = np.pad(plane, [(top, below), (left, right), (0, 0)])
    return upright(plane, turn_for_size(plane.shape[:2], scan))


def page_of(pages: int, scan: Scan) -> int:
    if pages not in (1, scan.frames):
        raise InputError(
            f"has {pages} slices, but the scan has {scan.frames}; save the mask of one frame"
        )
    return scan.frame - 1 if pages > 1 else 0


def read_nifti(file: BinaryIO) -> Volume:
    import nibabel

    stream = gzip.GzipFile(fileobj=file) if peek(file, 2) == b"\x1f\x8b" else file
    head = stream.read(540)
    kinds = nibabel.Nifti1Header, nibabel.Nifti2Header
    kind = next((kind for kind in kinds if kind.may_contain_header(head)), None)
    if kind is None:
        raise NotAnOutline("is not a NIfTI mask; save the mask as .nii, .nii.gz, .nrrd or .png")
    header: Any = kind(head[: kind.sizeof_hdr])
    sizes = header.get_data_shape()
    size = _checked_bytes(sizes, header.get_data_dtype().itemsize)
    size += min(header.get_data_offset(), _SLACK)
    data = head + _read_at_most(stream, size + _SLACK)
    voxels = header.data_from_fileobj(io.BytesIO(data))
    if header["sform_code"] or header["qform_code"]:
        _check_not_mirrored(header.get_best_affine()[:2, :2])
    if voxels.dtype.names:  # RGB
        return Volume(_arranged(np.stack([voxels[name] for name in voxels.dtype.names])))
    return Volume(_arranged(voxels[None]))


def read_nrrd(file: BinaryIO) -> Volume:
    import nrrd

    header = nrrd.read_header(io.BytesIO(head := peek(file, _SLACK)))
    if "data file" in header or "datafile" in header:
        raise InputError("keeps its data in another file; save it as a single .nrrd")
    file.seek(next(re.finditer(rb"\n\r?\n", head)).end())
    unpack: Any = {"gz": gzip.open, "bz": bz2.open}.get(header["encoding"][:2])
    sizes = header["sizes"].tolist()
    size = _checked_bytes(sizes, 1)
    # Unpack here, where the output can be bounded; pynrrd would not stop.
    data = _read_at_most(
        unpack(file) if unpack else file, min(32 * size, MAX_VOLUME_BYTES) + _SLACK
    )
    if unpack:
        header["encoding"] = "raw"
    if header["encoding"] == "raw":
        voxels = nrrd.read_data(header, io.BytesIO(data))
    else:
        voxels = np.array(data.split(), float).reshape(sizes, order="F")
    directions = [row for row in header.get("space directions", ()) if np.isfinite(row).all()]
    if len(directions) > 1:
        _check_not_mirrored(np.array(directions)[:2, :2])
    has_channels = header.get("kinds", ["domain"])[0] not in ("domain", "space", "???", "none")
    segments: list[tuple[str, int, int]] = []
    while f"Segment{len(segments)}_ID" in header or f"Segment{len(segments)}_Name" in header:
        key = f"Segment{len(segments)}_"
        # Before 3D Slicer 4.11, each segment had a layer to itself.
        layer = int(header.get(key + "Layer", len(segments) if has_channels else 0))
        segments.append(
            (header.get(key + "Name", ""), layer, int(header.get(key + "LabelValue", 1)))
        )
        check_count(len(segments), MAX_LABELS, "labels")
    x, y, z = map(int, header.get("Segmentation_ReferenceImageExtentOffset", "0 0 0").split())
    if min(x, y, z) < 0:
        raise InputError("starts outside its scan; export it as a label map on the scan's grid")
    voxels = _arranged(voxels if has_channels else voxels[None], is_cropped=bool(x or y))
    return Volume(voxels, segments, (z, y, x))


def _checked_bytes(sizes: Any, itemsize: int) -> int:
    longest = sorted([1, *map(int, sizes)])
    check_size(longest[-1], longest[-2])
    size = math.prod(longest) * itemsize
    check_count(size, MAX_VOLUME_BYTES, "bytes")
    if longest[0] < 1:
        raise InputError(DAMAGED)
    return size


def _read_at_most(stream: Any, limit: int) -> bytes:
    """Read to the end, where a packed stream's checksum is."""
    data = stream.read(limit)
    if stream.read(1):
        raise InputError("holds far more data than its header declares; save it again")
    return data


def _check_not_mirrored(directions: np.ndarray) -> None:
    """A scan has no direction in space, so nothing tells whether a mirrored grid is its own."""
    (a, b), (c, d) = directions
    if a * d < b * c:
        raise InputError(
            "has mirrored or swapped axes, as some converters give, so it may not lie where it "
            "was drawn; draw it on the scan's own file, or save it as PNG"
        )


def _arranged(voxels: np.ndarray, is_cropped: bool = False) -> np.ndarray:
    """From channels, x, y, z, ... to slices, rows, columns, channels."""
    sizes = list(voxels.shape[1:])
    while len(sizes) > 2 and 1 in sizes[2 if is_cropped else 0 :]:
        del sizes[len(sizes) - 1 - sizes[::-1].index(1)]
    if len(sizes) not in (2, 3):
        raise InputError("is neither a 2D mask nor a stack of them; save one frame's mask")
    return voxels.reshape(len(voxels), *sizes[:2], -1).T
