import numpy as np
import pytest

from plaquecp.errors import InputError
from plaquecp.preprocess.depth import white_level
from plaquecp.scan import Scan

DARK = np.arange(60).reshape(6, 10)
FINE = np.arange(1000).reshape(10, 100)


@pytest.mark.parametrize(
    ("pixels", "stated", "white"),
    [
        (DARK.astype(np.uint8), None, 255),
        (DARK, None, 255),
        (DARK * 0, None, 255),
        (DARK * 1.0, None, 255),
        (DARK + 0.25, None, 255),
        (DARK / 255, None, 1),
        (np.where(DARK, DARK / 255, np.nan), None, 1),
        (DARK > 0, None, 1),
        (DARK * 257, None, 65535),
        (DARK * 257.0, None, 65535),
        (DARK * 256, 65535, 65280),
        (DARK * 16, None, 4080),
        (DARK * 16, 4095, 4080),
        (DARK * 4095 // 255, None, 4095),
        (DARK, 65535, 255),
        (DARK, 4095, 4095),
        (FINE * 3, 4095, 4095),
        ((FINE + 3110).clip(max=4095), None, 4095),
        (FINE * 9, 65535, 65535),
        (FINE * 61, None, 65535),
    ],
)
def test_white_follows_from_the_file_and_its_levels(pixels, stated, white):
    assert white_level(Scan(pixels, white=stated)) == white


@pytest.mark.parametrize("pixels", [FINE * 3, FINE * 19, FINE * 99, DARK - 9, DARK / 7, FINE + 0.5])
def test_an_ambiguous_depth_is_refused_with_the_ways_out(pixels):
    with pytest.raises(InputError, match=r"blood and adventitia.*`white_level`"):
        white_level(Scan(pixels))


@pytest.mark.parametrize("corner", [300, 1023, 4095, 16383, 33000, 65535])
@pytest.mark.parametrize(("factor", "white"), [(1, 255), (16, 4080), (256, 65280)])
def test_one_pixel_does_not_move_white(corner, factor, white):
    pixels = np.tile(DARK * factor, (8, 8)).astype(np.uint16)
    pixels[0, 0] = corner
    assert white_level(Scan(pixels)) == white


@pytest.mark.parametrize("corner", [4095, 16383, 65535])
def test_one_pixel_does_not_settle_an_ambiguous_depth(corner):
    pixels = FINE * 3
    pixels[0, 0] = corner
    with pytest.raises(InputError, match="does not show what white is"):
        white_level(Scan(pixels))


def test_lettering_far_above_the_tissue_does_not_move_white():
    pixels = np.tile(DARK, (8, 8))
    pixels[:3] = 65535
    assert white_level(Scan(pixels)) == 255
