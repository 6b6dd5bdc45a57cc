"""In every layout of a study, `extract` gives the page's numbers, or the page says what wins."""

import shutil

import pytest

import plaquecp
from plaquecp.annotate.folder import Folder
from plaquecp.errors import InputError
from tests.annotate.study import (
    LUMEN,
    PLAQUE,
    WALL,
    Page,
    gsm,
    mask,
    measures,
    pixels,
    samples,
    shape,
    stored,
    write,
)

pytestmark = pytest.mark.filterwarnings("ignore:Found . case")


def extracted(folder, **options):
    return plaquecp.extract(folder, families="clinical", **options).clinical_gsm.tolist()


def vertex_list(path, points):
    path.write_text("\n".join(f"{x},{y}" for x, y in points))


@pytest.fixture(params=["beside", "listed", "named in the list", "masks folder"])
def masked(request, folder):
    """A study with a mask of the plaque, and the id of its scan."""
    if request.param == "masks folder":
        (folder / "images").mkdir()
        (folder / "a.png").rename(folder / "images" / "a.png")
        write(folder / "masks" / "a.png", mask(PLAQUE))
        return folder, "images/a"
    write(folder / "a_mask.png", mask(PLAQUE))
    lists = {"listed": "image\na.png\n", "named in the list": "image,mask\na.png,a_mask.png\n"}
    if request.param in lists:
        (folder / "cases.csv").write_text(lists[request.param])
    return folder, "a"


def test_references_normalize_a_masked_plaque_without_copying_it(masked):
    folder, name = masked
    page = Page(folder)
    (plaque,) = page.open(name)["work"]["shapes"]
    assert sorted(plaque["points"]) == sorted(PLAQUE)
    result = page.save(name, shapes=[plaque, *samples()])
    assert gsm(result) == extracted(folder) == [60]
    assert result["notices"] == []
    labels = [one["label"] for one in stored(folder / f"{name}.json")["shapes"]]
    assert labels == ["blood", "adventitia"]


def test_an_edit_wins_over_a_mask(masked):
    folder, name = masked
    result = Page(folder).save(name, shapes=[shape("plaque", WALL)])
    assert (gsm(result), extracted(folder), result["notices"]) == ([60], [60], [])


def test_a_masks_notice_goes_with_the_mask(folder):
    write(folder / "a_mask.png", mask(PLAQUE))
    page = Page(folder)
    assert "a_mask.png" in page.save(shapes=[])["notices"][0]
    (folder / "a_mask.png").unlink()
    result = page.open()["result"]
    assert (gsm(result), result["notices"]) == ([], [])


def test_deleting_a_masks_outline_says_that_it_is_still_measured(folder):
    write(folder / "a_lumen.png", mask(LUMEN))
    (notice,) = Page(folder).save(shapes=[shape("plaque", PLAQUE)])["notices"]
    assert "lumen is NOT measured as you see it" in notice and "a_lumen.png" in notice


def test_an_edit_wins_over_a_vertex_list(folder):
    vertex_list(folder / "a.txt", PLAQUE)
    page = Page(folder)
    assert page.open()["work"]["shapes"] == [shape("plaque", PLAQUE)]
    result = page.save(shapes=[shape("plaque", WALL)])
    assert (gsm(result), extracted(folder), result["notices"]) == ([60], [60], [])


def test_a_file_that_extract_does_not_read_is_reported(folder):
    vertex_list(folder / "old.txt", PLAQUE)
    (folder / "cases.csv").write_text("image,mask\na.png,old.txt\n")
    page = Page(folder)
    scan = page.open()
    page.ask("save", "a", scan | {"work": scan["work"] | {"shapes": [shape("plaque", WALL)]}})
    result = page.open()["result"]
    assert gsm(result) == extracted(folder) == [40]
    assert "NOT measured: extract reads old.txt" in result["notices"][0]


def test_labelme_in_a_masks_folder_is_edited_where_it_is(folder):
    Page(folder).save(shapes=[shape("plaque", PLAQUE)])
    (folder / "masks").mkdir()
    (folder / "a.json").rename(folder / "masks" / "a.json")
    assert gsm(Page(folder).save(shapes=[shape("plaque", WALL)])) == extracted(folder) == [60]
    assert not (folder / "a.json").exists()


def test_a_raw_scan_among_masked_ones_is_found(folder):
    write(folder / "images" / "b.png", pixels())
    (folder / "a.png").rename(folder / "images" / "a.png")
    write(folder / "masks" / "a.png", mask(PLAQUE))
    Page(folder).save("images/b", shapes=[shape("plaque", WALL)])
    assert extracted(folder) == [40, 60]


def test_a_case_lists_values_win_until_their_cells_are_emptied(folder):
    (folder / "cases.csv").write_text("image,blood,adventitia,px_per_mm\na.png,0,190,10\n")
    page = Page(folder)
    result = page.save(shapes=[*samples(), shape("plaque", PLAQUE)], px_per_mm=20)
    assert gsm(result) == extracted(folder) == [40]
    assert measures(result)[0]["clinical_area_mm2"] == 40
    assert [notice.split(". ")[0] for notice in result["notices"]] == [
        "Your px_per_mm (20) is NOT used: cases.csv gives 10",
        "Your blood sample is NOT used: cases.csv gives 0",
        "Your adventitia sample is NOT used: cases.csv gives 190",
    ]
    (folder / "cases.csv").write_text("image,blood,adventitia,px_per_mm\na.png,,,\n")
    result = page.open()["result"]
    assert (gsm(result), extracted(folder), result["notices"]) == ([60], [60], [])


def test_scans_that_a_case_list_leaves_out_are_named(folder):
    write(folder / "b.png", pixels())
    (folder / "cases.csv").write_text("image\na.png\n")
    assert list(Page(folder).ask("folder").json["left_out"].values()) == [["b.png"]]


def test_rows_that_would_share_a_file_cannot_be_edited(folder):
    write(folder / "near.png", mask(PLAQUE))
    write(folder / "far.png", mask(WALL))
    (folder / "cases.csv").write_text("id,image,mask\nnear,a.png,near.png\nfar,a.png,far.png\n")
    page = Page(folder)
    scan = page.open("far")
    assert scan["locked"] and gsm(scan["result"]) == [60]
    assert "share a.json" in page.ask("save", "far", scan).json["error"]


def test_several_plaques_get_a_card_each(folder):
    result = Page(folder).save(shapes=[shape("plaque", PLAQUE), shape("plaque 2", WALL)])
    assert [plaque["name"] for plaque in result["plaques"]] == ["plaque", "plaque 2"]
    assert gsm(result) == extracted(folder) == [40, 60]


def test_swapped_references_are_reported_before_there_is_a_plaque(folder):
    blood, adventitia = (sample["points"] for sample in samples())
    page = Page(folder)
    assert page.save(shapes=[shape("blood", adventitia)])["notices"] == []
    result = page.save(shapes=[shape("blood", adventitia), shape("adventitia", blood)])
    assert "swapped" in result["notices"][0]


def test_a_second_reader_neither_sees_nor_changes_the_first(masked, tmp_path):
    folder, name = masked
    Page(folder).save(name, shapes=[*samples(), shape("plaque", PLAQUE)], label="symptomatic")
    second = Page(folder, tmp_path / "reader2")
    scan = second.open(name)
    assert (scan["work"]["shapes"], scan["work"]["label"], gsm(scan["result"])) == ([], "", [])
    result = second.save(name, shapes=[*samples(), shape("plaque", WALL)])
    assert gsm(result) == extracted(folder, masks=tmp_path / "reader2") == [100]
    assert extracted(folder) == [60]
    file = tmp_path / "reader2" / f"{name}.json"
    assert (file.parent / stored(file)["imagePath"]).samefile(folder / f"{name}.png")


def test_a_second_reader_does_not_get_the_firsts_lumen(folder):
    write(folder / "a_lumen.png", mask(LUMEN))
    second = Page(folder, folder / "reader2")
    assert second.open()["work"]["shapes"] == []
    result = second.save(shapes=[shape("plaque", PLAQUE)], px_per_mm=20)
    assert measures(result)[0]["clinical_jba_mm2"] is None
    assert Page(folder).open()["result"]["plaques"] == []


@pytest.mark.parametrize("name", [".", "..", "masks", "../annotations", "labels/second"])
def test_a_second_readers_folder_may_not_pass_for_the_firsts(folder, name):
    with pytest.raises(InputError, match="reader"):
        Folder(folder, folder / name)


def test_progress_is_told_without_decoding_scans(folder, monkeypatch):
    for name in "bcd":
        shutil.copy(folder / "a.png", folder / f"{name}.png")
    write(folder / "c_mask.png", mask(PLAQUE))
    (folder / "d.json").write_text("{")
    page = Page(folder)
    page.save("b", shapes=[*samples(), shape("plaque", PLAQUE)])
    monkeypatch.setattr("plaquecp.annotate.desk.Desk.scan", None)
    assert page.ask("progress", body={"ids": list("abcd")}).json == [
        *(["blood", "adventitia", "plaque"], [], ["blood", "adventitia"], None)
    ]
