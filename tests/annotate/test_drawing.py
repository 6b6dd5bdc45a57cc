"""Slips of the hand spoil no outline."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.annotate.study import (
    ADVENTITIA,
    BLOOD,
    LUMEN,
    PLAQUE,
    WALL,
    Page,
    box,
    labels,
    points,
    saved_shapes,
    shape,
)

UNTOUCHED = [("plaque", PLAQUE)]


def test_taking_back_reaches_only_the_tools_own_points(visit, folder):
    tab = visit()
    tab.outline(*PLAQUE)
    for key in ("Backspace", "Control+z", "Delete"):
        tab.press("s")
        tab.click((190, 20))
        assert "second mark" in tab.text("#hint")
        tab.press(key)
        assert "Click a mark" in tab.text("#hint")
    tab.press("p")
    tab.click(*WALL[:2])
    tab.press(*["Backspace"] * 4, "Delete", "e")
    tab.click((110, 80))
    tab.press("Backspace")
    assert saved_shapes(folder) == UNTOUCHED


def test_undo_during_a_drag_ends_only_the_drag(visit, folder):
    tab = visit()
    tab.outline(*PLAQUE)
    tab.drag(PLAQUE[2], (170, 120), release=False)
    tab.press("Control+z")
    tab.release()
    assert saved_shapes(folder) == UNTOUCHED


def test_a_deep_redraw_replaces_the_border_that_it_started_on(outlined, folder):
    outlined.press("r")
    outlined.drag((70, 60), (70, 92), (150, 92), (150, 60), release=False)
    # A notch of 80 × 32 pixels, at 400 to the mm², shows before the stroke ends.
    expect(outlined.page.locator("dd").nth(1)).to_have_text("3.6")
    assert saved_shapes(folder) == UNTOUCHED
    outlined.release()
    assert outlined.area() == 3.6 and [60, 100] in points(folder)


def test_lowering_the_real_plaques_top_keeps_its_bottom(carotid, folder, visit):
    Page(folder).save(shapes=[shape("plaque", carotid)])
    tab = visit()
    before = tab.area()
    tab.press("r")
    tab.drag((160, 375), (195, 405), (255, 383), (338, 371), (441, 380), (530, 400), (560, 382))
    assert tab.area() < before / 2
    assert all(corner in points(folder) for corner in carotid[7:])
    assert carotid[3] not in points(folder)


@pytest.mark.parametrize("border, area", [((110, 60), 3.75), ((110, 100), 6.25)])
def test_a_redraw_from_end_to_end_asks_which_border_goes(outlined, folder, border, area):
    outlined.press("r")
    outlined.drag((60, 85), (110, 85), (160, 85))
    assert "either border" in outlined.text("#hint") and saved_shapes(folder) == UNTOUCHED
    outlined.click(border)
    outlined.settle()
    assert outlined.area() == area


def test_a_redraw_that_ends_away_from_the_outline_changes_nothing(outlined, folder):
    outlined.press("r")
    outlined.drag((80, 60), (90, 20), (120, 20))
    assert "End the stroke" in outlined.text("#hint") and saved_shapes(folder) == UNTOUCHED


def test_blood_that_is_undone_or_deleted_is_drawn_again_as_blood(visit, folder):
    tab = visit()
    tab.drag(*WALL[::2])
    tab.press("Control+z")
    tab.drag(*BLOOD[::2])
    assert saved_shapes(folder) == [("blood", BLOOD)]
    tab.page.get_by_label("Delete blood").click()
    tab.drag(*BLOOD[::2])
    tab.drag(*ADVENTITIA[::2])
    tab.press("Control+z")
    tab.drag(*ADVENTITIA[::2])
    assert saved_shapes(folder) == [("blood", BLOOD), ("adventitia", ADVENTITIA)]


def test_a_drag_inside_the_selected_plaque_pans(outlined, folder):
    outlined.click((110, 80))
    outlined.press(*"+++++")
    before = outlined.on_screen((110, 80))
    outlined.drag((110, 80), (120, 85))
    assert outlined.on_screen((100, 75)) == pytest.approx(before, abs=1)
    assert saved_shapes(folder) == UNTOUCHED


def test_an_outline_stops_whole_at_the_pictures_edge(outlined, folder):
    with outlined.holding("Shift"):
        outlined.drag((70, 70), (195, 145))
    assert points(folder) == box(100, 110, 200, 150) and outlined.area() == 10


@pytest.mark.parametrize(
    "tool, stroke", [("e", [(110, 60), (110, 50)]), ("r", [(90, 60), (110, 50), (130, 60)])]
)
def test_the_shared_border_is_the_plaques_just_after_the_lumen(outlined, folder, tool, stroke):
    outlined.press("o")
    outlined.click(*LUMEN)
    outlined.press("Enter", tool)
    outlined.drag(*stroke)
    drawn = dict(saved_shapes(folder))
    assert [110, 50] in drawn["plaque"] and drawn["lumen"] == LUMEN


def test_a_stray_click_or_slip_does_not_spoil_a_sample(visit, folder):
    tab = visit()
    tab.click((100, 10))
    tab.drag(*BLOOD[::2])
    assert saved_shapes(folder) == [("blood", BLOOD)]
    tab.press("b")
    tab.drag((100, 10), (102, 12))
    tab.drag((100, 10), (140, 10.5))
    assert "too thin" in tab.text("#hint")
    tab.press("e")
    assert saved_shapes(folder) == [("blood", BLOOD)]


def test_freehand_stays_open_until_it_is_back_at_its_start(visit, folder):
    tab = visit()
    tab.press("p")
    tab.drag(*PLAQUE, (60, 80))
    assert labels(folder) == []
    tab.drag((60, 78), (60, 61))
    assert tab.area() == pytest.approx(10, abs=0.02) and labels(folder) == ["plaque"]


def test_an_eight_a_hairline_and_a_second_copy_are_refused(outlined, folder):
    slips = {
        "crosses itself": [(20, 10), (120, 40), (120, 10), (20, 40)],
        "too thin": [(20, 20), (120, 20), (170, 21), (70, 22)],
        "lies over “plaque”": box(62, 58, 158, 103),
    }
    for reason, corners in slips.items():
        outlined.outline(*corners)
        assert reason in outlined.text("#hint") and outlined.page.locator(".card").count() == 1
        outlined.press("e")
        assert saved_shapes(folder) == UNTOUCHED
    outlined.drag(PLAQUE[1], (100, 140))
    assert "crosses itself" in outlined.text("#hint") and saved_shapes(folder) == UNTOUCHED


def test_an_outline_that_cannot_be_closed_holds_the_scan_once(folder, visit):
    shutil.copy(folder / "a.png", folder / "b.png")
    tab = visit()
    tab.press("p")
    tab.click(*PLAQUE, (110, 20), (130, 130))
    tab.press("ArrowRight")
    expect(tab.page.locator("#hint")).to_contain_text("could not be closed")
    tab.press("Control+z", "Backspace", "Backspace", "Enter")
    assert saved_shapes(folder) == UNTOUCHED


def test_a_freehand_line_may_run_a_little_past_its_start(visit):
    tab = visit()
    tab.press("p")
    tab.drag((70, 60), *PLAQUE[1:], PLAQUE[0], (72, 59), (80, 62))
    tab.press("Enter")
    assert tab.area() == pytest.approx(10, abs=0.1) and len(tab.shapes()) == 1


def test_undo_brings_back_what_escape_dropped(visit, folder):
    tab = visit()
    tab.press("p")
    tab.click(*PLAQUE[:3])
    tab.press("Escape", "e", "Control+z")
    tab.click(PLAQUE[3], PLAQUE[0])
    tab.settle()
    assert saved_shapes(folder) == UNTOUCHED


def test_delete_spares_a_point_that_the_pointer_has_left(outlined, folder):
    outlined.page.mouse.move(*outlined.on_screen(PLAQUE[0]))
    outlined.page.hover("#count")
    outlined.press("Delete")
    assert saved_shapes(folder) == UNTOUCHED


def test_delete_on_a_point_removes_that_point_alone(folder, visit):
    roof, keel = [110, 40], [110, 120]
    Page(folder).save(shapes=[shape("plaque", np.insert(PLAQUE, [1, 3], [roof, keel], 0).tolist())])
    tab = visit()
    tab.click(roof)
    tab.page.mouse.move(*tab.on_screen((10, 10)))
    tab.press("Delete", "Delete")
    tab.click((110, 80))
    tab.page.mouse.move(*tab.on_screen(keel))
    tab.press("Delete", "Delete")
    assert saved_shapes(folder) == UNTOUCHED
