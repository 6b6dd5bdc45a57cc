from dataclasses import replace

import numpy as np
import pytest

from plaquecp.evaluation.confounders import check
from tests.tables import ours

CASES = 120
ILL = np.arange(CASES) % 2 == 1
MOSTLY = ILL ^ (np.arange(CASES) < 30)  # Agrees with the label in 3 cases of 4.


def untidy():
    """A study whose circumstances vary, but not with the label."""
    random = np.random.default_rng(0)
    return ours(CASES).assign(
        image_format=random.choice(["PNG", "BMP", "TIFF"], CASES),
        compression=random.choice(["lossy", "lossless"], CASES),
        px_per_mm=random.uniform(10, 30, CASES),
        image_width=random.choice([640, 800], CASES),
        clinic=random.choice(list("ABCDE"), CASES),
    )


def suspects(cohort):
    return [found.name for found in check(cohort) if found.suspect]


@pytest.mark.parametrize(
    ("column", "values", "name"),
    [
        ("image_format", np.where(MOSTLY, "JPEG", "PNG"), "file format"),
        ("compression", np.where(MOSTLY, "lossy", "lossless"), "compression"),
        ("px_per_mm", 15 + 5 * MOSTLY + np.arange(CASES) / 100, "scale"),
        ("image_height", np.where(MOSTLY, 480, 1024), "picture size"),
        ("marked_share", MOSTLY * np.linspace(0.001, 0.1, CASES), "calipers or lettering"),
        ("colored_share", MOSTLY * 0.02, "color on the plaque"),
        ("clinic", np.where(MOSTLY, 1, 2), "clinic"),
    ],
)
def test_a_planted_confounder_is_found(read, column, values, name):
    assert suspects(read(untidy().assign(**{column: values}), columns={"site": "clinic"})) == [name]


def test_its_strength_is_how_often_it_is_right(read):
    (found,) = check(read(ours(CASES).assign(image_format=np.where(MOSTLY, "JPEG", "PNG"))))
    assert found.balanced_accuracy == 0.75
    assert found.counts["JPEG"] == {"asymptomatic": 15, "symptomatic": 45}


def test_silence_without_one(read):
    found = check(read(untidy(), columns={"site": "clinic"}))
    assert [each.suspect for each in found] == [False] * 5


def test_false_alarms_are_rare(read):
    cohort, random = read(untidy(), columns={"site": "clinic"}), np.random.default_rng(0)
    alarms = 0
    for _ in range(150):
        shuffled = {name: random.permutation(each) for name, each in cohort.circumstances.items()}
        alarms += bool(suspects(replace(cohort, circumstances=shuffled)))
    assert alarms <= 5  # At a rate of 1%, more happen once in 250 such runs.


def test_many_visits_of_a_few_patients_are_not_many_witnesses(read):
    patients = np.arange(CASES) % 6
    table = ours(CASES).assign(patient=patients, visit=np.arange(CASES) // 6, site=patients // 3)
    table["label"] = np.where(patients < 3, "symptomatic", "asymptomatic")
    assert suspects(read(table)) == []
