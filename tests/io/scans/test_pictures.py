import subprocess
import sys

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from plaquecp.errors import InputError
from plaquecp.io.scans.pictures import count_frames, read_scan
from plaquecp.preprocess.depth import white_level
from tests.io.forms import LOSSY_SCANS, SCANS, dicom, ell, picture, rgb, speckle, ybr


def levels(scan):
    return np.floor(scan.gray() * (255 / white_level(scan)) + 0.5)


@pytest.mark.parametrize("form", SCANS)
def test_every_form_gives_the_same_levels(form, tmp_path):
    SCANS[form](tmp_path / "scan", speckle())
    scan = read_scan(tmp_path / "scan")
    assert np.array_equal(levels(scan), speckle())
    assert (scan.format, scan.lossy) == (form.split()[0].upper(), False)


def test_the_carotid_scan_is_the_same_in_every_form(shared, tmp_path):
    original = shared / "data/carotid/scan.bmp"
    gray = np.asarray(Image.open(original).convert("L"))
    assert np.array_equal(levels(read_scan(original)), gray)
    for form, save in SCANS.items():
        save(tmp_path / "scan", gray)
        assert np.array_equal(levels(read_scan(tmp_path / "scan")), gray), form


@pytest.mark.parametrize("form", LOSSY_SCANS)
def test_lossy_compression_is_recorded(form, tmp_path):
    LOSSY_SCANS[form](tmp_path / "scan.png", speckle())
    scan = read_scan(tmp_path / "scan.png")
    assert scan.lossy
    assert np.abs(levels(scan) - speckle()).mean() < 2


def test_deep_color_keeps_its_low_bits(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 2**16, (5, 6, 4), np.uint16)
    tifffile.imwrite(tmp_path / "x.tif", pixels, photometric="rgb")
    assert np.array_equal(read_scan(tmp_path / "x.tif").pixels, pixels[..., :3])


def test_a_deep_tinted_copy_has_pillows_luma(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    tifffile.imwrite(tmp_path / "x.tif", pixels * np.uint16(256))
    assert np.array_equal(
        levels(read_scan(tmp_path / "x.tif")), Image.fromarray(pixels).convert("L")
    )


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
def test_a_scan_is_turned_as_viewers_show_it(format, orientation, tmp_path):
    path = picture(tmp_path / "x", speckle(), format, orientation=orientation)
    with path.open("rb") as file:
        assert np.array_equal(read_scan(path).pixels, ImageOps.exif_transpose(Image.open(file)))


def test_a_stack_needs_its_frame(tmp_path):
    path = tmp_path / "x.tif"
    tifffile.imwrite(
        path, np.stack([speckle(), ~speckle()]), photometric="minisblack", compression="lzw"
    )
    assert count_frames(path) == 2
    assert np.array_equal(read_scan(path, 2).pixels, ~speckle())
    with pytest.raises(InputError, match=r"^x\.tif: has 2 frames.*`frame`"):
        read_scan(path)
    for frame in (0, 3):
        with pytest.raises(InputError, match=f"has no frame {frame}"):
            read_scan(path, frame)


def test_a_thumbnail_is_not_a_frame(tmp_path):
    with tifffile.TiffWriter(tmp_path / "x.tif") as tiff:
        tiff.write(speckle()[::4, ::4], subfiletype=1)
        tiff.write(speckle())
    assert np.array_equal(read_scan(tmp_path / "x.tif").pixels, speckle())


def test_a_still_may_keep_the_frame_number_of_its_loop(tmp_path):
    assert read_scan(picture(tmp_path / "x.png", speckle()), 37).frame == 1


def test_dots_per_inch_are_no_scale(tmp_path):
    assert read_scan(picture(tmp_path / "x.png", speckle(), dpi=(300, 300))).scales == ()


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda path: None, "cannot be opened"),
        (lambda path: path.mkdir(), "is not a file"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.write_text("BMI of the patients"), "is not a PNG"),
    ],
)
def test_what_is_no_picture_is_named(prepare, cause, tmp_path):
    prepare(tmp_path / "x.png")
    with pytest.raises(InputError, match=rf"^x\.png: {cause}"):
        read_scan(tmp_path / "x.png")


def test_a_png_and_its_mask_load_no_other_decoder(tmp_path):
    scan, mask = picture(tmp_path / "x.png", speckle()), picture(tmp_path / "m.png", ell())
    script = """if True:
        import sys
        from plaquecp.io.outlines.reading import marked_frame, read_outlines
        from plaquecp.io.scans.pictures import read_scan
        read_outlines(sys.argv[2:], read_scan(sys.argv[1], marked_frame(sys.argv[2:])))
        print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", script, scan, mask], text=True).split()
    heavy = {"pydicom", "nibabel", "nrrd", "roifile", "tifffile", "imagecodecs", "scipy"}
    assert not heavy & set(loaded)


def retagged(path, tag, value):
    tifffile.imwrite(path, speckle())
    with tifffile.TiffFile(path, mode="r+b") as tiff:
        tiff.pages[0].tags[tag].overwrite(value)


@pytest.mark.parametrize(
    "save",
    [
        lambda path: picture(path, speckle(), "WEBP"),
        lambda path: picture(path, speckle(), "JPEG2000"),
        lambda path: path.write_bytes(
            imagecodecs.jpeg8_encode(speckle() * np.uint16(16), bitspersample=12)
        ),
        lambda path: tifffile.imwrite(path, rgb(speckle()), photometric="cielab"),
        lambda path: tifffile.imwrite(path, speckle().astype(np.complex64)),
        lambda path: tifffile.imwrite(path, np.ones((8, 8, 4), np.uint16), photometric="separated"),
        lambda path: tifffile.imwrite(
            path, np.ones((5, 8, 8), np.uint8), imagej=True, truncate=True
        ),
        lambda path: retagged(path, "Compression", 34661),
        lambda path: retagged(path, "Compression", 12345),
    ],
)
def test_a_valid_file_of_another_kind_is_unsupported_not_damaged(save, tmp_path):
    save(tmp_path / "x")
    with pytest.raises(InputError, match="unsupported") as refusal:
        read_scan(tmp_path / "x")
    assert "damaged" not in str(refusal.value)


def test_a_color_space_that_was_inferred_is_noted(tmp_path):
    assert "as YBR" in read_scan(dicom(tmp_path / "x", [ybr(speckle())], "RGB")).notes[0]
    assert read_scan(dicom(tmp_path / "x", [ybr(speckle())], "YBR_FULL")).notes == ()
