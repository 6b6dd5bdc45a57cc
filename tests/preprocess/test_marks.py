import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import plaquecp
from plaquecp.errors import InputError
from plaquecp.features.bridging import bridged
from plaquecp.plaque import Plaque
from plaquecp.preprocess.marks import find_marks
from tests.features.plaques import ellipse
from tests.preprocess.calipers import STYLES, drawn

MASK = np.pad(ellipse(80, 180), 10)
ROW, COLUMN = np.indices(MASK.shape)
TISSUE = (
    60 + 60 * ndimage.gaussian_filter(np.random.default_rng(0).normal(size=MASK.shape), (1, 2))
).astype(np.uint8)


def with_calipers(style="white, solid", image=TISSUE):
    return drawn(image, MASK, np.random.default_rng(1), **STYLES[style])


def echo(down, across, height):
    blob = np.exp(-(((ROW - 50) / down) ** 2 + ((COLUMN - 100) / across) ** 2) / 2)
    return (TISSUE + height * blob).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("style", STYLES)
def test_marks_are_left_out_and_little_else_is(style):
    marked = with_calipers(style)
    ink = MASK & (np.abs(marked.astype(int) - TISSUE) > 40)
    found = find_marks(marked, MASK)
    assert found[ink].mean() > 0.97
    assert not (found & ~ndimage.binary_dilation(marked != TISSUE, iterations=12)).any()
    before, after = (plaquecp.measure(x, MASK, "sgldm") for x in (TISSUE, marked))
    assert after["sgldm_contrast_mean"] == pytest.approx(before["sgldm_contrast_mean"], rel=0.05)


@pytest.mark.parametrize(
    "image",
    [
        TISSUE,
        echo(1.5, 1.5, 400),
        echo(1, 3, 190),
        echo(1, 12, 190),
        echo(4, 8, 900),
        np.where(np.hypot(ROW - 50, COLUMN - 100) <= 6, 255, TISSUE),
        TISSUE + (np.hypot(ROW - 50, COLUMN - 100) <= 9) * 170,
        np.random.default_rng(0).rayleigh(30, MASK.shape),
        np.random.default_rng(0).exponential(25, MASK.shape).clip(0, 255),
        np.random.default_rng(0).rayleigh(np.where(COLUMN > 150, 40, 1)),
    ],
)
def test_calcium_and_fine_speckle_stay(image):
    assert find_marks(image.astype(np.uint8), MASK) is None


def test_calcium_stays_beside_a_caliper():
    image = echo(4, 8, 900)
    image[20:80, 60] = 255
    expected = (abs(COLUMN - 60) <= 1) & (ROW >= 19) & (ROW <= 80)
    found = find_marks(image, MASK)
    assert found[expected].all()
    assert not found[:, 70:].any()


def test_what_lies_outside_changes_nothing():
    marked = with_calipers()
    for outside in (0, 255):
        assert plaquecp.measure(np.where(MASK, marked, outside), MASK) == pytest.approx(
            plaquecp.measure(marked, MASK), nan_ok=True, rel=0, abs=0
        )


def test_a_deep_copy_loses_the_same_pixels():
    marked = with_calipers("light gray")
    deep = plaquecp.measure(marked.astype(np.uint16) * 257, MASK, "sf")
    assert deep == plaquecp.measure(marked, MASK, "sf")


def test_the_row_gives_the_share(tmp_path):
    image = (40 + ROW[:41, :50]).astype(np.uint8)
    image[10:31, 25] = 255  # With its fringe, 23 by 3 pixels.
    Image.fromarray(image).save(tmp_path / "a.png")
    (row,) = plaquecp.extract(tmp_path, outline="whole").to_dict("records")
    assert (row["marked_share"], row["colored_share"]) == (69 / 2050, 0)
    values = row["sf_mean"], row["sgldm_contrast_mean"], row["shape_area_px"]
    assert values == pytest.approx((60, 3 / 4, 2050))


def test_marks_are_left_out_of_a_reference_sample():
    image = np.full((40, 60), 50, np.uint8)
    image[:20, :20] = 10 + ROW[:20, :20]  # The median is 19.5, and rows 0 to 3 carry a caliper.
    image[:3, 2:18:5] = 255
    blood = np.zeros(image.shape, bool)
    blood[:20, :20] = True
    # 48 pixels of rows 0 to 3 go, so the middle two of the 352 that stay are in row 11.
    values = plaquecp.measure(image, COLUMN[:40, :60] > 30, "sf", blood=blood, adventitia=211)
    assert values["sf_mean"] == 50 - 21


def test_a_plaque_that_is_mostly_marks_is_refused():
    image = np.full((40, 40), 60, np.uint8)
    image[1::5, 1::5] = image[2::5, 1::5] = 255 - 10 * (ROW[:8, :8] % 2)
    with pytest.raises(InputError, match="more than half"):
        plaquecp.measure(image, image > 0)


def test_a_gap_is_bridged_from_its_ends():
    levels = np.array([[10, 255, 255, 40]], np.uint8)
    plaque = Plaque(levels, levels > 0, overlay=levels == 255)
    assert bridged(plaque).tolist() == [[10, 20, 30, 40]]


def test_a_caliper_cuts_neither_the_spectra_nor_the_black_area_in_two():
    black = np.full(MASK.shape, 10, np.uint8)
    options = {"px_per_mm": 20, "lumen": ~MASK & (ROW < 50)}
    before, after = (
        plaquecp.measure(x, MASK, **options) for x in (black, with_calipers(image=black))
    )
    assert all(after[name] == before[name] for name in before if name.startswith(("morph", "fps")))
    assert after["clinical_jba_mm2"] == pytest.approx(before["clinical_jba_mm2"], rel=0.05)
