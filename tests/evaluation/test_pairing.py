import numpy as np
import pytest
from PIL import Image

import plaquecp
from plaquecp.columns import POSITION

BOXES = {"near": np.s_[10:30, 10:60], "far": np.s_[50:75, 30:90]}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """Readers who drew the same outlines in another order, or one of them, on six scans."""
    folder, random = tmp_path_factory.mktemp("study"), np.random.default_rng(0)
    readers = {"first": ["near", "far"], "second": ["far", "near"], "third": ["far"]}
    (folder / "scans").mkdir()
    for scan in range(6):
        pixels = random.integers(1, 40 + 30 * scan, (100, 120), np.uint8)
        Image.fromarray(pixels).save(folder / f"scans/s{scan}.png")
        for reader, names in readers.items():
            (folder / reader).mkdir(exist_ok=True)
            for number, name in enumerate(names, 1):
                mask = np.zeros_like(pixels)
                mask[BOXES[name]] = 255
                Image.fromarray(mask).save(folder / reader / f"s{scan}_mask_{number}.png")
    options = {"families": "sf", "jobs": 1}
    return [plaquecp.extract(folder / "scans", masks=folder / r, **options) for r in readers]


def test_a_row_says_where_its_outline_lies(tables):
    assert tables[0].loc[0, list(POSITION)].tolist() == [10, 10, 50, 20]


@pytest.mark.parametrize(("one", "other", "cases"), [(0, 1, 12), (0, 2, 6), (2, 0, 6)])
def test_plaques_pair_by_where_they_lie(tables, one, other, cases):
    values = plaquecp.agreement(tables[one], tables[other]).details.values
    assert values.shape[1] == cases
    np.testing.assert_array_equal(values[..., 0], values[..., 1])


def test_without_positions_a_scan_s_plaques_are_not_paired(tables):
    with pytest.raises(plaquecp.InputError, match="which of a scan's plaques is which: 12 cases"):
        plaquecp.agreement(tables[0].drop(columns=list(POSITION)), tables[1])
