import numpy as np
import pytest
from PIL import Image, ImageOps

from plaquecp.io.scans.pictures import read_scan
from plaquecp.preprocess.overlay import colored_pixels
from plaquecp.scan import Region, Scan
from tests.io.forms import SIZE, ell, rgb, speckle

PLAQUE = Region.of(ell())
TISSUE = {
    "gray": rgb(speckle()),
    "cool": (rgb(speckle()) + np.array([0, 10, 28])).clip(0, 255).astype(np.uint8),
    "sepia": (rgb(speckle()) * [1.351, 1.203, 0.937]).clip(0, 255).astype(np.uint8),
    "amber": np.asarray(ImageOps.colorize(Image.fromarray(speckle()), "black", "white", "#b4783c")),
    "blue": (rgb(speckle()) * [0.5, 0.7, 1]).astype(np.uint8),
}


@pytest.mark.parametrize("tint", TISSUE)
def test_a_tint_is_tissue(tint):
    for region in PLAQUE, Region(0, 0, np.ones(SIZE, bool)):
        assert colored_pixels(Scan(TISSUE[tint]), region) is None


@pytest.mark.parametrize("depth", [np.uint8(1), np.uint16(257), 1 / 255])
@pytest.mark.parametrize("tint", TISSUE)
def test_doppler_and_tracings_are_found_inside_the_outline(tint, depth):
    pixels, painted = TISSUE[tint].copy(), np.zeros(SIZE, bool)
    for row, color in enumerate([(255, 0, 0), (0, 0, 120), (255, 255, 0), (0, 200, 0)], 13):
        pixels[row], painted[row] = color, True
    found = colored_pixels(Scan(pixels * depth), PLAQUE)
    assert np.array_equal(found, (painted & ell())[PLAQUE.box])


def test_a_wash_over_the_plaque_alone_is_no_tint():
    pixels = rgb(speckle())
    pixels[ell()] = pixels[ell()] // 2 + [100, 0, 0]
    assert np.array_equal(colored_pixels(Scan(pixels), PLAQUE), PLAQUE.mask)


def test_a_picture_of_flow_alone_is_no_tint():
    pixels = (rgb(speckle()) // 2 + 100) * np.uint8([1, 0, 0])
    assert np.array_equal(colored_pixels(Scan(pixels), PLAQUE), PLAQUE.mask)


def test_a_real_tinted_scan_has_no_overlay(shared):
    scan = read_scan(shared / "data/breast-usg/images/case216.png")
    assert colored_pixels(scan, Region.of(scan.alpha > 0)) is None
