"""Real scans and phantoms, against values that were worked out elsewhere."""

import csv

import numpy as np
import pytest
from PIL import Image

import plaquecp

BREAST = "data/breast-usg/images/{0}.png", "data/breast-usg/images/{0}_tumor.png"


def phantom():
    r, c = np.mgrid[:48, :80]
    image = np.clip(2 * c - 30 + ((r // 3) * (c // 4) * 7 + r**2 // 5) % 41, 0, 255)
    hole = (abs(r - 20) <= 2) & (abs(c - 50) <= 3)
    return image, (((r - 24) / 21) ** 2 + ((c - 40) / 37) ** 2 <= 1) & ~hole


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def assert_expected(shared, case, measured):
    expected = {row["feature"]: float(row[case]) for row in table(shared / "expected/features.csv")}
    assert {name: measured[name] for name in expected} == pytest.approx(
        expected, rel=1e-6, abs=1e-9
    )


def test_phantom(shared):
    assert_expected(shared, "phantom", plaquecp.measure(*phantom()))


@pytest.mark.parametrize("case", ["carotid", "case181", "case139", "case186", "case256"])
def test_real_scans_as_arrays(shared, case):
    files = ("data/carotid/scan.bmp", "data/carotid/scan_mask.png") if case == "carotid" else BREAST
    image, mask = (np.asarray(Image.open(shared / file.format(case))) for file in files)
    assert_expected(shared, case, plaquecp.measure(image, mask))


def test_real_study_as_files(shared):
    rows = plaquecp.extract(shared / "data/breast-usg/cases.csv").set_index("id")
    assert len(rows) == 252
    assert (rows["error"] == "").all()
    for case in ["case181", "case139", "case186", "case256"]:
        assert_expected(shared, case, rows.loc[case])


def test_ibsi_consensus(shared):
    slices = plaquecp.extract(shared / "data/ibsi", jobs=1)
    assert len(slices) == 4
    for row in table(shared / "expected/ibsi.csv"):
        value = slices[row["feature"]].mean() / (np.log(2) if row["unit"] == "bits" else 1)
        assert float(f"{value:.3g}") == float(row["ibsi_value"]), row["feature"]
