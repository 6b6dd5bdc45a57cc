"""Phantoms drawn in mm, at several scales."""

import math

import numpy as np
import pytest

from plaquecp import measure
from plaquecp.features.colors import COLORS, colored_picture
from plaquecp.plaque import Plaque


class Phantom:
    """A gray plaque of 10 x 4 mm below a lumen."""

    def __init__(self, px_per_mm):
        self.px_per_mm = px_per_mm
        self.y, self.x = (np.indices((14 * px_per_mm, 14 * px_per_mm)) + 0.5) / px_per_mm
        self.mask, self.lumen = self.box(2, 12, 3, 7), self.box(0, 14, 0, 3)
        self.image = np.full(self.mask.shape, 80, np.uint8)

    def box(self, left, right, top, bottom):
        return (left < self.x) & (self.x < right) & (top < self.y) & (self.y < bottom)

    def __getitem__(self, name):
        options = {"px_per_mm": self.px_per_mm, "lumen": self.lumen}
        self.features = measure(self.image, self.mask, "clinical", **options)
        return self.features[f"clinical_{name}"]


@pytest.fixture(params=[10, 20, 30])
def phantom(request):
    return Phantom(request.param)


def test_a_rectangle_has_its_sizes(phantom):
    sizes = [phantom[name] for name in ("area_mm2", "length_mm", "thickness_mm")]
    assert sizes == pytest.approx([40, 10, 4], rel=1e-3)


def test_a_tilted_ellipse_has_its_axes(phantom):
    turned = (phantom.x - 7 + 1j * (phantom.y - 7)) * np.exp(0.5j)
    phantom.mask = (turned.real / 6) ** 2 + (turned.imag / 1.5) ** 2 < 1
    assert phantom["area_mm2"] == pytest.approx(math.pi * 9, rel=0.01)
    pixel = 1 / min(phantom.px_per_mm, 20)
    assert [phantom["length_mm"], phantom["thickness_mm"]] == pytest.approx([12, 3], abs=pixel)


def test_a_curved_plaque_is_as_thick_as_its_band(phantom):
    radius = np.hypot(phantom.x - 7, phantom.y - 1)
    phantom.mask = (radius > 4) & (radius < 6) & (phantom.y > 2)
    assert phantom["thickness_mm"] == pytest.approx(2, rel=0.03)


def test_black_at_the_lumen_is_juxtaluminal(phantom):
    phantom.image[phantom.box(4, 8, 3, 5)] = 0
    assert phantom["jba_mm2"] == pytest.approx(8, rel=0.02)


@pytest.mark.parametrize("cap_mm", [0.1, 0.5])
def test_black_under_a_bright_cap_is_not(phantom, cap_mm):
    phantom.image[phantom.box(2, 12, 3 + cap_mm, 5)] = 0
    assert phantom["jba_mm2"] == 0


def test_a_thin_channel_through_the_cap_does_not_count(phantom):
    phantom.image[phantom.box(4, 8, 3.6, 5.6) | phantom.box(6, 6.2, 3, 4)] = 0
    assert phantom["jba_mm2"] == 0


def test_only_the_largest_black_piece_counts(phantom):
    phantom.image[phantom.box(3, 6, 3, 5) | phantom.box(8, 10, 3, 4)] = 0
    assert phantom["jba_mm2"] == pytest.approx(6, rel=0.03)


@pytest.mark.parametrize("bottom", [2.8, 4.5])
def test_the_lumen_may_fall_a_little_short_or_overlap(phantom, bottom):
    phantom.image[phantom.box(4, 8, 3, 5)] = 0
    phantom.lumen = phantom.box(0, 14, 0, bottom)
    assert phantom["jba_mm2"] == pytest.approx(8, rel=0.02)


def test_a_distant_lumen_gives_no_black_area_rather_than_zero(phantom):
    phantom.lumen = phantom.box(0, 14, 0, 2)
    assert math.isnan(phantom["jba_mm2"])
    assert phantom.features.notes == [
        "no clinical jba_mm2, recess_mm: the marked lumen does not reach the plaque"
    ]


def test_white_areas_are_counted_above_a_size(phantom):
    phantom.image[phantom.box(3, 4, 4, 5) | phantom.box(6, 8, 5, 6)] = 170
    phantom.image[phantom.box(10, 10.2, 4, 4.2)] = 170
    assert [phantom["dwa_count"], phantom["dwa_mm2"]] == pytest.approx([2, 3], rel=0.02)


@pytest.mark.parametrize(("echogenic_mm", "kind"), [(1, 1), (3, 2), (7, 3), (9, 4)])
def test_type_follows_the_echogenic_share(phantom, echogenic_mm, kind):
    phantom.image[phantom.x > 2 + echogenic_mm] = 5
    assert phantom["plaque_type"] == kind
    assert phantom["gsm"] == (80 if echogenic_mm > 5 else 5)


@pytest.mark.parametrize(
    ("percent", "kind"), [(14, 1), (15, 2), (50, 2), (51, 3), (85, 3), (86, 4)]
)
def test_type_at_its_bounds(percent, kind):
    image = np.where(np.arange(100) < percent, 25, 24).reshape(10, 10)
    assert measure(image, image > 0, "clinical")["clinical_plaque_type"] == kind


def test_tissue_shares_count_their_bands():
    image = np.arange(256).reshape(16, 16)
    values = measure(image, image >= 0, "clinical")
    shares = [256 * value for name, value in values.items() if name.endswith("share")]
    assert shares == [5, 19, 36, 85, 45]
    assert math.isnan(values["clinical_area_mm2"])


def test_colors_change_every_25_levels():
    levels = np.array([[24, 25, 49, 50, 75, 100, 124, 125, 9, 255]], np.uint8)
    (picture,) = colored_picture(Plaque(levels, levels != 9))
    names = ["black", "blue", "blue", "green", "yellow", "orange", "orange", "red"]
    assert picture[:8].tolist() == [[*COLORS[name], 255] for name in names]
    assert picture[8, 3] == 0


def test_what_is_left_out_is_magenta():
    levels = np.array([[0, 255]], np.uint8)
    (picture,) = colored_picture(Plaque(levels, np.ones((1, 2), bool), overlay=levels > 0))
    assert picture.tolist() == [[0, 0, 0, 255], [230, 0, 230, 255]]
