import numpy as np

import plaquecp
from tests.tables import foreign


def test_filled_in_values_are_named_by_column_and_by_case(read):
    table = foreign().assign(age=np.arange(40) + 50.5, sex=["F", "F", "M", "M"] * 10)
    table.loc[:2, "age"] = table.loc[2, "b"] = table.loc[5, "sex"] = None
    assert read(table, covariates=("age", "sex")).notes == (
        "Missing values are filled in with their column's median, for 4 of 40 labeled cases: "
        "age (3), sex (1), b (1).",
    )
    expected = [f"missing, and filled in: {names}" for names in ("age", "age, b")] + [""]
    new = table[1:4].assign(a=[0.1, 0.2, 0.3])
    model = plaquecp.train(table, covariates="age,sex")
    assert model.predict(new, same_source=True).notes.tolist() == expected
    assert (
        plaquecp.evaluate(table, covariates="age,sex").predictions.notes[1:4].tolist() == expected
    )


def test_missing_values_are_noted_once(caplog):
    table = foreign()
    table.loc[2, "b"] = None
    plaquecp.train(table)
    assert sum("median" in message for message in caplog.messages) == 1


def test_a_case_alone_gets_its_empty_covariate_filled_in_as_in_a_batch():
    table = foreign().assign(age=np.arange(40) + 50.5, sex=["F", "F", "M", "M"] * 10)
    model = plaquecp.train(table, covariates="age,sex")
    new = table[:3].assign(a=[0.1, 0.2, 0.3])
    new.loc[0, ["age", "sex"]] = None
    expected = model.predict(new, same_source=True)[:1]
    assert expected.notes[0] == "missing, and filled in: age, sex"
    assert model.predict(new[:1], same_source=True).equals(expected)
    features, sheet = new[:1].drop(columns=["age", "sex"]), new[["id", "age", "sex"]][:1]
    assert model.predict(features, sheet=sheet, same_source=True).equals(expected)
