"""One frame of a DICOM file, and its scale. No tag about the patient is kept."""

import io
import math
import struct
import zlib
from typing import Any, BinaryIO

import numpy as np
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import get_frame
from pydicom.filereader import read_dataset, read_preamble
from pydicom.pixels import apply_color_lut, as_pixel_options, convert_color_space, get_decoder

from plaquecp.errors import InputError
from plaquecp.io.decoding import DAMAGED, size_of
from plaquecp.io.limits import MAX_FRAMES, MAX_VOLUME_BYTES, check_count, check_size
from plaquecp.io.scans import codestreams
from plaquecp.io.scans.raster import Picture, Raster, eight_bit_palette
from plaquecp.scan import Box, Scale

_PIXEL_DATA = {
    0x7FE00008: "FloatPixelData",
    0x7FE00009: "DoubleFloatPixelData",
    0x7FE00010: "PixelData",
}
_LOSSY = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLSNearLossless)
_MAYBE_LOSSY = (uid.JPEG2000, uid.HTJ2K)
_TWO_DIMENSIONAL, _CENTIMETERS = 1, 3


def open_dicom(file: BinaryIO) -> Picture:
    """Read up to the pixel data. Decoding then reads the wanted frame alone."""
    read_preamble(file, force=True)
    meta = read_dataset(file, False, True, stop_when=lambda tag, vr, length: tag.group != 2)
    syntax = uid.UID(meta.get("TransferSyntaxUID") or uid.ImplicitVRLittleEndian)
    if syntax not in (*uid.UncompressedTransferSyntaxes, uid.RLELossless, *codestreams.SYNTAXES):
        kind = "is a video" if syntax in uid.MPEGTransferSyntaxes else "has an unknown compression"
        raise InputError(f"{kind}, which is not read; export the frame as uncompressed DICOM")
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
        return _shown(_samples(file, header, index, frames, element), header)

    return Picture("DICOM", frames, decode)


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
    if samples.dtype.kind != "f":
        bits = min(header.BitsStored, samples.itemsize * 8)
        if header.get("PixelRepresentation") == 1:
            spare = samples.itemsize * 8 - bits
            samples, bits = samples.view(f"i{samples.itemsize}") << spare >> spare, bits - 1
        white = 2**bits - 1
    if samples.ndim == 3 and samples.shape[2] == 3 and kind.startswith(("RGB", "YBR")):
        pixels = _rgb(samples, kind)
    elif samples.ndim == 2 and kind == "PALETTE COLOR":
        first = header.RedPaletteColorLookupTableDescriptor[1]
        pixels, white = _palette(header).take(samples.astype(int) - first, 0, mode="clip"), 255
    elif samples.ndim == 2 and kind == "MONOCHROME1" and white:
        pixels = white - samples if samples.min() >= 0 else ~samples
    elif samples.ndim == 2 and kind != "MONOCHROME1":
        pixels = samples
    else:
        raise InputError("has a color model that is not read; export it as gray or RGB")
    stated = header.get("LossyImageCompression")
    lossy = stated == "01" or syntax in _LOSSY or (syntax in _MAYBE_LOSSY and stated != "00")
    return Raster(pixels, lossy, white, scales=_scales(header))


def _rgb(samples: np.ndarray, kind: str) -> np.ndarray:
    """Many exports name the wrong color space. B-mode is mostly gray, which shows the right one."""
    is_ybr = kind.startswith(("YBR_FULL", "YBR_PARTIAL"))  # JPEG 2000 undoes its own transforms.
    if samples.dtype != np.uint8:
        if is_ybr:
            raise InputError("holds YBR color deeper than 8 bits; export it as gray or RGB")
        return samples
    some = samples[::4, ::4].astype(np.int16)
    gray_as_rgb = np.mean(np.ptp(some, axis=2) <= 4)
    gray_as_ybr = np.mean(np.abs(some[..., 1:] - 128).max(axis=2) <= 2)
    if abs(gray_as_ybr - gray_as_rgb) > 0.25:
        is_ybr = bool(gray_as_ybr > gray_as_rgb)
    if not is_ybr:
        return np.ascontiguousarray(samples)
    if kind.startswith("YBR_PARTIAL"):
        full = (samples - np.array([16, 128, 128])) * 255 / np.array([219, 224, 224])
        samples = (full + np.array([0, 128, 128])).round().clip(0, 255).astype(np.uint8)
    return convert_color_space(samples, "YBR_FULL", "RGB")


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


def _scales(header: Dataset) -> tuple[tuple[Box, Scale], ...]:
    """The 2D ultrasound regions, smallest first, and then the whole picture by PixelSpacing."""
    rows, columns = header.Rows, header.Columns
    found: list[tuple[Box, Scale]] = []

    def add(box: Box, across_mm: float, down_mm: float) -> None:
        if all(math.isfinite(step) and step > 0 for step in (across_mm, down_mm)):
            found.append((box, (1 / across_mm, 1 / down_mm)))

    for region in header.get("SequenceOfUltrasoundRegions") or ():
        units = region.get("PhysicalUnitsXDirection"), region.get("PhysicalUnitsYDirection")
        corners = [region.get(f"RegionLocation{c}") for c in ("MinX0", "MinY0", "MaxX1", "MaxY1")]
        is_flat = region.get("RegionSpatialFormat") == _TWO_DIMENSIONAL
        if not is_flat or units != (_CENTIMETERS, _CENTIMETERS) or None in corners:
            continue
        left, top, right, bottom = corners
        if right > 1.05 * columns and bottom > 1.05 * rows:
            return ()  # The picture was shrunk after it was calibrated.
        if left <= min(right, columns - 1) and top <= min(bottom, rows - 1):
            box = slice(top, min(bottom + 1, rows)), slice(left, min(right + 1, columns))
            add(box, *(10 * abs(region.get(f"PhysicalDelta{axis}") or 0) for axis in "XY"))
    found.sort(key=lambda part: math.prod(side.stop - side.start for side in part[0]))
    spacing = np.ravel(header.get("PixelSpacing") or ()).astype(float).tolist()
    if len(spacing) == 2 and spacing != [1, 1]:  # Converters write 1 mm where they know none.
        add((slice(0, rows), slice(0, columns)), spacing[1], spacing[0])
    return tuple(found)
