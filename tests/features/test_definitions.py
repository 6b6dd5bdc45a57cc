"""Every family equals its definition and keeps the conventions, whatever the plaque."""

import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plaquecp import Settings, measure
from plaquecp.columns import FAMILIES, TEXTURE
from plaquecp.features.registry import REGISTRY, feature_names
from tests.features import oracles
from tests.features.plaques import awkward, ellipse, plaques, speckle

DEFINED = [*TEXTURE, "morph"]
AWKWARD = awkward()


def assert_as_defined(image, mask, family, **parameters):
    settings = Settings(**{f"{family}_{name}": value for name, value in parameters.items()})
    measured = list(measure(image, mask, family, settings=settings).values())
    expected = getattr(oracles, family)(image, mask, **parameters)
    assert measured == pytest.approx(expected, rel=1e-9, abs=1e-7, nan_ok=True)


@pytest.mark.parametrize("family", DEFINED)
@given(plaque=plaques())
def test_random_plaques_equal_the_definition(family, plaque):
    assert_as_defined(*plaque, family)


@pytest.mark.parametrize("family", DEFINED)
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_plaques_equal_the_definition(family, name):
    assert_as_defined(*AWKWARD[name], family)


@pytest.mark.parametrize(
    ("family", "parameters"),
    [
        ("sgldm", {"distance": 3}),
        ("glds", {"distance": 5}),
        ("ngtdm", {"radius": 7}),
        ("sfm", {"reach": 6}),
        ("tem", {"radius": 1}),
        ("tem", {"radius": 2}),
        ("fdta", {"resolutions": 5, "steps": 2}),
        ("fps", {"min_size": 16, "ring_edges": (0.1, 0.3)}),
        ("morph", {"middle": (10, 200), "scales": 7}),
    ],
)
def test_parameters_follow_the_definition(family, parameters):
    assert_as_defined(255 - speckle(1, (50, 70)) // 4 * 4, ellipse(50, 70), family, **parameters)


def test_a_large_plaque_overflows_nothing():
    # Columns alternate between 255 and 0, so pairs differ by 255 or not at all.
    image = np.tile(np.array([255, 0], np.uint8), (1500, 750))
    values = measure(image, np.ones(image.shape, bool), ["sfm", "runl", "sgldm", "sf"])
    assert values["sf_median"] == 127.5
    assert values["sfm_coarseness"] == pytest.approx(100 / (255 * 18 / 40))
    assert values["sgldm_contrast_mean"] == pytest.approx(255**2 * 3 / 4)
    assert values["runl_long_run_emphasis"] == pytest.approx((3 + 1500**2) / 4)


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_value_is_finite_or_has_a_reason(family, name):
    features = measure(*AWKWARD[name], family, px_per_mm=20)
    missing = [column for column, value in features.items() if math.isnan(value)]
    assert tuple(features) == feature_names((family,))
    assert not np.isinf(list(features.values())).any()
    assert bool(missing) == bool(features.notes)
    if len(missing) < len(features):
        named = set(re.findall(r"\w+", " ".join(features.notes)))
        # A part, such as `cap`, is named once for all its features.
        assert all({column.partition("_")[2], column.split("_")[1]} & named for column in missing)


@pytest.mark.parametrize("px_per_mm", [None, 13.7, 31])
@given(plaque=plaques(), margins=st.tuples(*[st.integers(0, 9)] * 4), seed=st.integers(0, 99))
def test_outside_pixels_padding_and_position_change_nothing(px_per_mm, plaque, margins, seed):
    image, mask = (np.kron(array, np.ones((2, 2), array.dtype)) for array in plaque)
    padding = margins[:2], margins[2:]
    moved = np.pad(mask, padding)
    noise = np.random.default_rng(seed).integers(0, 256, moved.shape, np.uint8)
    other = np.where(moved, np.pad(image, padding), noise)
    np.testing.assert_equal(
        dict(measure(other, moved, px_per_mm=px_per_mm)),
        dict(measure(image, mask, px_per_mm=px_per_mm)),
    )


def test_the_registry_lists_the_families_of_the_table():
    assert tuple(REGISTRY) == tuple(FAMILIES)
