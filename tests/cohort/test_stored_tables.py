import csv
from pathlib import Path

import pytest

from plaquecp.cohort.reading import read_cohort
from plaquecp.cohort.recipe import Recipe

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize("version", [1, 2])
def test_a_table_of_each_version_opens_whole(version):
    path = STORED / f"simulated-v{version}.csv"
    rows = list(csv.DictReader(path.read_text().splitlines()))
    features = [name for name in rows[0] if name.startswith("sf_")]
    cohort = read_cohort(path)
    assert cohort.recipe == Recipe(normalized=True, scaled=True, table_version=version)
    assert list(cohort.predictors.features) == features
    assert {
        exam.ids[0]: (exam.label, values.tolist())
        for exam, values in zip(cohort.exams, cohort.values, strict=True)
    } == {row["id"]: (row["label"], [float(row[name]) for name in features]) for row in rows}
