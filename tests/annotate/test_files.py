"""What is saved, and that nothing is lost."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import plaquecp
from tests.annotate.study import (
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
    write_loop,
)

VERSION_1 = Path(__file__).with_name("version_1.json")


def test_a_version_1_file_keeps_opening(folder):
    shutil.copy(VERSION_1, folder / "a.json")
    scan = Page(folder).open()
    details = [scan["work"][key] for key in ("patient", "side", "label")]
    assert details == ["007", "left", "symptomatic"]
    # 100 × 40 pixels at 20 per mm.
    assert measures(scan["result"]) == [
        {"clinical_gsm": 60, "clinical_area_mm2": 10, "clinical_jba_mm2": None}
    ]


def test_an_older_version_still_opens_once_there_is_a_newer(folder, monkeypatch):
    shutil.copy(VERSION_1, folder / "a.json")
    monkeypatch.setattr("plaquecp.io.outlines.labelme.VERSION", 2)
    assert gsm(Page(folder).open()["result"]) == [60]


def test_work_is_saved_as_version_1_and_nothing_else_changes(folder):
    before = (folder / "a.png").read_bytes()
    details = {"px_per_mm": 20, "patient": "007", "side": "left", "label": "symptomatic"}
    Page(folder).save(shapes=[*samples(), shape("plaque", PLAQUE)], **details)
    assert stored(folder / "a.json") == stored(VERSION_1)
    assert sorted(path.name for path in folder.iterdir()) == ["a.json", "a.png"]
    assert (folder / "a.png").read_bytes() == before


@pytest.fixture
def foreign(folder):
    """A file from LabelMe, with much that plaquecp has no use for."""
    document = {
        "version": "5.2.1",
        "flags": {"checked": True},
        "imagePath": "..\\a.png",
        "imageData": "abcd",
        "imageHeight": 150,
        "imageWidth": 200,
        "site": {"größe": 2**70},
        "plaquecp": {"version": 1, "later": [1]},
        "shapes": [
            {"label": "cap", "shape_type": "line", "points": [[1, 2], [3, 4]], "uid": 2**60 + 1},
            {"label": "left", "shape_type": "rectangle", "points": PLAQUE[::2], "group_id": 4},
            {"label": "blood", "shape_type": "circle", "points": [[30, 20], [35, 20]]},
        ],
    }
    (folder / "a.json").write_text(json.dumps(document, ensure_ascii=False), "utf-8-sig")
    return document


def test_what_is_not_understood_is_kept(folder, foreign):
    Page(folder).save(patient="P1")
    saved = stored(folder / "a.json")
    assert saved["plaquecp"]["later"] == [1]
    assert saved | {"plaquecp": 0} == foreign | {"plaquecp": 0}


def test_an_edited_rectangle_becomes_a_polygon_and_keeps_its_other_keys(folder, foreign):
    page = Page(folder)
    shapes = page.open()["work"]["shapes"]
    assert [one["role"] for one in shapes] == ["other", "plaque", "blood"]
    assert shapes[1]["points"] == PLAQUE
    page.save(shapes=[shapes[1] | {"points": WALL}])
    assert stored(folder / "a.json")["shapes"] == [
        {"label": "left", "shape_type": "polygon", "points": WALL, "group_id": 4, "mask": None}
    ]


@pytest.mark.parametrize(
    "content, cause",
    [
        ('{"shapes": [', "damaged"),
        ('{"shapes": [], "plaquecp": {"version": 2}}', "newer"),
        ('{"shapes": [{"points": []}], "imageHeight": 5, "imageWidth": 5}', "200 × 150"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_alone(folder, content, cause):
    (folder / "a.json").write_text(content)
    page = Page(folder)
    scan = page.open()
    assert scan["locked"] and cause in scan["result"]["notices"][0]
    assert page.ask("save", "a", scan).status_code in (400, 409)
    assert (folder / "a.json").read_text() == content


def test_a_faulty_shape_can_be_deleted(folder):
    (folder / "a.json").write_text('{"shapes": [{"label": "x", "points": [[1, 1], [9, 9]]}]}')
    page = Page(folder)
    assert "under 3 vertices" in page.open()["result"]["notices"][0]
    assert gsm(page.save(shapes=[shape("plaque", PLAQUE)])) == [40]


def test_a_scanners_own_json_is_not_overwritten(folder):
    (folder / "a.json").write_text('{"Manufacturer": "x"}')
    page = Page(folder)
    assert page.open()["result"]["notices"] == []
    assert gsm(page.save(shapes=[shape("plaque", PLAQUE)])) == [40]
    assert stored(folder / "a.json") == {"Manufacturer": "x"}
    assert plaquecp.extract(folder).outline.tolist() == ["a.png.json"]


def test_scans_of_one_stem_get_a_file_each(folder):
    write(folder / "a.bmp", pixels())
    page = Page(folder)
    page.save("a.png", shapes=[shape("plaque", PLAQUE)])
    page.save("a.bmp", shapes=[shape("plaque", WALL)])
    assert plaquecp.extract(folder).set_index("id").clinical_gsm.to_dict() == {
        "a.bmp": 60,
        "a.png": 40,
    }


def test_a_stale_revision_cannot_save(folder):
    page = Page(folder)
    stale = page.open()
    page.save(patient="first")
    answer = page.ask("save", "a", stale | {"work": stale["work"] | {"patient": "second"}})
    assert answer.status_code == 409
    assert stored(folder / "a.json")["plaquecp"]["patient"] == "first"


def test_a_save_whose_answer_was_lost_can_be_repeated(folder):
    page = Page(folder)
    scan = page.open()
    assert [page.ask("save", "a", scan).status_code for _ in range(2)] == [200, 200]


def test_a_full_disk_is_reported_and_spares_the_earlier_file(folder, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    page = Page(folder)
    page.save(patient="first")
    scan = page.open()
    monkeypatch.setattr("os.fsync", full)
    answer = page.ask("save", "a", scan | {"work": scan["work"] | {"patient": "second"}})
    assert answer.json["error"].endswith("a.json: No space left on device.")
    assert stored(folder / "a.json")["plaquecp"]["patient"] == "first"


@pytest.mark.parametrize(
    "fault",
    [{"shapes": 3}, {"px_per_mm": -1}, {"patient": 5}, {"shapes": [shape("plaque", [[1, None]])]}],
)
def test_malformed_work_is_refused(folder, fault):
    page = Page(folder)
    scan = page.open()
    assert page.ask("save", "a", scan | {"work": scan["work"] | fault}).status_code == 400
    assert not (folder / "a.json").exists()


def test_a_loop_is_measured_on_its_saved_frame(folder):
    write_loop(folder / "loop.tif")
    page = Page(folder)
    assert page.open("loop")["result"]["notices"] == []
    assert gsm(page.save("loop", shapes=[shape("plaque", PLAQUE)], frame=3)) == [60]
    assert page.open("loop")["frame"] == 3
    assert plaquecp.extract(folder / "loop.tif").clinical_gsm.tolist() == [60]


def test_a_cut_out_keeps_its_outline_when_it_is_given_a_label(folder):
    write(folder / "a.png", np.dstack([pixels()] * 3 + [mask(PLAQUE)]))
    page = Page(folder, px_per_mm=20)
    before = measures(page.open()["result"])
    assert before[0]["clinical_area_mm2"] == 10
    assert measures(page.save(label="symptomatic")) == before


def test_a_card_says_why_a_number_is_missing(folder):
    (card,) = Page(folder).save(shapes=[shape("plaque", PLAQUE)], px_per_mm=20)["plaques"]
    assert card["remarks"] == ["Not normalized: mark blood and adventitia.", "No lumen is marked."]
