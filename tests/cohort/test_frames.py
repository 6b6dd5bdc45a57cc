from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from plaquecp.cohort.reading import read_cohort
from plaquecp.cohort.request import Request
from plaquecp.errors import InputError

VALUES = np.random.default_rng(0).normal(size=(12, 2))
FRAME = pd.DataFrame(
    {
        "id": range(101, 113),
        "patient": np.arange(12) // 2,
        "visit": pd.to_datetime(["2024-01-02", "2024-03-04"] * 6),
        "label": [0, 0, 1, 1] * 3,
        "a": VALUES[:, 0],
        "b": VALUES[:, 1],
    }
)
FORMS = {
    "plain": FRAME,
    "ids past what a float holds": FRAME.assign(id=2**53 - 1 + np.arange(12)),
    "long ids": FRAME.assign(id=2**53 - 12 + np.arange(12), patient=-(2**62) + FRAME["patient"]),
    "counts": FRAME.assign(a=np.arange(12, dtype="uint8") * 7 % 11),
    "named index": FRAME.set_index("id"),
    "two levels": FRAME.set_index(["id", "patient"]),
    "row names": FRAME.drop(columns="id").rename(index="case {}".format),
    "sorted": FRAME.sort_values("b"),
    "nullable": FRAME.convert_dtypes().mask(FRAME.isin([VALUES[0, 0]])),
    "arrow": FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "no label": FRAME.assign(label=pd.array([None, None, 1, 1] + [0, 0, 1, 1] * 2, "Int64")),
    "categories": FRAME.astype({"label": "category", "patient": "category"}),
    "booleans": FRAME.astype({"label": bool}),
    "objects": FRAME.astype(object).assign(visit=FRAME["visit"].dt.date),
    "numbered columns": FRAME.rename(columns={"a": 7, "b": 8.5}),
}


@pytest.mark.parametrize("frame", FORMS.values(), ids=FORMS)
def test_a_frame_gives_the_cohort_of_its_saved_file(tmp_path, frame):
    before = frame.copy()
    frame.to_csv(tmp_path / "t.csv")
    given, saved = read_cohort(frame), read_cohort(tmp_path / "t.csv")
    np.testing.assert_array_equal(given.values, saved.values)
    assert given.values.shape == (12, 2)
    for name in ("predictors", "classes", "flow", "notes"):
        assert getattr(given, name) == getattr(saved, name)
    assert [(e.ids, e.patient, e.time, e.label) for e in given.exams] == [
        (e.ids, e.patient, e.time, e.label) for e in saved.exams
    ]
    pd.testing.assert_frame_equal(frame, before)


def test_a_stored_table_read_by_pandas():
    path = Path(__file__).parents[1] / "stored/simulated-v1.csv"
    given, saved = read_cohort(pd.read_csv(path, engine="pyarrow")), read_cohort(path)
    np.testing.assert_array_equal(given.values, saved.values)
    assert (given.recipe, given.predictors) == (saved.recipe, saved.predictors)


def test_labels_from_a_frame():
    cohort = read_cohort(FRAME.drop(columns="label"), Request(FRAME[["id", "label"]][::-1]))
    assert [exam.label for exam in cohort.exams] == ["0", "0", "1", "1"] * 3
    np.testing.assert_array_equal(cohort.values, VALUES)


def test_messages_name_a_frame():
    with pytest.raises(InputError, match="the label sheet: it has a header but no rows"):
        read_cohort(FRAME, Request(FRAME[:0]))
