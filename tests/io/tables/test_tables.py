import csv
import os
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plaquecp.errors import InputError
from plaquecp.io.tables import xlsx_writer
from plaquecp.io.tables.ids import match_ids
from plaquecp.io.tables.sheets import read_sheet
from plaquecp.io.tables.writing import ENDINGS, write_table

IDS = ["=1+1", "007", "@x", "-a", "+b", "'=c", "'d", 'e,"f";g', "h\ni", "é有<&>", "_x0041_", "1e5"]
ROWS = [{"id": "a", "frame": 2, "x": 0.1 + 0.2}, {"id": "b", "frame": None, "x": float("nan")}]
CSV = b"id,frame,x\na,2,0.30000000000000004\nb,,\n"
each_format = pytest.mark.parametrize("ending", ENDINGS)


def python(code, *arguments, **options):
    start = "import sys; from plaquecp.io.tables.writing import write_table\n"
    return subprocess.run([sys.executable, "-c", start + code, *arguments], **options)


def test_a_file_and_standard_output_get_the_same_bytes(tmp_path, capsysbinary):
    write_table(ROWS, tmp_path / "t.csv")
    write_table(ROWS, None)
    assert capsysbinary.readouterr().out == (tmp_path / "t.csv").read_bytes() == CSV


def test_a_row_is_out_before_the_next_is_asked_for(capfdbinary):
    def rows():
        yield ROWS[0]
        assert capfdbinary.readouterr().out == CSV.removesuffix(b"b,,\n")

    write_table(rows(), None)


@each_format
def test_floats_come_back_exactly(tmp_path, ending):
    values = np.random.default_rng(0).integers(0, 2**64, (20, 60), np.uint64).view(float)
    values[~np.isfinite(values)] = np.nan
    values[0, :4] = 0, 5e-324, 1e22, np.nan
    names = [f"f{index}" for index in range(60)]
    rows = ({"id": "a"} | dict(zip(names, row, strict=True)) for row in values)
    write_table(rows, tmp_path / f"t{ending}")
    np.testing.assert_array_equal(read_sheet(tmp_path / f"t{ending}").numbers(names), values)


@each_format
def test_ids_come_back_as_they_were(tmp_path, ending):
    write_table([{"id": name, "x": 1} for name in IDS], tmp_path / f"t{ending}")
    assert read_sheet(tmp_path / f"t{ending}").text("id") == IDS


@each_format
@given(st.lists(st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1), min_size=1))
def test_any_id_still_matches(tmp_path_factory, ending, ids):
    path = tmp_path_factory.getbasetemp() / f"ids{ending}"
    write_table([{"id": name, "image": "a.png", "x": 0.5} for name in ids], path)
    matches = match_ids(ids, read_sheet(path, ["id"]).text("id"))
    assert all(row in rows for row, rows in enumerate(matches))


def test_a_csv_holds_no_formula(tmp_path):
    texts = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "-1"]
    write_table([{"id": text, "=x": -2.5} for text in texts], tmp_path / "t.csv")
    with open(tmp_path / "t.csv", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["id", "'=x"]
    assert rows == [*([f"'{text}", "-2.5"] for text in texts[:-1]), ["-1", "-2.5"]]


def test_another_library_reads_the_workbook(tmp_path):
    write_table([{"id": "=1+1", "patient": "007", "frame": 2, "x": 0.5}], tmp_path / "t.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active[2]
    expected = [("=1+1", "s"), ("007", "s"), (2, "n"), (0.5, "n")]
    assert [(cell.value, cell.data_type) for cell in cells] == expected


def test_another_library_reads_the_parquet_file(tmp_path):
    write_table(ROWS, tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "t.parquet"), pd.DataFrame(ROWS))


@each_format
def test_the_same_rows_give_the_same_bytes(tmp_path, ending):
    for name in "ab":
        write_table(ROWS, tmp_path / f"{name}{ending}")
    assert (tmp_path / f"a{ending}").read_bytes() == (tmp_path / f"b{ending}").read_bytes()


def test_a_workbook_holds_no_time(tmp_path):
    write_table(ROWS, tmp_path / "t.xlsx")
    with zipfile.ZipFile(tmp_path / "t.xlsx") as archive:
        assert {part.date_time[0] for part in archive.infolist()} == {1980}


@each_format
def test_no_rows_give_a_header(tmp_path, ending):
    write_table([], tmp_path / f"t{ending}", {"id": str, "x": float})
    sheet = read_sheet(tmp_path / f"t{ending}")
    assert (sheet.columns, len(sheet)) == (["id", "x"], 0)


@each_format
def test_names_that_are_not_utf8(tmp_path, ending):
    name = os.fsdecode(b"caf\xe9")
    write_table([{"id": name, "x": 1}], tmp_path / f"{name}{ending}")
    assert read_sheet(tmp_path / f"{name}{ending}").text("id") == [r"caf\xe9"]


@pytest.mark.parametrize("name", ["t.png", "t", "gone/t.csv"])
def test_a_bad_path_fails_before_any_row(tmp_path, name):
    rows = iter(ROWS)
    with pytest.raises(InputError):
        write_table(rows, tmp_path / name)
    assert len(list(rows)) == 2


@each_format
@pytest.mark.parametrize("failure", [KeyboardInterrupt, RuntimeError])
def test_a_failure_leaves_the_earlier_file_alone(tmp_path, ending, failure):
    def rows():
        yield from ROWS
        raise failure

    (path := tmp_path / f"t{ending}").write_text("earlier")
    with pytest.raises(failure):
        write_table(rows(), path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


@each_format
def test_a_full_disk_leaves_the_earlier_file_alone(tmp_path, ending):
    (path := tmp_path / f"t{ending}").write_text("earlier")
    code = """import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
try: write_table(({"id": "a", "x": n / 7} for n in range(20000)), sys.argv[1])
except OSError as error: print(error.filename)"""
    done = python(code, path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{path}\n", "")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


def test_dev_stdout_appends_where_the_shell_does(tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    with open(tmp_path / "log", "a") as log:
        python("write_table([{'id': 'a'}], '/dev/stdout')", stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "earlier\nid\na\n"


def test_dev_null_takes_every_row():
    write_table(rows := iter(ROWS), os.devnull)
    assert (list(rows), os.path.isfile(os.devnull)) == ([], False)


def test_a_column_that_the_first_row_lacks_is_not_dropped(tmp_path):
    with pytest.raises(ValueError, match="lacks"):
        write_table([{"id": "a"}, {"id": "b", "x": 1}], tmp_path / "t.csv")


def test_a_workbook_too_large_to_read_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx_writer, "MAX_XLSX_CELLS", 6)
    with pytest.raises(InputError, match="CSV or Parquet"):
        write_table(ROWS, tmp_path / "t.xlsx")


def test_too_many_rows_for_xlsx_are_refused_at_the_first(tmp_path):
    rows = iter([{"id": "a"}, {"id": "b"}])
    with pytest.raises(InputError, match="CSV or Parquet"):
        write_table(rows, tmp_path / "table.xlsx", at_least=2_000_000)
    assert next(rows) == {"id": "b"}
