import datetime

import numpy as np
import openpyxl
import pytest

from plaquecp.errors import InputError
from plaquecp.io.tables.sheets import read_sheet


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in (["id", "patient", "x"], [7, "p1", 0.5], ["008", None, None]):
        book.active.append(row)
    return book


def saved(book, tmp_path, name="b.xlsx"):
    book.save(tmp_path / name)
    return read_sheet(tmp_path / name, ["id", "patient"])


def test_a_workbook_is_known_by_content(book, tmp_path):
    assert saved(book, tmp_path, "b.csv").text("id") == ["7", "008"]


def test_a_table_away_from_the_corner(book, tmp_path):
    book.active.move_range("A1:C3", rows=70, cols=2)
    book.active["C69"] = "A title"
    sheet = saved(book, tmp_path)
    assert (sheet.columns, sheet.lines) == (["id", "patient", "x"], [72, 73])


def test_a_merged_patient_counts_for_each_row(book, tmp_path):
    book.active.move_range("A1:C3", rows=1, cols=1)
    book.active.merge_cells("C3:C4")
    assert saved(book, tmp_path).text("patient") == ["p1", "p1"]


def test_the_visible_worksheet_with_the_expected_names_is_read(book, tmp_path):
    book.create_sheet("Empty", 0)
    book.create_sheet("Notes", 0).append(["About", "this study"])
    old = book.create_sheet("Old", 1)
    old.append(["id", "patient"])
    old.sheet_state = "hidden"
    assert len(saved(book, tmp_path)) == 2


def test_an_error_cell_is_not_taken_for_empty(book, tmp_path):
    book.active["C3"] = "#DIV/0!"
    with pytest.raises(InputError, match="line 3, column x: '#DIV/0!'"):
        saved(book, tmp_path).numbers(["x"])


def test_date_cells(book, tmp_path):
    book.active["C2"], book.active["C3"] = datetime.date(2024, 2, 1), "2024-03-04"
    expected = np.array(["2024-02-01", "2024-03-04"], "datetime64[s]")
    np.testing.assert_array_equal(saved(book, tmp_path).dates("x"), expected)


def test_a_far_away_value_is_refused(book, tmp_path):
    book.active["XFD1048576"] = "stray"
    with pytest.raises(InputError, match="1,048,576 rows by 16,384 columns"):
        saved(book, tmp_path)


def test_far_away_formatting_is_harmless(book, tmp_path):
    book.active["XFD1048576"].number_format = "0.0"
    assert len(saved(book, tmp_path)) == 2


def test_the_publishers_breast_sheet(shared):
    sheet = read_sheet(shared / "data/breast-usg/clinical.xlsx", ["id", "label"])
    labels = sheet.text("Classification")
    assert (len(sheet), labels.count("benign"), labels.count("malignant")) == (256, 154, 98)
    np.testing.assert_array_equal(sheet.numbers(["CaseID", "Age"])[:2], [[1, 57], [2, np.nan]])
