"""NIfTI and NRRD files. In both formats the first axis runs across and the second down."""

import bz2
import gzip
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.decoding import DAMAGED, peek, unsupported
from plaquecp.io.limits import MAX_FRAMES, MAX_VOLUME_BYTES, check_count, check_size
from plaquecp.io.scans.raster import Picture, Raster, calibration

_SLACK = 2**20
_MM_PER_NIFTI_UNIT = {1: 1000, 3: 0.001}
_ORIENTATIONS = {
    (1, 0, 0, 1): 1,
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, -1, 1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, 1, -1, 0): 8,
}
"""The EXIF orientation, by the matrix that takes stored x and y to upright x and y."""


@dataclass(frozen=True, eq=False)
class Grid:
    """A file's voxels and their place."""

    format: str
    voxels: np.ndarray
    """(slices, rows, columns, channels)."""
    space: np.ndarray | None
    """As `Scan.space`."""
    spacing_mm: tuple[float, float]
    header: dict[str, Any] = field(default_factory=dict)
    """The fields of an NRRD file."""

    @property
    def is_bare_array(self) -> bool:
        """Whether it has no place, or the one that scripts give a NIfTI array for want of any."""
        if self.space is None:
            return True
        is_identity = np.array_equal(np.sign(self.space), np.diag([-1, -1, 1, 1]))
        return self.format == "NIfTI" and is_identity


def volume_format(head: bytes) -> str | None:
    """The format of a file that starts with `head` (348 bytes or more), if it may be a volume."""
    if head.startswith(b"NRRD"):
        return "NRRD"
    is_nifti = head.startswith(b"\x1f\x8b") or head[344:348] == b"n+1\0" or head[4:8] == b"n+2\0"
    return "NIfTI" if is_nifti else None


def open_volume(file: BinaryIO) -> Picture:
    """A scan or a loop. One that a program turned or flipped is turned back, as by EXIF."""
    grid = nrrd_grid(file) if peek(file, 4) == b"NRRD" else nifti_grid(file)
    if grid is None:
        raise unsupported("a packed file other than NIfTI")
    frames, *_, channels = grid.voxels.shape
    check_count(frames, MAX_FRAMES, "frames")
    if channels > 4 or (channels > 1 and grid.header.get("kinds", [""])[0] == "list"):
        raise unsupported("several pictures in each voxel")
    orientation = 1
    if grid.space is not None and not grid.is_bare_array:
        directions = grid.space[:2, :2] / np.linalg.norm(grid.space[:3, :2], axis=0)
        orientation = _ORIENTATIONS.get(tuple(directions.round().ravel()), 1)

    def decode(index: int) -> Raster:
        pixels = grid.voxels[index, ..., 0] if channels == 1 else grid.voxels[index]
        return Raster(
            pixels.astype(pixels.dtype.newbyteorder("="), order="C"),
            orientation=orientation,
            scales=calibration(pixels.shape, *grid.spacing_mm),
            space=grid.space,
        )

    return Picture(grid.format, frames, decode)


def nifti_grid(file: BinaryIO) -> Grid | None:
    """None if the file is of another kind."""
    import nibabel

    stream = gzip.GzipFile(fileobj=file) if peek(file, 2) == b"\x1f\x8b" else file
    head = stream.read(540)
    kinds = nibabel.Nifti1Header, nibabel.Nifti2Header
    kind = next((kind for kind in kinds if kind.may_contain_header(head)), None)
    if kind is None:
        return None
    header: Any = kind(head[: kind.sizeof_hdr])
    size = _checked_bytes(header.get_data_shape(), header.get_data_dtype().itemsize)
    size += min(header.get_data_offset(), _SLACK)
    data = head + _read_at_most(stream, size + _SLACK)
    voxels = header.data_from_fileobj(io.BytesIO(data))
    if voxels.dtype.kind == "c":
        raise unsupported("complex numbers")
    if voxels.dtype.names:  # RGB
        voxels = np.stack([voxels[name] for name in voxels.dtype.names])
    else:  # The fifth axis holds a voxel's components.
        voxels = np.moveaxis(voxels, 4, 0) if voxels.ndim == 5 else voxels[None]
    voxels, axes = _arranged(voxels)
    unit = _MM_PER_NIFTI_UNIT.get(int(header["xyzt_units"]) % 8, 1)
    space, steps = None, header["pixdim"][1:][axes] * unit
    if header["sform_code"] or header["qform_code"]:
        affine = header.get_best_affine()[:3] * [[-unit], [-unit], [unit]]
        space = _space(affine.T[:3], affine[:, 3], axes)
        steps = np.linalg.norm(space, axis=0)
    return Grid("NIfTI", voxels, space, (steps[0], steps[1]))


def nrrd_grid(file: BinaryIO) -> Grid:
    import nrrd

    header = nrrd.read_header(io.BytesIO(head := peek(file, _SLACK)))
    if "data file" in header or "datafile" in header:
        raise InputError("keeps its data in another file; save it as a single .nrrd")
    file.seek(next(re.finditer(rb"\n\r?\n", head)).end())
    voxels = _nrrd_voxels(file, header)
    kinds = header.get("kinds", ["domain"] * voxels.ndim)
    channel = next((at for at, kind in enumerate(kinds) if _holds_channels(kind, at)), None)
    voxels = voxels[None] if channel is None else np.moveaxis(voxels, channel, 0)
    voxels, axes = _arranged(voxels, is_cropped=any(extent_offset(header)[:2]))
    others = [at for at in range(len(kinds)) if at != channel]
    space, steps = None, np.array(header.get("spacings", np.ones(len(kinds))))[others][axes]
    if "space directions" in header:
        name = header.get("space", "").lower()
        # ITK takes an unnamed space for left, posterior, superior.
        left = -1 if name.startswith(("right-", "ras")) else 1
        posterior = -1 if "anterior" in name or name.startswith(("ras", "las")) else 1
        directions = np.nan_to_num(header["space directions"][others])
        origin = header.get("space origin", extent_offset(header)[:2] @ directions[:2])
        vectors = np.pad([*directions, origin], [(0, 0), (0, 2)])[:, :3] * [left, posterior, 1]
        space = _space(vectors[:-1], vectors[-1], axes)
        steps = np.linalg.norm(space, axis=0)
    units = set(header.get("space units", header.get("units", ()))) - {"", "mm"}
    return Grid("NRRD", voxels, space, (0, 0) if units else (steps[0], steps[1]), header)


def extent_offset(header: dict[str, Any]) -> list[int]:
    """Where a segmentation that 3D Slicer cropped starts in its scan: x, y, z."""
    return list(map(int, header.get("Segmentation_ReferenceImageExtentOffset", "0 0 0").split()))


def _holds_channels(kind: str, axis: int) -> bool:
    """A list is of layers where it comes first, and of frames where it comes last."""
    return kind not in ("domain", "space", "time", "???", "none") and (kind != "list" or not axis)


def _nrrd_voxels(file: BinaryIO, header: dict[str, Any]) -> np.ndarray:
    import nrrd

    encoding = header["encoding"].lower()
    unpack: Any = {"gz": gzip.open, "bz": bz2.open}.get(encoding[:2])
    sizes = header["sizes"].tolist()
    size = _checked_bytes(sizes, 1)
    # Unpack here, where the output can be bounded; pynrrd would not stop.
    limit = min(32 * size, MAX_VOLUME_BYTES) + _SLACK
    data = _read_at_most(unpack(file) if unpack else file, limit)
    if encoding in ("txt", "text", "ascii"):
        return np.array(data.split(), float).reshape(sizes, order="F")
    if not unpack and encoding != "raw":
        raise unsupported("an encoding other than raw, text, gzip and bzip2")
    return nrrd.read_data(header | {"encoding": "raw"}, io.BytesIO(data))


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


def _arranged(voxels: np.ndarray, is_cropped: bool = False) -> tuple[np.ndarray, list[int]]:
    """From channels, x, y, z, ... to slices, rows, columns, channels. Also the axes that stay."""
    sizes = voxels.shape[1:]
    axes = list(range(len(sizes)))
    for axis in reversed(axes[2 if is_cropped else 0 :]):
        if sizes[axis] == 1 and len(axes) > 2:
            axes.remove(axis)
    if len(axes) not in (2, 3):
        raise InputError("is neither a 2D picture nor a stack of them; save the one frame")
    return voxels.reshape(len(voxels), sizes[axes[0]], sizes[axes[1]], -1).T, axes


def _space(steps: Any, origin: np.ndarray, axes: Sequence[int]) -> np.ndarray:
    """The affine of `axes`, from each stored axis's step. Time runs at right angles to the rest."""
    order = [*axes, *(axis for axis in range(len(steps)) if axis not in axes)]
    across, down, *rest = (steps[axis] for axis in order if axis < len(steps))
    normal = np.cross(across, down)
    through = rest[0] if rest and rest[0].any() else normal / np.linalg.norm(normal)
    return np.vstack([np.column_stack([across, down, through, origin]), [0, 0, 0, 1]])
