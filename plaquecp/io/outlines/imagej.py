"""ImageJ's ROIs: in a file of their own, in a RoiSet archive or inside a TIFF."""

import zipfile
from pathlib import PurePosixPath
from typing import BinaryIO

import numpy as np
from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from plaquecp.errors import InputError
from plaquecp.io.decoding import DAMAGED, opened, size_of
from plaquecp.io.limits import MAX_OUTLINE_BYTES, MAX_SHAPES, MAX_VERTICES, check_count
from plaquecp.io.outlines.naming import is_background, reference_named
from plaquecp.io.outlines.polygons import joined, rectangle, rounded
from plaquecp.io.outlines.shapes import Drawing, NotAnOutline, Shape, check_coordinates

_POLYGONS = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
_NOT_AREAS = (ROI_TYPE.LINE, ROI_TYPE.FREELINE, ROI_TYPE.POLYLINE, ROI_TYPE.ANGLE, ROI_TYPE.POINT)
_MOVE, _CLOSE = 0, 4
_BARS = ("|SB|", "|CB|")
"""The names of the parts of a scale bar and of a calibration bar."""


def read_roi(data: bytes) -> Drawing:
    shape = _shape(data, "")
    return Drawing([shape] if shape else [])


def read_tiff_rois(file: BinaryIO) -> Drawing:
    """The overlay and the selection that ImageJ saves inside a TIFF."""
    import tifffile

    saved = tifffile.TiffFile(file, name="scan.tif").pages.first
    metadata = saved.tags.valueof("IJMetadata") or {}
    found = (metadata.get(key, []) for key in ("Overlays", "ROI"))
    rois = [roi for one in found for roi in ([one] if isinstance(one, bytes) else one)]
    check_count(len(rois), MAX_SHAPES, "shapes")
    whole = rectangle(0, 0, saved.imagewidth, saved.imagelength)  # What Select All leaves.
    shapes: dict[object, Shape] = {}
    for shape in filter(None, (_shape(roi, "") for roi in rois)):
        if shape.name not in _BARS and not np.array_equal(shape.polygon, whole):
            # A selection that was added to the overlay is saved twice.
            shapes.setdefault((shape.polygon.tobytes(), shape.frame), shape)
    return Drawing(list(shapes.values()))


def holds_rois(path: str) -> bool:
    """Whether a scan carries its own outline."""
    try:
        with opened(path) as file:
            return bool(read_tiff_rois(file).shapes)
    except InputError:
        return False


def read_roi_set(file: BinaryIO) -> Drawing:
    check_count(size_of(file), MAX_OUTLINE_BYTES, "bytes")
    with zipfile.ZipFile(file) as archive:
        entries = [(entry, PurePosixPath(entry.filename)) for entry in archive.infolist()]
        # macOS adds a hidden twin of every file.
        rois = [(e, p.stem) for e, p in entries if p.suffix.lower() == ".roi" and p.name[0] != "."]
        if not rois:
            raise NotAnOutline("holds no ImageJ ROI; save it from the ROI Manager")
        check_count(len(rois), MAX_SHAPES, "shapes")
        check_count(sum(entry.file_size for entry, _ in rois), MAX_OUTLINE_BYTES, "bytes")
        shapes, vertices = [], 0
        for entry, name in rois:
            with archive.open(entry) as member:
                shape = _shape(member.read(entry.file_size), name)
            if shape:
                vertices += len(shape.polygon)
                check_count(vertices, MAX_VERTICES, "vertices")
                shapes.append(shape)
    return Drawing(shapes)


def _shape(data: bytes, entry: str) -> Shape | None:
    _check_whole(data)
    roi = ImagejRoi.frombytes(data)
    if roi.roitype in _NOT_AREAS or roi.subtype in (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.IMAGE):
        return None
    check_count(max(roi.n_coordinates, roi.shape_roi_size / 3), MAX_VERTICES, "vertices")
    name = roi.name if reference_named(roi.name) or is_background(roi.name) or not entry else entry
    frame = roi.position or max(roi.z_position, roi.t_position)
    return Shape(name.strip(), _polygon(roi), frame if frame > 0 else None)


def _check_whole(data: bytes) -> None:
    """The name comes last, and a blood sample that lost its name would pass for a plaque."""
    second = int.from_bytes(data[60:64])
    name_at, letters = (int.from_bytes(data[second + at : second + at + 4]) for at in (16, 20))
    if second and max(second + 53, name_at + 2 * letters) > len(data):
        raise InputError(DAMAGED)


def _polygon(roi: ImagejRoi) -> np.ndarray:
    box = roi.left, roi.top, roi.right, roi.bottom
    if roi.multi_coordinates is not None:
        return _composite(roi.multi_coordinates.tolist())
    if roi.roitype == ROI_TYPE.OVAL:
        return rounded(*box)
    if roi.roitype == ROI_TYPE.RECT:
        corner = roi.rounded_rect_arc_size
        return rounded(*box, corner) if corner > 0 else rectangle(*box)
    if roi.roitype not in _POLYGONS:
        raise InputError(DAMAGED)
    nodes = np.asarray(roi.coordinates(), float)
    check_coordinates(nodes)
    return _spline(nodes) if roi.options & ROI_OPTIONS.SPLINE_FIT and len(nodes) > 2 else nodes


def _spline(nodes: np.ndarray) -> np.ndarray:
    """The file holds only the nodes of a closed cubic spline, spaced by the roots of the chords."""
    from scipy.interpolate import CubicSpline

    closed = np.vstack([nodes, nodes[:1]])
    chords = np.hypot(*np.diff(closed, axis=0).T)
    knots = np.r_[0, np.sqrt(chords).clip(min=0.001).cumsum()]
    count = max(100, int(chords.sum() / 2))
    check_count(count, MAX_VERTICES, "vertices")
    return CubicSpline(knots, closed, bc_type="periodic")(np.linspace(0, knots[-1], count))


def _composite(path: list[float]) -> np.ndarray:
    """A Java path: each code, from move (0) to cubic curve (3), is followed by its points."""
    rings: list[list[np.ndarray]] = []
    at = 0
    while at < len(path):
        code = int(path[at])
        if code not in range(5):
            raise InputError(DAMAGED)
        count = 0 if code == _CLOSE else max(code, 1)
        points = np.reshape(path[at + 1 : at + 1 + 2 * count], (count, 2))
        at += 1 + 2 * count
        if code == _MOVE:
            rings.append([points])
        elif count:
            rings[-1].append(
                points if count == 1 else _bezier(np.vstack([rings[-1][-1][-1], points]))
            )
    return joined([np.concatenate(ring) for ring in rings])


def _bezier(controls: np.ndarray) -> np.ndarray:
    steps = np.linspace(0, 1, 33)[1:, None]
    points = controls[:, None]
    while len(points) > 1:
        points = points[:-1] * (1 - steps) + points[1:] * steps
    return points[0]
