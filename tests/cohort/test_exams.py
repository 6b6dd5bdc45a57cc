"""Which rows are averaged."""

import numpy as np
import pandas as pd
import pytest

import plaquecp
from tests.tables import foreign, ours

PATIENTS = np.arange(40) // 2


def twice(make=ours, **columns):
    """Two rows with one label for each of twenty patients."""
    table = make().assign(patient=PATIENTS, label=PATIENTS % 2, side="left")
    return table.assign(**{name: cells * 20 for name, cells in columns.items()})


@pytest.mark.parametrize(
    ("columns", "cases"),
    [
        ({}, 20),
        ({"side": ["", ""]}, 40),
        ({"side": ["", ""], "plaque": ["bulb", "Bulb"]}, 20),
        ({"side": ["", ""], "plaque": ["yes", "yes"]}, 40),
        ({"plaque": [1, 2]}, 40),
        ({"view": ["long", "Longitudinal"]}, 20),
        ({"view": ["long", "transverse"]}, 40),
        ({"Untersuchung": ["pre", "post"]}, 40),
        ({"q": [0, 12]}, 40),
        ({"site": ["bulb", "ICA"]}, 40),
        ({"q": ["2020-01-01 09:00", "2020-01-01 09:05"]}, 20),
        ({"q": [0, 12], "plaque": [1, 1], "visit": [1, 1]}, 20),
    ],
)
@pytest.mark.parametrize("make", [ours, foreign])
def test_only_one_plaque_at_one_visit_is_averaged(read, make, columns, cases):
    cohort = read(twice(make, **columns))
    assert (len(cohort.exams), len(set(cohort.patients))) == (cases, 20)


def test_an_ignored_column_keeps_nothing_apart(read):
    table = twice(picture=["a", "b"])
    assert "differ in picture" in " ".join(read(table).notes)
    assert len(read(table, ignore=("picture",)).exams) == 20


def test_two_outlines_on_one_scan_get_their_own_answers():
    new = twice(plaque=[1, 1])[:2].assign(image="a.png", id=["a#1", "a#2"])
    model = plaquecp.train(ours(seed=1))
    alone = pd.concat([model.predict(new[:1]), model.predict(new[1:])], ignore_index=True)
    pd.testing.assert_frame_equal(model.predict(new), alone)


def test_a_plaque_is_followed_in_one_view(read):
    table = foreign().assign(patient=np.arange(40) // 4, side="left")
    cohort = read(table.assign(visit=[1, 1, 2, 2] * 10, view=["LAX", "SAX"] * 20))
    assert [exam.plaque for exam in cohort.exams[:4]] == [0, 1, 0, 1]


def test_a_saved_model_refuses_a_view_that_it_has_not_seen(tmp_path):
    plaquecp.train(foreign().assign(view="long"), output=tmp_path / "a.model")
    new = foreign(3, seed=1).assign(view=["sagittal", "", "trans"])
    errors = plaquecp.load_model(tmp_path / "a.model").predict(new).error
    assert errors.tolist() == ["", "", "Its view is transverse, and the model knows longitudinal."]


@pytest.mark.parametrize("column", ["Plaque no", "View", "Session"])
def test_a_case_list_keeps_plaques_views_and_visits_apart(samples, tmp_path, read, column):
    cases = pd.read_csv(samples / "cases.csv")[["image", "mask"]][:8].map(samples.joinpath)
    cases = cases.assign(patient=PATIENTS[:8], label=PATIENTS[:8] % 2, side="left")
    cases.assign(**{column: ["a", "b"] * 3 + ["a", "a"]}).to_csv(tmp_path / "list.csv")
    cohort = read(plaquecp.extract(tmp_path / "list.csv", families="sf", jobs=1))
    assert [len(exam.rows) for exam in cohort.exams] == [1] * 6 + [2]
