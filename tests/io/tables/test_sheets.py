import numpy as np
import pandas as pd
import pytest

from plaquecp.errors import InputError
from plaquecp.io.tables import csv_reader
from plaquecp.io.tables.sheets import read_sheet

CLEAN = "id,label,age\n007,None,61.5\nMüller,NA,\n9,yes,70\n"
SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows encoding": CLEAN.encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old Mac lines": CLEAN.replace("\n", "\r").encode(),
    "decomposed accent": CLEAN.replace("ü", "u\u0308").encode(),
    "semicolons": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "separator line": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    "title": f"Plaques, by age\n\nExported,today\n{CLEAN}".encode(),
    "padded title": f"Plaques,,\n,,\n{CLEAN},,\n".encode(),
    "group row": f"Case,Clinical,\n{CLEAN}".encode(),
    "units row": CLEAN.replace("age\n", "age\n,-,(years)\n").encode(),
    "totals": f"{CLEAN}Mean,,65.75\n".encode(),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\u00a0\n \n").encode(),
    "capitals": CLEAN.replace("id,label", "ID,Label").encode(),
    "short row": CLEAN.replace("NA,", "NA").encode(),
    "empty columns": ("," + CLEAN.replace("\n", ",\n,")).encode(),
    "pandas index": b",id,label,age\n0,007,None,61.5\n1,M\xc3\xbcller,NA,\n5,9,yes,70\n",
    "R row names": CLEAN.replace("id", '""').encode(),
}


def read(tmp_path, content, expect=()):
    (tmp_path / "s.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sheet(tmp_path / "s.csv", expect)


@pytest.mark.parametrize("expect", [(), ("id", "label")])
@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, content, expect):
    sheet = read(tmp_path, content, expect)
    assert [name.lower() for name in sheet.columns] == ["id", "label", "age"]
    assert sheet.text(sheet.find("id")) == ["007", "Müller", "9"]
    assert sheet.text(sheet.find("label")) == ["None", "NA", "yes"]
    np.testing.assert_array_equal(sheet.numbers(["age"]), [[61.5], [np.nan], [70]])


@pytest.mark.parametrize(
    ("word", "encoding"), [("José", "utf-8"), ("José", "cp1252"), ("Иванов Иван", "cp1251")]
)
def test_one_accent_far_down(tmp_path, word, encoding):
    text = "id,label\n" + "plain,name\n" * 30_000 + f"{word},x\n"
    assert read(tmp_path, text.encode(encoding)).text("id")[-1] == word


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("n,x\t\na,1\t\n", ["n", "x"]),
        ("n,\tx\na,\t1\n", ["n", "x"]),
        ('n,"x;y"\na,"1;2"\n', ["n", "x;y"]),
        ('n,x\na,"p\nq;r\ns;t\nu;v"\n', ["n", "x"]),
        ("Area, mm;Length, mm\n1,5;2,5\n", ["Area, mm", "Length, mm"]),
        ("Plaques, left, right\nn;x;y\na;1,5;2,5\n", ["n", "x", "y"]),
    ],
)
def test_a_second_mark_is_not_taken_for_the_delimiter(tmp_path, text, columns):
    assert read(tmp_path, text).columns == columns


def test_a_single_column(tmp_path):
    assert read(tmp_path, "image\na b.png\nc_d.png\n").text("image") == ["a b.png", "c_d.png"]


def test_expected_names_find_a_header_under_rows_as_wide(tmp_path):
    sheet = read(tmp_path, "Study,Carotid\nSite,North\nid,label\na,x\n", ["id", "label"])
    assert (sheet.columns, sheet.lines) == (["id", "label"], [4])


def test_a_value_that_is_an_expected_name_is_no_header(tmp_path):
    assert read(tmp_path, "name,group,x\na,patient,1\n", ["patient"]).text("group") == ["patient"]


def test_a_case_named_total_is_kept(tmp_path):
    assert read(tmp_path, "id,label\na,x\ntotal,y\n").text("id") == ["a", "total"]


def test_lines_count_empty_rows(tmp_path):
    assert read(tmp_path, "\nid,x\na,1\n\nb,2\n").lines == [3, 5]


def test_find_takes_names_in_order(tmp_path):
    sheet = read(tmp_path, "File,Px per MM\na,1\n")
    assert (sheet.find("no", "px_per_mm", "file"), sheet.find("no")) == ("Px per MM", None)


def test_columns_of_one_name_matter_only_if_used_and_different(tmp_path):
    sheet = read(tmp_path, "id,x,id,x\na,1,a,2\n", ["id"])
    assert sheet.text("id") == ["a"]
    with pytest.raises(InputError, match="two different columns are named 'x'"):
        sheet.numbers(["x"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("id,x\na,1\nb,12,5\nc,3\n", "line 3 has 3 cells"),
        ('id,x\na,1\n"b,2\nc,3\n', "line 3 has a quotation mark"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), r"old \.xls"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a CSV"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"s\.csv: .*{cause}"):
        read(tmp_path, content)


def test_a_pandas_index_is_no_column_of_a_parquet_file(tmp_path):
    pd.DataFrame({"id": [7, 8], "x": [0.5, None]}, index=[4, 9]).to_parquet(tmp_path / "t")
    sheet = read_sheet(tmp_path / "t")
    assert (sheet.columns, sheet.text("id")) == (["id", "x"], ["7", "8"])


class TestLargeTable:
    """A low threshold sends a small table down the path of a large one."""

    @pytest.fixture(autouse=True)
    def table(self, monkeypatch):
        monkeypatch.setattr(csv_reader, "_LARGE", 8000)
        self.values = np.random.default_rng(0).normal(size=(60, 40))
        self.values[7, 38] = np.nan
        self.names = [f"f{index}" for index in range(40)]
        frame = pd.DataFrame(self.values, columns=self.names)
        self.frame = frame.assign(id=[f"{row:03}" for row in range(60)], notes='a,\n"b"')

    @pytest.mark.parametrize("notes", ["a", 'a,\n"b"'])
    @pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}, {"na_rep": "NA"}])
    def test_it_reads_exactly(self, tmp_path, style, notes):
        sheet = read(tmp_path, self.frame.assign(notes=notes).to_csv(index=False, **style))
        np.testing.assert_array_equal(sheet.numbers(self.names), self.values)
        assert (sheet.text("id")[7], sheet.text("notes")[59]) == ("007", notes)

    def test_a_late_typo_is_located(self, tmp_path):
        text = self.frame.assign(notes="").to_csv(index=False).replace("\n", "\n\n", 1)
        sheet = read(tmp_path, text.replace(str(self.values[50, 39]), "0.5x"))
        assert (len(sheet), sheet.is_numeric("f39")) == (60, True)
        with pytest.raises(InputError, match=r"line 53, column f39: '0\.5x'"):
            sheet.numbers(self.names)

    def test_an_unclosed_quotation_mark_swallows_no_rows(self, tmp_path):
        text = self.frame.assign(notes="a").to_csv(index=False).replace("055,a", '055,"a')
        with pytest.raises(InputError, match="line 57 has a quotation mark"):
            read(tmp_path, text)

    def test_a_file_cut_off_is_refused(self, tmp_path):
        with pytest.raises(InputError, match="cut off in line 61"):
            read(tmp_path, self.frame.to_csv(index=False)[:-300])
