import numpy as np
import pytest

from plaquecp.errors import InputError
from plaquecp.io.tables.sheets import read_sheet


@pytest.fixture
def column(tmp_path):
    """A sheet whose column x holds some cells, beside a column with one value."""

    def column(cells, beside="1"):
        rows = "".join(f"a\t{cell}\t{beside}\n" for cell in cells)
        (tmp_path / "s.tsv").write_text(f"id\tx\ty\n{rows}", encoding="utf-8")
        return read_sheet(tmp_path / "s.tsv")

    return column


@pytest.mark.parametrize(
    ("cells", "beside", "values"),
    [
        (["1.234", "1e-3", "+.5"], "1", [1.234, 0.001, 0.5]),
        (["1,234", "12,5", "1,5E-3"], "1", [1.234, 12.5, 0.0015]),
        (["1,234"], "0,5", [1.234]),
        (["0,234"], "1", [0.234]),
        (["1,234.5", "1,234,567"], "1", [1234.5, 1234567]),
        (["1.234,5", "1\u00a0234,5", "1'234.5"], "1", [1234.5] * 3),
        (["１２.５", "−3"], "1", [12.5, -3]),
        (["n/a", "NaN", "-", "#N/A", "1"], "1", [np.nan] * 4 + [1]),
        (["#NULL!", "1"], "1", [np.nan, 1]),
    ],
)
def test_numbers(column, cells, beside, values):
    np.testing.assert_array_equal(column(cells, beside).numbers(["x"])[:, 0], values)


@pytest.mark.parametrize(
    ("cells", "beside"), [(["1,234"], "1"), (["1,234", "0.5"], "1"), (["1.234"], "0,5")]
)
def test_a_mark_that_could_group_thousands_is_refused(column, cells, beside):
    with pytest.raises(InputError, match=r"line 2, column x: .* could mean 1234"):
        column(cells, beside).numbers(["x"])


@pytest.mark.parametrize("cell", ["1O", "1_0", "10²", "#DIV/0!", "inf", "1e999", "70%", "1.2.3"])
def test_a_typo_keeps_its_column_numeric_and_is_reported(column, cell):
    sheet = column(["1", cell, "2"])
    assert sheet.is_numeric("x")
    with pytest.raises(InputError, match=f"line 3, column x: '{cell}'"):
        sheet.numbers(["x"])


@pytest.mark.parametrize("cells", [["a", "b", "1"], ["", "NA"], ["", ""], ["2020-01-05"]])
def test_columns_that_are_not_numeric(column, cells):
    assert not column(cells).is_numeric("x")


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-03T00:00"],
        ["31/01/2024", "3/2/24"],
        ["1/31/2024 12:00 AM", "2/3/2024"],
        ["2024/01/31", "03.02.2024"],
        ["31 Jan 2024", "February 3, 2024"],
        ["20240131", "3-Feb-24"],
    ],
)
def test_dates(column, cells):
    expected = np.array(["2024-01-31", "2024-02-03", "NaT"], "datetime64[s]")
    np.testing.assert_array_equal(column([*cells, ""]).dates("x"), expected)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2024", "2024-01-31"], "days or months"),
        (["31/01/2024", "01/31/2024"], "days or months"),
        (["2024-02-30"], "not a date"),
        (["45000"], "not a date"),
    ],
)
def test_unclear_dates_are_refused(column, cells, cause):
    with pytest.raises(InputError, match=f"line 2, column x: .*{cause}"):
        column(cells).dates("x")
