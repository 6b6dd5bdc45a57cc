import numpy as np
import pytest
import tifffile
from PIL import Image

from plaquecp.errors import InputError
from plaquecp.io.scans.pictures import read_scan
from plaquecp.preprocess.scale import scale_of
from plaquecp.scan import Region
from tests.io.forms import ell, speckle


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("compression", [None, "tiff_lzw", "tiff_adobe_deflate"])
@pytest.mark.parametrize("mode", ["CMYK", "YCbCr"])
def test_other_color_models_give_the_picture_as_rgb_does(mode, compression, orientation, tmp_path):
    gray = Image.fromarray(speckle())
    gray.save(tmp_path / "gray.tif", tiffinfo={274: orientation})
    gray.convert(mode).save(
        tmp_path / "x.tif", compression=compression, tiffinfo={274: orientation}
    )
    scan, plain = read_scan(tmp_path / "x.tif"), read_scan(tmp_path / "gray.tif")
    assert np.array_equal(scan.gray(), plain.pixels)


@pytest.mark.parametrize("kind", ["imagej", "ome"])
@pytest.mark.parametrize("axes", ["TCYX", "TZYX", "CYX"])
def test_a_hyperstack_is_refused(axes, kind, tmp_path):
    pages = np.broadcast_to(speckle(), (*[2] * (len(axes) - 2), 48, 64))
    tifffile.imwrite(tmp_path / "x.tif", pages, metadata={"axes": axes}, **{kind: True})
    with pytest.raises(InputError, match="is a hyperstack"):
        read_scan(tmp_path / "x.tif", 2)


@pytest.mark.parametrize("kind", ["imagej", "ome"])
@pytest.mark.parametrize("axes", ["TYX", "ZYX"])
def test_a_plain_stack_is_a_loop(axes, kind, tmp_path):
    pages = np.stack([~speckle(), speckle()])
    tifffile.imwrite(tmp_path / "x.tif", pages, metadata={"axes": axes}, **{kind: True})
    assert np.array_equal(read_scan(tmp_path / "x.tif", 2).pixels, speckle())


@pytest.mark.parametrize(
    ("unit", "resolution", "scale"),
    [
        ("mm", (10, 20), (10, 20)),
        ("cm", (150, 150), (15, 15)),
        ("micron", (0.02, 0.02), (20, 20)),
        ("\\u00B5m", (0.02, 0.02), (20, 20)),
        ("inch", (254, 254), None),
        ("cm", (72 / 2.54, 72 / 2.54), None),
        ("pixel", (10, 10), None),
    ],
)
def test_imagejs_calibration_is_a_scale(unit, resolution, scale, tmp_path):
    options = {"resolution": resolution, "metadata": {"unit": unit}}
    tifffile.imwrite(tmp_path / "x.tif", speckle(), imagej=True, **options)
    found = scale_of(read_scan(tmp_path / "x.tif"), Region.of(ell()))
    assert found == (scale and pytest.approx(scale))


def test_imagejs_signed_levels_are_shifted_back(tmp_path):
    shift = {"cf": 0, "c0": -32768.0, "c1": 1.0}
    tifffile.imwrite(tmp_path / "x.tif", speckle() + np.uint16(32768), imagej=True, metadata=shift)
    assert np.array_equal(read_scan(tmp_path / "x.tif").pixels, speckle())
