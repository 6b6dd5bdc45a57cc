"""One frame of a DICOM file, and its scale. No tag about the patient is kept."""

import io
import math
import struct
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import get_frame
from pydicom.filereader import read_dataset, read_preamble
from pydicom.pixels import apply_color_lut, as_pixel_options, convert_color_space, get_decoder

from plaquecp.errors import InputError
from plaquecp.io.decoding import DAMAGED, size_of, unsupported
from plaquecp.io.limits import MAX_FRAMES, MAX_VOLUME_BYTES, check_count, check_size
from plaquecp.io.scans import codestreams
from plaquecp.io.scans.raster import Picture, Raster, calibration, eight_bit_palette
from plaquecp.scan import Box, Scale, Scales

_PIXEL_DATA = {
    0x7FE00008: "FloatPixelData",
    0x7FE00009: "DoubleFloatPixelData",
    0x7FE00010: "PixelData",
}
_LOSSY = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLSNearLossless)
_MAYBE_LOSSY = (uid.JPEG2000, uid.HTJ2K)
_GROUPS = ("PixelMeasures", "PixelValueTransformation", "PlanePosition", "PlaneOrientation")
_TWO_DIMENSIONAL, _CENTIMETERS = 1, 3


def open_dicom(file: BinaryIO) -> Picture:
    """Read up to the pixel data. Decoding then reads the wanted frame alone."""
    read_preamble(file, force=True)
    meta = read_dataset(file, False, True, stop_when=lambda tag, vr, length: tag.group != 2)
    syntax = uid.UID(meta.get("TransferSyntaxUID") or uid.ImplicitVRLittleEndian)
    if syntax not in (*uid.UncompressedTransferSyntaxes, uid.RLELossless, *codestreams.SYNTAXES):
        is_video = syntax in uid.MPEGTransferSyntaxes
        raise unsupported("MPEG video inside DICOM" if is_video else "an unknown compression")
    if syntax.is_deflated:
        file = _inflated(file)
    element: dict[str, Any] = {}

    def at_pixels(tag: int, vr: str | None, length: int) -> bool:
        if tag in _PIXEL_DATA:
            element.update(pixel_keyword=_PIXEL_DATA[tag], pixel_vr=vr, length=length)
        return tag in _PIXEL_DATA

    header = read_dataset(file, syntax.is_implicit_VR, syntax.is_little_endian, stop_when=at_pixels)
    if not element:
        raise InputError(
            "is a DICOM file with no picture (a report, a directory or a file cut short); "
            "export the scan itself"
        )
    header.file_meta = FileMetaDataset()
    header.file_meta.TransferSyntaxUID = syntax
    check_size(header.Columns, header.Rows)
    frames = max(int(header.get("NumberOfFrames") or 1), 1)
    check_count(frames, MAX_FRAMES, "frames")
    start = file.seek(12 if element["pixel_vr"] else 8, io.SEEK_CUR)
    length = element.pop("length")

    def decode(index: int) -> Raster:
        file.seek(start)
        _check_whole(file, header, frames, length)
        file.seek(start)
        _adopt_functional_groups(header, index)
        shown = _rescaled(_shown(_samples(file, header, index, frames, element), header), header)
        return _measured(shown, header)

    return Picture("DICOM", frames, decode)


def _adopt_functional_groups(header: Dataset, index: int) -> None:
    """Bring the tags that enhanced files keep in groups, shared or for a frame, to the top."""
    shared = header.get("SharedFunctionalGroupsSequence") or []
    own = header.get("PerFrameFunctionalGroupsSequence") or []
    for groups in (*shared[:1], *own[index : index + 1]):
        for name in _GROUPS:
            for item in (groups.get(f"{name}Sequence") or [])[:1]:
                header.update(item)


def _inflated(file: BinaryIO) -> BinaryIO:
    data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(file.read(), MAX_VOLUME_BYTES + 1)
    check_count(len(data), MAX_VOLUME_BYTES, "bytes")
    return io.BytesIO(data)


def _check_whole(file: BinaryIO, header: Dataset, frames: int, length: int) -> None:
    """Refuse a file that is cut short, even where the wanted frame survives."""
    if header.file_meta.TransferSyntaxUID.is_encapsulated:
        while (item := struct.unpack("<HHI", file.read(8)))[:2] == (0xFFFE, 0xE000):
            file.seek(item[2], io.SEEK_CUR)
        whole = item[:2] == (0xFFFE, 0xE0DD)
    else:
        halved = header.PhotometricInterpretation == "YBR_FULL_422"
        samples = frames * header.Rows * header.Columns * (2 if halved else header.SamplesPerPixel)
        whole = samples * header.BitsAllocated // 8 <= length <= size_of(file) - file.tell()
    if not whole:
        raise InputError(DAMAGED)


def _samples(
    file: BinaryIO, header: Dataset, index: int, frames: int, element: dict[str, Any]
) -> np.ndarray:
    """The stored values of one frame, with no conversion of color."""
    syntax = header.file_meta.TransferSyntaxUID
    options = as_pixel_options(header, number_of_frames=frames, **element)
    if syntax in codestreams.SYNTAXES:
        offsets = options.get("extended_offsets")
        data = get_frame(file, index, number_of_frames=frames, extended_offsets=offsets)
        return codestreams.decode(data, header.Columns, header.Rows)
    options.setdefault("planar_configuration", 0)
    plugin = "pydicom" if syntax.is_encapsulated else ""  # The others may end the process.
    samples, _ = get_decoder(syntax).as_array(
        file, index=index, raw=True, decoding_plugin=plugin, **options
    )
    return samples.astype(samples.dtype.newbyteorder("="), copy=False)


def _shown(samples: np.ndarray, header: Dataset) -> Raster:
    """Turn stored values into gray or RGB."""
    kind, syntax = header.PhotometricInterpretation, header.file_meta.TransferSyntaxUID
    white = None
    notes: tuple[str, ...] = ()
    # INVERSE says the same as MONOCHROME1, so the two together invert once.
    shape = header.get("PresentationLUTShape")
    if shape == "INVERSE" and kind == "MONOCHROME2":
        kind = "MONOCHROME1"
    elif shape and shape != ("INVERSE" if kind == "MONOCHROME1" else "IDENTITY"):
        raise unsupported("a PresentationLUTShape that contradicts its color model")
    if kind == "MONOCHROME1" and _rescale(header) != (1, 0):
        raise unsupported("levels that are both rescaled and inverted")
    if samples.dtype.kind != "f":
        bits = min(header.BitsStored, samples.itemsize * 8)
        if header.get("PixelRepresentation") == 1:
            spare = samples.itemsize * 8 - bits
            samples, bits = samples.view(f"i{samples.itemsize}") << spare >> spare, bits - 1
        white = 2**bits - 1
    if samples.ndim == 3 and samples.shape[2] == 3 and kind.startswith(("RGB", "YBR")):
        pixels, notes = _rgb(samples, kind)
    elif samples.ndim == 2 and kind == "PALETTE COLOR":
        first = header.RedPaletteColorLookupTableDescriptor[1]
        pixels, white = _palette(header).take(samples.astype(int) - first, 0, mode="clip"), 255
    elif samples.ndim == 2 and kind == "MONOCHROME1" and white:
        pixels = white - samples if samples.min() >= 0 else ~samples
    elif samples.ndim == 2 and kind != "MONOCHROME1":
        pixels = samples
    else:
        raise unsupported("an unusual color model")
    stated = header.get("LossyImageCompression")
    lossy = stated == "01" or syntax in _LOSSY or (syntax in _MAYBE_LOSSY and stated != "00")
    return Raster(pixels, lossy, white, notes=notes)


def _rescale(header: Dataset) -> tuple[float, float]:
    return float(header.get("RescaleSlope") or 1), float(header.get("RescaleIntercept") or 0)


def _rescaled(shown: Raster, header: Dataset) -> Raster:
    """Apply the slope and intercept. The stored depth then no longer says what white is."""
    slope, intercept = _rescale(header)
    if header.get("ModalityLUTSequence") or header.get("PresentationLUTSequence"):
        raise unsupported("a lookup table for its gray levels")
    if (slope, intercept) == (1, 0):
        return shown
    if shown.pixels.ndim == 3:
        raise unsupported("color with a RescaleSlope or RescaleIntercept")
    return replace(shown, pixels=shown.pixels * slope + intercept, white=None)


def _rgb(samples: np.ndarray, kind: str) -> tuple[np.ndarray, tuple[str, ...]]:
    """Many exports name the wrong color space. B-mode is mostly gray, which shows the right one."""
    is_ybr = kind.startswith(("YBR_FULL", "YBR_PARTIAL"))  # JPEG 2000 undoes its own transforms.
    if samples.dtype != np.uint8:
        if is_ybr:
            raise unsupported("YBR color deeper than 8 bits")
        return samples, ()
    some = samples[::4, ::4].astype(np.int16)
    gray_as_rgb = np.mean(np.ptp(some, axis=2) <= 4)
    gray_as_ybr = np.mean(np.abs(some[..., 1:] - 128).max(axis=2) <= 2)
    notes: tuple[str, ...] = ()
    if abs(gray_as_ybr - gray_as_rgb) > 0.25 and is_ybr != (gray_as_ybr > gray_as_rgb):
        is_ybr = not is_ybr
        notes = (f"the colors were read as {'YBR' if is_ybr else 'RGB'}, against the file's tag",)
    if not is_ybr:
        return np.ascontiguousarray(samples), notes
    if kind.startswith("YBR_PARTIAL"):
        full = (samples - np.array([16, 128, 128])) * 255 / np.array([219, 224, 224])
        samples = (full + np.array([0, 128, 128])).round().clip(0, 255).astype(np.uint8)
    return convert_color_space(samples, "YBR_FULL", "RGB"), notes


def _palette(header: Dataset) -> np.ndarray:
    """The color table, as entries × RGB."""
    entries, first, _ = header.RedPaletteColorLookupTableDescriptor
    entries = entries % 2**16 or 2**16
    if "RedPaletteColorLookupTableData" not in header:  # A segmented table.
        return eight_bit_palette(apply_color_lut(first + np.arange(entries), header)[:, :3])
    # pydicom reads a plain table in the machine's byte order, whatever the file's.
    tables = [header[f"{c}PaletteColorLookupTableData"].value for c in ("Red", "Green", "Blue")]
    order = "<" if header.file_meta.TransferSyntaxUID.is_little_endian else ">"
    dtype = f"{order}u{len(tables[0]) // entries}"
    return eight_bit_palette(np.stack([np.frombuffer(t, dtype, entries) for t in tables], axis=1))


def _measured(shown: Raster, header: Dataset) -> Raster:
    """Add what the header says of the pixels' size and place."""
    ratio, spacing, axes, origin = (
        np.ravel(header.get(tag) or ()).astype(float)
        for tag in (
            "PixelAspectRatio",
            "PixelSpacing",
            "ImageOrientationPatient",
            "ImagePositionPatient",
        )
    )
    if len(ratio) == 2 and ratio.min() > 0:
        shown = replace(shown, aspect=float(ratio[0] / ratio[1]))
    if (len(axes), len(origin)) == (6, 3):
        space = np.eye(4)
        space[:3] = np.column_stack([axes[:3], axes[3:], np.cross(axes[:3], axes[3:]), origin])
        shown = replace(shown, space=space)
    regions = header.get("SequenceOfUltrasoundRegions") or ()
    if _was_resized(regions, header.Columns, header.Rows):
        note = "the DICOM scale was not used: its regions reach past the picture, so it was resized"
        return replace(shown, notes=(*shown.notes, note))
    whole = calibration(shown.pixels.shape, *spacing[::-1]) if len(spacing) == 2 else ()
    return replace(shown, scales=_region_scales(regions, header.Columns, header.Rows) + whole)


def _was_resized(regions: Sequence[Dataset], columns: int, rows: int) -> bool:
    """Whether the regions overshoot the picture, other than by a cut that left its width alone."""
    right = max((region.get("RegionLocationMaxX1") or 0 for region in regions), default=0)
    bottom = max((region.get("RegionLocationMaxY1") or 0 for region in regions), default=0)
    return right > columns or (bottom > rows and right < columns - 1)


def _region_scales(regions: Sequence[Dataset], columns: int, rows: int) -> Scales:
    """The 2D ultrasound regions, smallest first."""
    found: list[tuple[Box, Scale]] = []
    for region in regions:
        units = region.get("PhysicalUnitsXDirection"), region.get("PhysicalUnitsYDirection")
        corners = [region.get(f"RegionLocation{c}") for c in ("MinX0", "MinY0", "MaxX1", "MaxY1")]
        is_flat = region.get("RegionSpatialFormat") == _TWO_DIMENSIONAL
        if not is_flat or units != (_CENTIMETERS, _CENTIMETERS) or None in corners:
            continue
        left, top, right, bottom = corners
        across, down = (10 * abs(region.get(f"PhysicalDelta{axis}") or 0) for axis in "XY")
        is_on_picture = left <= min(right, columns - 1) and top <= min(bottom, rows - 1)
        if is_on_picture and 0 < across * down < math.inf:
            box = slice(top, min(bottom + 1, rows)), slice(left, min(right + 1, columns))
            found.append((box, (1 / across, 1 / down)))
    found.sort(key=lambda part: math.prod(side.stop - side.start for side in part[0]))
    return tuple(found)
