import numpy as np
import pytest

from plaquecp import measure
from plaquecp.columns import feature_groups
from tests.features import oracles
from tests.features.plaques import ellipse, speckle


def test_it_equals_the_definition():
    image, mask = speckle(3, (70, 90)), np.pad(ellipse(61, 83), ((4, 5), (6, 1)))
    measured = list(measure(image, mask, "coarse").values())
    assert measured == pytest.approx(oracles.coarse(image, mask), rel=1e-9, abs=1e-7)


def test_color_is_left_out():
    image = np.full((8, 8, 3), 50, np.uint8)
    image[:3, :3] = 255, 0, 0
    values = measure(image, np.ones((8, 8), bool), "coarse")
    assert (values["coarse_half_sf_mean"], values["coarse_quarter_sf_std"]) == (50, 0)


def test_a_word_adds_to_the_default_and_each_addition_is_a_group():
    plaque = speckle(0, (60, 60)), np.pad(ellipse(30, 30), 15)
    default, more = measure(*plaque), measure(*plaque, "default, around,coarse")
    assert list(more) == list(measure(*plaque, "all"))
    np.testing.assert_equal(list(more.items())[: len(default)], list(default.items()))
    assert set(feature_groups(more)) - set(feature_groups(default)) == {"coarse", "around"}
