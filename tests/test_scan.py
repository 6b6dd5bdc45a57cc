import numpy as np
import pytest

from plaquecp.scan import Region


@pytest.mark.parametrize("width", range(1, 12))
def test_a_region_is_cropped_to_its_pixels(width):
    random = np.random.default_rng(width)
    for _ in range(200):
        mask = (random.random((7, width + 1)) < 0.1)[::-1, 1:]
        rows, columns = mask.nonzero()
        region = Region.of(mask, 10, 20)
        if not len(rows):
            assert region is None
            continue
        assert (region.top, region.left) == (10 + rows.min(), 20 + columns.min())
        box = mask[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
        np.testing.assert_array_equal(region.mask, box)
