import csv
from pathlib import Path

from plaquecp.cohort.reading import read_cohort
from plaquecp.cohort.recipe import Recipe

VERSION_1 = Path(__file__).parents[1] / "stored" / "simulated-v1.csv"


def test_a_version_1_table_still_opens_whole():
    rows = list(csv.DictReader(VERSION_1.read_text().splitlines()))
    features = [name for name in rows[0] if name.startswith("sf_")]
    cohort = read_cohort(VERSION_1)
    assert cohort.recipe == Recipe(normalized=True, scaled=True, table_version=1)
    assert list(cohort.predictors.features) == features
    assert {
        exam.ids[0]: (exam.label, values.tolist())
        for exam, values in zip(cohort.exams, cohort.values, strict=True)
    } == {row["id"]: (row["label"], [float(row[name]) for name in features]) for row in rows}
