import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from skimage.measure import points_in_poly

from plaquecp.io.outlines.polygons import fill, rectangle, rounded, trace
from plaquecp.scan import Region
from tests.io.forms import SIZE, spread


def test_a_square_of_ten_has_a_hundred_pixels():
    assert fill(rectangle(10, 10, 20, 20), SIZE).mask.shape == (10, 10)


def test_a_center_on_an_edge_belongs_to_the_left_and_above():
    assert fill(rectangle(1.5, 2.5, 4.5, 4.5), SIZE).box == (slice(3, 5), slice(2, 5))


@pytest.mark.parametrize("seed", range(10))
def test_a_tangled_polygon_past_the_edge_fills_by_even_odd(seed):
    polygon = np.random.default_rng(seed).uniform(-10, 70, (12, 2))
    centers = np.indices(SIZE)[::-1].reshape(2, -1).T + 0.5
    assert np.array_equal(spread(fill(polygon, SIZE)).ravel(), points_in_poly(centers, polygon))


def test_an_ellipse_holds_the_centers_inside_it():
    y, x = np.indices(SIZE) + 0.5
    expected = ((x - 25.2) / 20) ** 2 + ((y - 20.3) / 11) ** 2 < 1
    assert np.array_equal(spread(fill(rounded(5.2, 9.3, 45.2, 31.3), SIZE)), expected)


@given(arrays(bool, (9, 11), elements=st.booleans(), fill=st.nothing()).filter(np.any))
def test_any_region_traces_to_a_polygon_that_fills_to_it(mask):
    region = Region.of(mask, 3, 4)
    assert np.array_equal(spread(fill(trace(region), SIZE)), spread(region))
