import math
from importlib.resources import files

import numpy as np
import pydicom
import pytest
from pydicom import uid
from pydicom.pixels import apply_color_lut, pixel_array

from plaquecp.errors import InputError
from plaquecp.io.scans.pictures import count_frames, read_scan
from plaquecp.preprocess.scale import scale_of
from plaquecp.scan import Region
from tests.io.forms import dicom, ell, lossless_jpeg, speckle

PLAQUE = Region.of(ell())
# Both packages install their files, so nothing is downloaded.
EXAMPLES = {
    path.name.removesuffix(".dcm"): path
    for folder in (files("pydicom") / "data/test_files", files("data_store") / "data")
    for path in folder.iterdir()
}


def example(name):
    return read_scan(EXAMPLES[name], count_frames(EXAMPLES[name]))


@pytest.mark.parametrize(
    "name",
    [
        *("examples_rgb_color", "examples_jpeg2k", "examples_ybr_color", "ExplVR_BigEnd"),
        *("US1_UNCI", "US1_UNCR", "US1_J2KI", "US1_J2KR", "color-pl", "color-px"),
        *("color3d_jpeg_baseline", "examples_palette", "OBXXXX1A", "OBXXXX1A_2frame"),
        "gdcm-US-ALOKA-16",
    ],
)
def test_real_ultrasound_agrees_with_pydicom_and_pillow(name):
    data = pydicom.dcmread(EXAMPLES[name])
    plugin = "pillow" if data.file_meta.TransferSyntaxUID.is_compressed else ""
    expected = pixel_array(data, index=data.get("NumberOfFrames", 1) - 1, decoding_plugin=plugin)
    if data.PhotometricInterpretation == "PALETTE COLOR":
        expected = apply_color_lut(expected, data) // 256
    assert np.array_equal(example(name).pixels, expected)


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("OBXXXX1A_expb", "OBXXXX1A"),
        ("OBXXXX1A_rle", "OBXXXX1A"),
        ("OBXXXX1A_expb_2frame", "OBXXXX1A_2frame"),
        ("OBXXXX1A_rle_2frame", "OBXXXX1A_2frame"),
        ("gdcm-US-ALOKA-16_big", "gdcm-US-ALOKA-16"),
        ("MR_small_jpeg_ls_lossless", "MR_small"),
    ],
)
def test_another_encoding_gives_the_same_pixels(name, twin):
    assert np.array_equal(example(name).pixels, example(twin).pixels)


def test_lossless_jpeg_agrees_with_gdcm():
    # The sum of the pixels that GDCM 3.2 decodes.
    assert example("JPGLosslessP14SV1_1s_1f_8b").pixels.sum() == 13572107


def test_the_calipers_read_as_on_the_screen():
    across, down = scale_of(example("examples_palette"), Region(291, 460, np.ones((11, 39), bool)))
    assert math.hypot(39 / across, 11 / down) == pytest.approx(10.6, abs=0.05)


def test_a_picture_shrunk_after_calibration_has_no_scale():
    assert example("examples_ybr_color").scales == ()


def test_earlier_lossy_compression_is_recorded():
    assert example("US1_UNCI").lossy
    assert not example("US1_J2KR").lossy


def test_only_the_wanted_frame_is_decoded(tmp_path):
    def encode(frame):
        return lossless_jpeg(frame) if frame.any() else b"not a picture!"

    frames = [0 * speckle(), speckle(), 0 * speckle()]
    path = dicom(tmp_path / "IM1", frames, syntax=uid.JPEGLosslessSV1, encode=encode)
    assert np.array_equal(read_scan(path, 2).pixels, speckle())


def test_a_loop_cut_short_is_refused_at_any_frame(tmp_path):
    path = dicom(tmp_path / "IM1", [speckle()] * 3)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="cut short"):
        read_scan(path, 1)


def test_a_frame_cut_short_is_not_padded(tmp_path):
    path = dicom(
        tmp_path / "IM1",
        [speckle()],
        syntax=uid.JPEGLossless,
        encode=lambda f: lossless_jpeg(f)[:900],
    )
    with pytest.raises(InputError, match="cut short"):
        read_scan(path)


def test_video_is_refused_by_name(tmp_path):
    path = dicom(tmp_path / "IM1", [speckle()], syntax=uid.MPEG4HP41, encode=bytes)
    with pytest.raises(InputError, match="MPEG video inside DICOM, which is unsupported"):
        read_scan(path)


def test_a_report_is_no_picture():
    with pytest.raises(InputError, match="no picture"):
        example("test-SR")


def area(left, right, step, spatial=1, units=3):
    region = pydicom.Dataset()
    region.RegionSpatialFormat = spatial
    region.RegionLocationMinX0, region.RegionLocationMaxX1 = left, right
    region.RegionLocationMinY0, region.RegionLocationMaxY1 = 0, 47
    region.PhysicalUnitsXDirection = region.PhysicalUnitsYDirection = units
    region.PhysicalDeltaX, region.PhysicalDeltaY = step, step / 2
    return region


@pytest.mark.parametrize(
    ("regions", "spacing", "expected"),
    [
        ([area(50, 63, 0.02), area(0, 49, 0.01)], None, (10, 20)),
        ([area(0, 63, 0.02), area(5, 45, 0.01)], [0.5, 0.5], (10, 20)),
        ([area(0, 19, 0.01), area(20, 63, 0.01)], None, (10, 20)),
        ([area(0, 19, 0.01), area(20, 63, 0.02)], None, None),
        ([area(0, 63, 0.01, spatial=3)], None, None),
        ([area(0, 63, 0.01, units=4)], None, None),
        ([area(0, 63, 0.0)], [0.1, 0.2], (5, 10)),
        ([area(50, 63, 0.01)], [0.1, 0.2], (5, 10)),
        ([], [1, 1], None),
        ([], [0, 0], None),
    ],
)
def test_the_scale_is_that_of_the_region_with_the_plaque(regions, spacing, expected, tmp_path):
    tags = {"SequenceOfUltrasoundRegions": regions, "PixelSpacing": spacing}
    scan = read_scan(dicom(tmp_path / "IM1", [speckle()], **tags))
    assert scale_of(scan, PLAQUE) == (expected and pytest.approx(expected))


@pytest.mark.parametrize("share", [0.5, 0.85, 0.98])
def test_a_real_scan_shrunk_a_little_has_no_scale_and_says_so(share, tmp_path):
    regions = pydicom.dcmread(EXAMPLES["OBXXXX1A"]).SequenceOfUltrasoundRegions
    shrunk = speckle((int(600 * share), int(800 * share)))
    scan = read_scan(dicom(tmp_path / "IM1", [shrunk], SequenceOfUltrasoundRegions=regions))
    assert scan.scales == ()
    assert "resized" in scan.notes[0]


@pytest.mark.parametrize(
    "tags", [{"PixelAspectRatio": [4, 3]}, {"PixelSpacing": [0.2, 0.15]}], ids=str
)
def test_a_given_scale_runs_across_pixels_that_are_not_square(tags, tmp_path):
    scan = read_scan(dicom(tmp_path / "IM1", [speckle()], **tags))
    assert scale_of(scan, PLAQUE, 10) == pytest.approx((10, 7.5))


def group(name, **tags):
    item, groups = pydicom.Dataset(), pydicom.Dataset()
    item.update(tags)
    groups.update({name: [item]})
    return groups


def test_spacing_comes_from_functional_groups(tmp_path):
    tags = {
        "SharedFunctionalGroupsSequence": [group("PixelMeasuresSequence", PixelSpacing=[0.1, 0.2])],
        "PerFrameFunctionalGroupsSequence": [
            pydicom.Dataset(),
            group("PixelMeasuresSequence", PixelSpacing=[0.05, 0.05]),
        ],
    }
    path = dicom(tmp_path / "IM1", [speckle()] * 2, **tags)
    assert [scale_of(read_scan(path, frame), PLAQUE) for frame in (1, 2)] == [(5, 10), (20, 20)]


RESCALE = {"RescaleSlope": 0.5, "RescaleIntercept": -100}


@pytest.mark.parametrize(
    "tags",
    [
        RESCALE,
        {"SharedFunctionalGroupsSequence": [group("PixelValueTransformationSequence", **RESCALE)]},
    ],
)
def test_slope_and_intercept_are_applied(tags, tmp_path):
    scan = read_scan(dicom(tmp_path / "IM1", [speckle() * np.uint16(2) + 200], **tags))
    assert np.array_equal(scan.pixels, speckle())


@pytest.mark.parametrize("kind", ["MONOCHROME1", "MONOCHROME2"])
def test_an_inverse_presentation_inverts_once(kind, tmp_path):
    path = dicom(tmp_path / "IM1", [~speckle()], kind, PresentationLUTShape="INVERSE")
    assert np.array_equal(read_scan(path).pixels, speckle())


@pytest.mark.parametrize(
    "tags",
    [{"PresentationLUTShape": "IDENTITY"}, RESCALE, {"ModalityLUTSequence": [pydicom.Dataset()]}],
)
def test_levels_that_the_tags_leave_open_are_refused(tags, tmp_path):
    with pytest.raises(InputError, match="unsupported"):
        read_scan(dicom(tmp_path / "IM1", [speckle()], "MONOCHROME1", **tags))
