"""The page in Chromium."""

import csv
import io
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.annotate import driver
from tests.annotate.study import (
    ADVENTITIA,
    BLOOD,
    LUMEN,
    PLAQUE,
    WALL,
    box,
    mask,
    points,
    stored,
    write,
    write_loop,
)


def test_from_a_raw_scan_to_extract_through_a_reload_and_a_killed_server(folder, visit, run):
    with driver.command(folder) as (process, address):
        tab = visit(address)
        tab.drag(*BLOOD[::2])
        tab.drag(*ADVENTITIA[::2])
        tab.wheel((110, 80), -100)
        tab.wheel((90, 70), -100)
        assert tab.text("#zoom") != "100%"
        tab.click(*PLAQUE, PLAQUE[0])
        tab.press("f", "o")
        tab.click(*LUMEN)
        tab.press("Enter", "s")
        tab.click((190, 20), (190, 120))
        tab.page.fill("#mm", "5")
        tab.press("Enter")
        tab.page.fill("#patient", "007")
        tab.page.select_option("#side", "left")
        tab.page.fill("#label", "symptomatic")
        tab.settle()
        shapes, numbers = tab.shapes(), tab.numbers()
        tab.page.reload()
        tab.settle()
        assert [one["points"] for one in tab.shapes()] == [one["points"] for one in shapes]
        assert tab.numbers() == numbers
        expect(tab.page.locator("#patient")).to_have_value("007")
        expect(tab.page.locator("#count")).to_have_text("1 of 1 done")
        process.kill()
        process.wait()
        tab.page.fill("#patient", "008")
        expect(tab.page.locator("#cause")).to_contain_text("Not saved: plaquecp annotate does not")
    (row,) = csv.DictReader(io.StringIO(run("extract", folder).stdout))
    assert {name: float(row[name]) for name in numbers} == numbers
    assert (row["patient"], row["side"], row["label"]) == ("007", "left", "symptomatic")
    # The black square of 1 mm² loses its corners when narrow channels are cut.
    assert list(numbers.values()) == pytest.approx([60, 10, 0.99], abs=0.01)


def test_the_numbers_follow_a_drag_before_it_ends(outlined, folder):
    outlined.drag((160, 100), (160, 140), release=False)
    expect(outlined.page.locator("dd").nth(1)).to_have_text("15")
    assert points(folder) == PLAQUE


def test_points_are_added_removed_undone_and_redone(outlined, folder):
    outlined.drag((110, 60), (110, 40))
    assert points(folder) == [PLAQUE[0], [110, 40], *PLAQUE[1:]]
    outlined.click(PLAQUE[2], count=2)
    outlined.settle()
    assert PLAQUE[2] not in points(folder)
    outlined.press("Control+z", "Control+z")
    assert points(folder) == PLAQUE
    outlined.press("Control+Shift+z")
    assert outlined.area() == pytest.approx(12.5, abs=0.02)


def test_a_selected_outline_moves_and_is_deleted(outlined, folder):
    outlined.click((110, 80))
    with outlined.holding("Shift"):
        outlined.drag((110, 80), (120, 85))
    assert points(folder) == box(70, 65, 170, 105)
    outlined.press("Delete")
    assert stored(folder / "a.json")["shapes"] == []


@pytest.mark.parametrize("way", [1, -1])
def test_a_stretch_is_redrawn_in_either_direction(outlined, way):
    outlined.press("r")
    outlined.drag(*[(80, 60), (80, 40), (120, 40), (120, 60)][::way])
    assert outlined.area() == 12
    outlined.drag(*[(140, 60), (140, 80), (160, 80)][::way])
    assert outlined.area() == 11


def test_a_freehand_loop_closes_itself_and_bends_when_pulled(visit):
    tab = visit()
    angles = np.linspace(0, 6.2, 60)
    tab.press("p")
    tab.drag(*np.c_[100 + 40 * np.cos(angles), 70 + 40 * np.sin(angles)].tolist(), steps=1)
    assert tab.area() == pytest.approx(np.pi * 2**2, rel=0.01)
    before = np.array(tab.shapes()[0]["points"])
    tab.drag(before[30].tolist(), (before[30] - [10, 0]).tolist())
    moved = (before - tab.shapes()[0]["points"])[:, 0]
    assert moved[30] == pytest.approx(10, abs=0.1)
    assert moved[30] > moved[32] > 0 == moved[0]


def test_snapped_clicks_go_around_a_corner(folder, visit):
    speckle = np.random.default_rng(0).integers(20, 26, (150, 200), np.uint8)
    write(folder / "a.png", mask(PLAQUE) // 4 + speckle)
    tab = visit()
    assert tab.shapes() == []  # Without the speckle it would open as a cut-out, already outlined.
    tab.press("p", "m")
    corners_left_out = [(110, 60), (160, 80), (110, 100), (60, 80), (110, 60)]
    tab.click(*corners_left_out)
    expect(tab.page.locator("#shapes li")).to_have_count(1)
    tab.settle()
    assert tab.area() == pytest.approx(10, rel=0.15)  # Straight lines would give 5.


def test_a_scan_that_is_left_at_once_is_listed_as_done(folder, visit):
    shutil.copy(folder / "a.png", folder / "b.png")
    tab = visit()
    tab.drag(*BLOOD[::2])
    tab.drag(*ADVENTITIA[::2])
    tab.click(*PLAQUE)
    tab.page.keyboard.press("t")
    expect(tab.page.locator("#name")).to_have_text("b")
    expect(tab.page.locator("#count")).to_have_text("1 of 2 done")


def test_an_open_outline_is_kept_on_going_to_the_next_scan(folder, visit):
    shutil.copy(folder / "a.png", folder / "b.png")
    tab = visit()
    tab.press("p")
    tab.click(*PLAQUE, (5, 5))
    tab.page.keyboard.press("Backspace")
    tab.page.keyboard.press("ArrowRight")
    expect(tab.page.locator("#name")).to_have_text("b")
    assert points(folder) == PLAQUE and not (folder / "b.json").exists()
    tab.page.keyboard.press("t")
    expect(tab.page.locator("#name")).to_have_text("a")
    tab.press("Control+z")
    assert stored(folder / "a.json")["shapes"] == []


@pytest.mark.parametrize("choice, kept", [("Keep mine", WALL), ("Load theirs", PLAQUE)])
def test_two_tabs_must_choose(folder, visit, choice, kept):
    first = visit()
    second = visit(first.page.url)
    first.outline(*PLAQUE)
    second.outline(*WALL)
    assert "changed in another tab" in second.text("#cause")
    assert points(folder) == PLAQUE
    second.page.get_by_text(choice).click()
    expect(second.page.locator("#saved")).to_have_text("Saved")
    assert points(folder) == np.round(second.shapes()[0]["points"]).tolist() == kept


def test_a_failed_save_is_shown_holds_the_scan_and_is_tried_again(folder, visit, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    shutil.copy(folder / "a.png", folder / "b.png")
    tab = visit()
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        tab.outline(*PLAQUE)
        expect(tab.page.locator("#cause")).to_contain_text("No space left")
        with tab.page.expect_response("**/save?*"):
            tab.page.keyboard.press("ArrowRight")
    expect(tab.page.locator("#saved")).to_have_text("Saved")
    assert tab.text("#name") == "a" and points(folder) == PLAQUE


def test_an_unreadable_scan_gets_a_message_and_the_next_works(folder, visit):
    name = "0 <b>50% & #é+"
    (folder / f"{name}.png").write_bytes((folder / "a.png").read_bytes()[:100])
    tab = visit()
    assert tab.text("#problem").startswith(f"{name}.png: ") and "is damaged" in tab.text("#problem")
    tab.page.keyboard.press("PageDown")
    expect(tab.page.locator("#problem")).to_be_hidden()
    tab.outline(*PLAQUE)
    assert tab.area() == 10
    tab.page.get_by_role("link", name=name).click()
    expect(tab.page.locator("#name")).to_have_text(name)


def test_outlines_stay_on_their_frame_until_they_are_moved(folder, visit):
    (folder / "a.png").unlink()
    write_loop(folder / "a.tif")
    tab = visit()
    tab.press(".")
    tab.outline(*PLAQUE)
    tab.press(".")
    assert "frame 2" in tab.text("#elsewhere") and tab.numbers()["clinical_gsm"] == 50
    tab.page.click("#adopt")
    tab.settle()
    assert tab.numbers()["clinical_gsm"] == 60
    assert stored(folder / "a.json")["plaquecp"]["frame"] == 3


def test_what_a_case_list_sets_is_shown_and_cannot_be_typed_over(folder, visit):
    (folder / "cases.csv").write_text("image,patient,blood,adventitia\na.png,P9,0,190\n")
    tab = visit()
    expect(tab.page.locator("#patient")).to_be_disabled()
    expect(tab.page.locator("#patient")).to_have_value("P9")
    tab.press("b")
    tab.drag(*BLOOD[::2])
    assert "blood sample is NOT used" in tab.text("#notices")


def test_a_long_list_holds_only_the_rows_in_sight(folder, visit):
    for number in range(300):
        (folder / f"b{number:03}.png").hardlink_to(folder / "a.png")
    tab = visit()
    expect(tab.page.locator("#count")).to_have_text("0 of 301 done")
    assert tab.page.locator("#rows a").count() < 40
    tab.page.fill("#filter", "B299")
    tab.page.get_by_role("link").click()
    expect(tab.page.locator("#name")).to_have_text("b299")
