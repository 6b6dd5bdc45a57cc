"""What a scan's header says, and what had to be inferred, reaches its row."""

import pytest

import plaquecp
from tests.io.forms import deep, dicom, ell, picture, speckle, ybr


def row_of(folder, **options):
    picture(folder / "x_mask.png", ell())
    return plaquecp.extract(folder, families="sf", **options).iloc[0]


def test_tall_pixels_are_fewer_to_the_millimeter(tmp_path):
    dicom(tmp_path / "x.dcm", [speckle()], PixelAspectRatio=[4, 3])
    row = row_of(tmp_path, px_per_mm=10)
    assert (row["px_per_mm"], row["px_per_mm_down"]) == pytest.approx((10, 7.5))


def test_an_inferred_white_level_is_noted(tmp_path):
    picture(tmp_path / "x.png", deep(speckle(), 16))
    assert row_of(tmp_path)["notes"] == "white was taken to be level 4080"


def test_an_inferred_color_space_is_noted(tmp_path):
    dicom(tmp_path / "x.dcm", [ybr(speckle())], "RGB")
    assert "read as YBR" in row_of(tmp_path)["notes"]
