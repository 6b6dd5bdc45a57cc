import cv2
import numpy as np
import pytest
from PIL import Image

from plaquecp.errors import InputError
from plaquecp.io.scans.pictures import read_scan
from plaquecp.preprocess.cutout import find_outline
from plaquecp.scan import Scan
from tests.io.forms import picture, speckle, spread

SIZE = 200, 300
Y, X = np.indices(SIZE)
PLAQUE = np.hypot((X - 150) / 120, (Y - 100) / 45) < 1
TISSUE = speckle(SIZE).clip(0, 150) + 40
TISSUE[95:100, 140:160], TISSUE[105:108, 140:160] = 0, 255
FIELDS = {
    "box": (abs(X - 150) < 100) & (abs(Y - 100) < 70),
    "trapezoid": (abs(X - 150) < 60 + Y / 3) & (abs(Y - 100) < 80),
    "steered": (abs(X - 120 - Y / 3) < 80) & (abs(Y - 100) < 80),
    "fan": (np.hypot(X - 150, Y - 10) < 180) & (abs(X - 150) < 0.9 * (Y - 10)),
    "full": X >= 0,
}


def on(background, inside):
    if background == "transparent":
        return Scan(TISSUE, inside * np.uint8(255))
    return Scan(np.where(inside, TISSUE, background).astype(np.uint8))


@pytest.mark.parametrize("background", [0, 255, "transparent"])
def test_a_clear_cutout_gives_its_outline_with_holes_filled(background):
    assert np.array_equal(spread(find_outline(on(background, PLAQUE)), SIZE), PLAQUE)


@pytest.mark.parametrize("depth", [np.uint16(257), 1 / 255])
def test_a_deep_cutout_cropped_to_its_box(depth):
    box = np.ix_(PLAQUE.any(axis=1), PLAQUE.any(axis=0))
    assert np.array_equal(find_outline(Scan(on(255, PLAQUE).pixels[box] * depth)).mask, PLAQUE[box])


@pytest.mark.parametrize("background", [0, 255])
def test_jpeg_noise_is_not_plaque(background, tmp_path):
    scan = read_scan(picture(tmp_path / "x.jpg", on(background, PLAQUE).pixels, "JPEG", quality=85))
    assert (spread(find_outline(scan), SIZE) != PLAQUE).sum() < 0.01 * PLAQUE.sum()


def test_a_feathered_edge_on_white_is_cut_at_half_height():
    cover = cv2.GaussianBlur(PLAQUE * 1.0, (0, 0), 0.7)
    scan = Scan((60 * cover + 255 * (1 - cover)).round().astype(np.uint8))
    assert (spread(find_outline(scan), SIZE) != PLAQUE).sum() < 0.002 * PLAQUE.sum()


@pytest.mark.parametrize("background", [0, 255, "transparent"])
@pytest.mark.parametrize("field", FIELDS)
def test_a_whole_scan_is_not_a_plaque(field, background):
    with pytest.raises(InputError, match="whole scan"):
        find_outline(on(background, FIELDS[field]))


def test_a_plaque_that_fades_into_black_is_refused():
    with pytest.raises(InputError, match="--outline nonzero"):
        find_outline(Scan((PLAQUE * (X - 100).clip(0)).astype(np.uint8)))


@pytest.mark.parametrize("mode", ["auto", "nonzero"])
def test_a_blank_picture_is_refused(mode):
    with pytest.raises(InputError, match="blank"):
        find_outline(Scan(np.zeros(SIZE, np.uint8)), mode)


def test_a_patch_is_measured_whole_on_request():
    assert spread(find_outline(Scan(TISSUE), "whole"), SIZE).all()


def test_the_real_dark_cutout_is_refused_unless_forced(shared):
    scan = read_scan(shared / "data/carotid/cutout.tif")
    with pytest.raises(InputError, match="dark plaque cannot be told from the background"):
        find_outline(scan)
    region = find_outline(scan, "nonzero")
    assert np.median(scan.pixels[region.box][region.mask]) == 14


def test_the_real_plaque_on_white_is_found_whole(shared):
    mask = np.asarray(Image.open(shared / "data/carotid/scan_mask.png")) > 0
    gray = read_scan(shared / "data/carotid/scan.bmp").gray()
    assert np.array_equal(spread(find_outline(Scan(np.where(mask, gray, 255))), mask.shape), mask)


@pytest.mark.parametrize(
    "name", ["carotid/scan.bmp", "breast-usg/images/case001.png", "breast-usg/images/case144.png"]
)
def test_real_whole_scans_are_refused(name, shared):
    with pytest.raises(InputError, match="whole scan"):
        find_outline(read_scan(shared / "data" / name))
