import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import plaquecp
from plaquecp import measure
from plaquecp.features.around import _nearest
from tests.features import oracles
from tests.features.plaques import ellipse, speckle

MASK = np.pad(ellipse(30, 60), 50)
ROW, COLUMN = np.indices(MASK.shape)
LUMEN = (ROW < 65) & ~MASK
FINE = np.random.default_rng(0).integers(100, 121, MASK.shape, np.uint8)


def around(image, mask=MASK, **options):
    return measure(image, mask, "around", **options)


def test_it_equals_the_definition():
    # The picture's edge cuts the band on the left.
    mask = np.pad(ellipse(30, 40), ((24, 24), (9, 24)))
    image = speckle(4, mask.shape) // 2 + FINE[:78, :73] // 4
    lumen = (ROW[:78, :73] < 39) & ~mask
    measured = list(around(image, mask, lumen=lumen).values())
    expected = oracles.around(image, mask, lumen)
    assert measured == pytest.approx(expected, rel=1e-9, abs=1e-7, nan_ok=True)


@pytest.mark.parametrize("px_per_mm", [10, 20, 35])
def test_bands_are_in_mm(px_per_mm):
    y, x = (np.indices((10 * px_per_mm,) * 2) + 0.5) / px_per_mm - 5
    radius = np.hypot(y, x)
    # Levels rise by 40 a mm, and the mean radius of a ring from 2.1 to 3.1 mm is 2.632.
    values = around((40 * radius).round().clip(0, 255), radius < 2, px_per_mm=px_per_mm)
    assert values["around_band_sf_mean"] == pytest.approx(40 * 2.632, abs=1)
    assert values["around_rim_sf_mean"] == pytest.approx(40 * 2.015, abs=1)


@pytest.mark.parametrize("reach", [0, 6, 7, 126, 127])  # Squares of one, two and four bytes.
def test_distances_are_scipys_as_far_as_they_reach(reach):
    pixels = np.zeros((40, 260), bool)
    pixels[[0, 17, 39], [0, 30, 8]] = True
    expected = np.minimum(ndimage.distance_transform_edt(~pixels), reach + 1)
    favored = np.zeros_like(pixels)
    favored[17, 30] = True
    squared, is_favored = _nearest(pixels, favored, reach)
    assert np.sqrt(squared.astype(float)) == pytest.approx(expected)
    near = expected <= reach
    assert (is_favored == (ndimage.distance_transform_edt(~favored) == expected))[near].all()


def test_the_sides_are_kept_apart():
    image = np.where(ROW < 65, 30, 160)
    values = around(image, lumen=LUMEN)
    assert (values["around_cap_sf_median"], values["around_wall_sf_mean"]) == (30, 160)
    without = around(image)
    assert without["around_band_sf_mean"] == values["around_band_sf_mean"] == 95
    assert "no around wall, cap: no lumen is marked" in without.notes


def test_marks_and_color_are_left_out():
    image = np.full((*MASK.shape, 3), 70, np.uint8)
    image[25:60, 80], image[85:95, 60:90] = 255, (200, 0, 0)
    values = around(image)
    assert (values["around_band_sf_mean"], values["around_rim_sf_std"]) == (70, 0)


def test_another_plaque_is_left_out(tmp_path):
    labels = MASK + np.uint8(2) * np.roll(MASK, 35, axis=0)
    Image.fromarray(np.where(labels == 2, FINE + 100, FINE)).save(tmp_path / "a.png")
    Image.fromarray(labels).save(tmp_path / "a_mask.png")
    table = plaquecp.extract(tmp_path, families="around")
    assert table["around_band_sf_mean"].tolist() == pytest.approx([110, 110], abs=0.5)


@pytest.mark.parametrize("background", [0, 30, 255])
def test_what_lies_outside_the_scanned_field_is_left_out(background):
    values = around(np.where(COLUMN - ROW / 4 < 28, background, FINE))
    assert values["around_band_sf_mean"] == pytest.approx(110, abs=0.5)


def test_black_blood_and_shadow_count():
    shadow = (ROW > 70) & (abs(COLUMN - 80) < 15)
    image = np.where((abs(ROW - 40) < 10) | shadow, 0, FINE)
    distance = ndimage.distance_transform_edt(~MASK)
    expected = image[(distance > 2) & (distance <= 22)].mean()
    assert around(image)["around_band_sf_mean"] == pytest.approx(expected)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "masked.png"])
def test_a_cut_out_has_nothing_around_it(tmp_path, name):
    Image.fromarray(np.where(MASK, FINE, np.uint8(0))).save(tmp_path / name, quality=95)
    if name == "masked.png":
        Image.fromarray(MASK).save(tmp_path / "masked_mask.png")
    table = plaquecp.extract(tmp_path, families="sf,around")
    assert table.filter(like="around").isna().all(axis=None)
    assert table["sf_mean"].notna().all()
    assert "no around: the picture shows nothing around the plaque" in table["notes"][0]
