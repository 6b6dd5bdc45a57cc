"""Whatever a file holds, a reader answers with a result or an InputError, and prints nothing."""

import gzip
import logging
import struct
import subprocess
import sys
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor

import nibabel
import numpy as np
import pytest
import tifffile
from pydicom import uid

from plaquecp.errors import InputError
from plaquecp.io.outlines.reading import read_outlines
from plaquecp.io.scans.pictures import read_scan
from tests.io.forms import (
    BLANK,
    CORNERS,
    LOSSY_SCANS,
    OUTLINES,
    SCANS,
    dicom,
    ell,
    jpeg_2000,
    labelme,
    only_plaque,
    picture,
    roi,
    shape,
    speckle,
    spread,
)

TRIALS = 30
FORMS = [("scan", form) for form in SCANS | LOSSY_SCANS] + [("outline", form) for form in OUTLINES]


@pytest.fixture(params=FORMS, ids=" ".join)
def reader(request, tmp_path, capfd, caplog, recwarn):
    """A form's name, its bytes, and a function that reads bytes: pixels, or None if refused."""
    kind, form = request.param
    path = tmp_path / "x"
    if kind == "scan":
        (SCANS | LOSSY_SCANS)[form](path, speckle())
    else:
        OUTLINES[form](path, CORNERS, ell())

    def read(data):
        path.write_bytes(data)
        try:
            if kind == "scan":
                return read_scan(path).pixels
            return [spread(region) for region in read_outlines([path], BLANK).plaques.values()]
        except InputError as error:
            assert str(error).startswith("x: ")
            assert "Secret" not in str(error)
            return None

    recwarn.clear()
    yield form, path.read_bytes(), read
    assert capfd.readouterr() == ("", "")
    assert not caplog.get_records("call")
    assert not recwarn.list


def test_a_file_cut_short_is_refused_unless_nothing_is_lost(reader):
    form, data, read = reader
    whole = read(data)
    for length in np.random.default_rng(0).integers(0, len(data), TRIALS):
        result = read(data[:length])
        # A list of numbers that is cut at a line's end is still a list.
        assert result is None or np.array_equal(result, whole) or form == "vertices"


def test_a_scrambled_file_is_read_or_refused(reader):
    form, data, read = reader
    whole, random = read(data), np.random.default_rng(0)
    for trial in range(TRIALS):
        scrambled = np.frombuffer(data, np.uint8).copy()
        reach = min(len(data), 700) if trial % 2 else len(data)
        scrambled[random.integers(0, reach, 3)] = random.integers(0, 256, 3)
        result = read(scrambled.tobytes())
        if form.startswith("png"):  # Its checksums leave no room for other pixels.
            assert result is None or np.array_equal(result, whole)


def test_damaged_lzw_does_not_crash_the_process(tmp_path):
    path = SCANS["tiff lzw"](tmp_path / "x", speckle())
    data = np.fromfile(path, np.uint8)
    data[[9, 32, 160, 201]] = [66, 0, 173, 1]  # Found by fuzzing.
    data.tofile(path)
    with pytest.raises(InputError, match="damaged"):
        read_scan(path)


def test_threads_leave_the_decoders_logs_as_they_were(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(read_scan, [picture(tmp_path / "x.png", speckle())] * 40))
    assert not logging.getLogger("pydicom").disabled


def patched(path, old, new):
    data = path.read_bytes()
    assert old in data
    path.write_bytes(data.replace(old, new, 1))


def save_huge_scans(folder):
    pack = struct.pack
    chunks = [b"IHDR" + pack(">IIBBBBB", side, side - 16, 8, 0, 0, 0, 0) for side in (64, 50_000)]
    patched(picture(folder / "png", speckle()), *(c + pack(">I", zlib.crc32(c)) for c in chunks))
    patched(picture(folder / "jpeg", speckle(), "JPEG"), pack(">HH", 48, 64), b"\xc0\0\xc0\0")
    patched(picture(folder / "bmp", speckle(), "BMP"), pack("<II", 64, 48), pack("<II", 8001, 8000))
    tifffile.imwrite(folder / "tiff", speckle())
    with tifffile.TiffFile(folder / "tiff", mode="r+b") as tiff:
        tiff.pages[0].tags["ImageWidth"].overwrite(50_000_000)
    dicom(folder / "dicom", [speckle()], Rows=60_000, Columns=60_000)
    dicom(folder / "frames", [speckle()], NumberOfFrames=10**9)


def save_huge_outlines(folder):
    header = nibabel.Nifti1Header()
    header.set_data_shape((5000, 5000, 5000))
    (folder / "nifti").write_bytes(gzip.compress(header.binaryblock))
    (folder / "nrrd").write_text("NRRD0004\nsizes: 50000 50000\nencoding: raw\n\n")
    with zipfile.ZipFile(folder / "bomb", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.roi", bytes(64_000_001))
    with zipfile.ZipFile(folder / "many", "w") as archive:
        for number in range(1001):
            archive.writestr(f"{number}.roi", b"")
    with (folder / "long").open("wb") as file:
        file.truncate(2 * 10**9)
    (folder / "vertices").write_text("1,1\n" * 500_000)
    (folder / "values").write_text('{"shapes": [' + "[]," * 500_000)
    labelme(folder / "zigzag", shape("a", [[1, 0], [2, 48]] * 30_000))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
@pytest.mark.parametrize("save", [save_huge_scans, save_huge_outlines])
def test_files_past_a_limit_are_refused_within_a_gigabyte(save, tmp_path, monkeypatch):
    save(tmp_path)
    script = """if True:
        import resource, sys
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
        import numpy
        from plaquecp.io.outlines.reading import read_outlines
        from plaquecp.io.scans.pictures import read_scan
        from plaquecp.scan import Scan
        for path in sys.argv[2:]:
            try:
                if "scans" in sys.argv[1]:
                    read_scan(path)
                else:
                    read_outlines([path], Scan(numpy.zeros((48, 64))))
            except ValueError as error:
                print(error)"""
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    paths = list(tmp_path.iterdir())
    output = subprocess.check_output(
        [sys.executable, "-c", script, save.__name__, *paths], text=True
    )
    assert output.count("past the limit") == len(paths), output


def test_a_frame_larger_than_its_header_says_is_not_decoded(tmp_path):
    path = dicom(tmp_path / "x", [speckle()], syntax=uid.JPEG2000, encode=jpeg_2000, Rows=8)
    with pytest.raises(InputError, match="damaged"):
        read_scan(path)


def test_a_volume_is_not_unpacked_past_its_header(tmp_path):
    header = b"NRRD0004\ntype: uint8\ndimension: 2\nsizes: 64 48\nencoding: gzip\n\n"
    (tmp_path / "x").write_bytes(header + gzip.compress(bytes(5_000_000)))
    with pytest.raises(InputError, match="far more data"):
        only_plaque(tmp_path / "x")


def test_a_sample_that_lost_its_name_is_not_a_plaque(tmp_path):
    (tmp_path / "x.roi").write_bytes(roi(CORNERS, "blood").tobytes()[:-2])
    with pytest.raises(InputError, match="cut short"):
        only_plaque(tmp_path / "x.roi")
