import numpy as np
import pytest
from scipy import ndimage

from plaquecp import InputError, Settings, measure
from plaquecp.preprocess.resample import Grid
from plaquecp.preprocess.standardize import standardize
from plaquecp.scan import Outlines, Region, Scan
from tests.features.plaques import ellipse, speckle


def plaque_of(image, mask=None, anchors=None, scale=None, **settings):
    region = Region.of(np.ones(image.shape[:2], bool) if mask is None else mask)
    return standardize(Scan(image), region, anchors, scale, Outlines({}), Settings(**settings))[0]


def test_blood_goes_to_0_and_adventitia_to_190_and_halves_round_up():
    # 190 / (86 - 10) = 2.5 a level.
    image = np.array([[0, 10, 11, 13, 86, 112, 113]], np.uint8)
    assert plaque_of(image, anchors=(10, 86)).pixels.tolist() == [[0, 0, 3, 8, 190, 255, 255]]


def test_deep_data_is_normalized_before_it_is_rounded():
    image = np.array([[1000, 1010, 1020, 2900]], np.uint16)
    assert plaque_of(image, anchors=(1000, 2900)).pixels.tolist() == [[0, 1, 2, 190]]


@pytest.mark.parametrize(("dtype", "factor"), [(np.uint16, 257), (np.float32, 1 / 255)])
def test_a_deeper_copy_normalizes_alike(dtype, factor):
    image = np.arange(256, dtype=np.uint8).reshape(16, 16)
    deep = (image.astype(float) * factor).astype(dtype)
    deep_anchors = float(deep.flat[10]), float(deep.flat[86])
    np.testing.assert_array_equal(
        plaque_of(deep, anchors=deep_anchors).pixels, plaque_of(image, anchors=(10, 86)).pixels
    )


def test_samples_give_their_medians():
    image = np.array([[8, 10, 90, 100, 105, 255, 48]])
    column = np.arange(7)[None]
    samples = {"blood": column < 3, "adventitia": (column >= 3) & (column < 6)}
    assert measure(image, column == 6, "sf", **samples)["sf_mean"] == (48 - 10) * 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"blood": 190, "adventitia": 5}, "brighter than blood"),
        ({"blood": 50, "adventitia": 50}, "brighter than blood"),
        ({"blood": 5}, "adventitia is missing"),
        ({"blood": 5, "adventitia": 1900}, "0 to 255"),
        ({"px_per_mm": 0.05}, "mm per pixel, give 20"),
        ({"px_per_mm": float("nan")}, "scale must be"),
        ({"px_per_mm": 1.1}, "past the limit"),
    ],
)
def test_impossible_preparations_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        measure(speckle(0, (30, 300)), ellipse(30, 300), **options)


def test_nothing_is_resampled_at_20_px_per_mm():
    image, mask = speckle(0, (30, 40)), ellipse(30, 40)
    np.testing.assert_array_equal(plaque_of(image, mask, scale=(20, 20)).pixels, image * mask)


@pytest.mark.parametrize("scale", [(10, 10), (12.8, 17.3), (20, 8), (47, 33)])
def test_a_wave_in_mm_looks_the_same_from_any_scale(scale):
    def wave(across, down):
        y, x = np.indices((round(10 * down), round(10 * across))) + 0.5
        return 120 + 50 * np.sin(2 * x / across) + 50 * np.cos(3 * y / down)

    plaque = plaque_of(wave(*scale).round().astype(np.uint8), scale=scale)
    assert plaque.mask.shape == (200, 200)
    assert abs(plaque.pixels - wave(20, 20))[4:-4, 4:-4].max() < 1.6


@pytest.mark.parametrize("scale", [7.3, 14, 55])
def test_the_outside_does_not_bleed_in_and_the_area_is_kept(scale):
    mask = ellipse(80, 150)
    plaque = plaque_of(np.where(mask, 3, 255).astype(np.uint8), mask, scale=(scale, scale))
    assert set(plaque.pixels[plaque.mask]) == {3}
    assert plaque.mask.sum() / 400 == pytest.approx(mask.sum() / scale**2, rel=0.01)


def test_resampling_can_be_left_out():
    plaque = plaque_of(speckle(0, (30, 40)), scale=(12, 12), resampling_px_per_mm=0)
    assert (plaque.mask.shape, plaque.px_per_mm) == ((30, 40), 12)


@pytest.mark.parametrize("pixels", [-3, 1, 6])
def test_outlines_grow_and_shrink_within_the_picture(pixels):
    mask = np.pad(ellipse(30, 40), ((2, 9), (9, 0)))
    if pixels > 0:
        expected = ndimage.distance_transform_edt(~mask) <= pixels
    else:
        expected = ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1] > -pixels
    plaque = plaque_of(speckle(0, mask.shape), mask, outline_grow_px=pixels)
    np.testing.assert_array_equal(plaque.mask, Region.of(expected).mask)


@pytest.mark.parametrize("px_per_mm", [None, 13])
def test_color_counts_for_shape_and_not_for_gray_levels(px_per_mm):
    image, mask = np.full((40, 50, 3), 60, np.uint8), ellipse(40, 50)
    clean = measure(image, mask, px_per_mm=px_per_mm)
    image[15:20, 10:30] = (255, 220, 0)
    marked = measure(image, mask, px_per_mm=px_per_mm)
    assert (marked["sf_mean"], marked["sf_std"]) == (60, 0)
    assert marked["shape_area_px"] == clean["shape_area_px"]


def test_a_plaque_mostly_under_color_is_refused():
    image = np.full((40, 50, 3), 60, np.uint8)
    image[:20] = (255, 0, 0)
    with pytest.raises(InputError, match="more than a third"):
        measure(image, ellipse(40, 50))


def test_nan_matters_inside_the_plaque_only():
    mask = ellipse(20, 20)
    image = np.where(mask, 0.2, np.nan)
    assert measure(image, mask, "sf")["sf_mean"] == 51
    image[10, 10] = np.nan
    with pytest.raises(InputError, match="not finite"):
        measure(image, mask)


@pytest.mark.parametrize("zoom", [(1, 1), (1.25, 1.25), (0.5, 0.5), (0.37, 2.9), (4, 0.8)])
def test_a_sampled_mask_is_scipys_interpolation(zoom):
    mask = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(41, 57)), 2) > 0
    grid = Grid(mask.shape, zoom)
    centers = (np.indices(grid.size) + 0.5) / np.reshape(zoom, (2, 1, 1)) - 0.5
    covered = ndimage.map_coordinates(mask * 1.0, centers, order=1, mode="nearest")
    is_clear = abs(covered - 0.5) > 0.01
    assert (grid.sampled(mask) == (covered > 0.5))[is_clear].all()
