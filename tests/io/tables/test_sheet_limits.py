import random
import zipfile
from contextlib import suppress

import pytest

from plaquecp.errors import InputError
from plaquecp.io.tables import grid
from plaquecp.io.tables.ids import match_ids
from plaquecp.io.tables.sheets import read_sheet
from plaquecp.io.tables.writing import ENDINGS, write_table

ROWS = [{"id": f"é{n}", "notes": 'a, "b"', "x": n / 7, "y": None} for n in range(8)]


def damaged(data, seed):
    chance, data = random.Random(seed), bytearray(data)
    if seed % 3 == 0:
        return data[: chance.randrange(len(data))]
    for _ in range(chance.randint(1, 8)):
        data[chance.randrange(len(data))] = chance.choice([chance.randrange(256), *b'",\n9<'])
    return data


def outcome(path):
    try:
        sheet = read_sheet(path, ["id"])
    except InputError as error:
        assert str(path) in str(error)
        return "refused"
    for column in sheet.columns:
        sheet.is_numeric(column)
        for read in (sheet.text, sheet.dates, lambda name: sheet.numbers([name])):
            with suppress(InputError):
                assert len(read(column)) == len(sheet)
    return "read"


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, ending):
    write_table(ROWS, path := tmp_path / f"t{ending}")
    whole, outcomes = path.read_bytes(), set()
    for seed in range(120):
        path.write_bytes(damaged(whole, seed))
        outcomes.add(outcome(path))
    assert "refused" in outcomes


def test_a_damaged_worksheet_in_a_sound_archive(tmp_path):
    write_table(ROWS, path := tmp_path / "t.xlsx")
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    outcomes = set()
    for seed in range(120):
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in parts.items():
                archive.writestr(name, damaged(data, seed) if "sheet1" in name else data)
        outcomes.add(outcome(path))
    assert "refused" in outcomes


def test_an_archive_that_swells_is_refused_from_its_index(tmp_path):
    write_table(ROWS, path := tmp_path / "t.xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * (20 << 20))
    with pytest.raises(InputError, match="unpacks to 20 MB"):
        read_sheet(path)


def test_a_huge_file_is_refused_from_its_size(tmp_path):
    with open(tmp_path / "t.csv", "wb") as file:
        file.truncate(3 << 30)
    with pytest.raises(InputError, match="limit of 2 GB"):
        read_sheet(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("text", "limit"),
    [("x" * (1 << 21), "characters"), ("x," * 20_000, "16,384 columns")],
    ids="ab",
)
def test_an_endless_line_is_refused(tmp_path, text, limit):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=limit):
        read_sheet(tmp_path / "t.csv")


@pytest.mark.parametrize("unit", ["1", "0", "a/", '"', "1,"])
def test_a_very_long_cell_is_read(tmp_path, unit):
    cell = unit * 200_000 + "x"  # Work that grows with the square would take minutes.
    write_table([{"id": cell, "x": 1}, {"id": "b", "x": 2}], path := tmp_path / "t.csv")
    assert (read_sheet(path).text("id"), outcome(path)) == ([cell, "b"], "read")
    assert match_ids([cell, "b"], ["c", "b"]) == [[], [1]]


@pytest.mark.parametrize("ending", ENDINGS)
def test_too_many_rows_are_refused(tmp_path, monkeypatch, ending):
    write_table(ROWS, tmp_path / f"t{ending}")
    monkeypatch.setattr(grid, "MAX_ROWS", 5)
    with pytest.raises(InputError, match="limit of 5 rows"):
        read_sheet(tmp_path / f"t{ending}")
