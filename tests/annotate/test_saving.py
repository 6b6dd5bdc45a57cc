"""What the page calls saved is what the reader meant, and what it calls done is measured."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import plaquecp
from tests.annotate import driver
from tests.annotate.study import (
    ADVENTITIA,
    BLOOD,
    LUMEN,
    PLAQUE,
    WALL,
    Page,
    details,
    labels,
    samples,
    saved_shapes,
    shape,
)


@pytest.fixture
def two_scans(folder):
    shutil.copy(folder / "a.png", folder / "b.png")


def test_keys_after_picking_a_side_are_the_pages(two_scans, folder, visit):
    tab = visit()
    tab.page.focus("#side")
    tab.page.select_option("#side", "left")
    tab.press("r")
    assert tab.state()["tool"] == "redraw"
    for key in ("ArrowDown", "End", "r", "ArrowRight"):
        tab.page.focus("#side")  # As after picking the same side again.
        tab.press(key)
    expect(tab.page.locator("#name")).to_have_text("b")
    assert details(folder)["side"] == "left"


def test_the_field_with_the_cursor_follows_the_other_tab(folder, visit):
    first = visit()
    first.page.fill("#patient", "P1")
    first.settle()
    second = visit(first.page.url)
    second.page.fill("#patient", "P2")
    second.settle()
    first.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(first.page.locator("#patient")).to_have_value("P2")
    first.press("7")
    assert details(folder)["patient"] == "P27"


@pytest.mark.parametrize("choice, patient", [("Keep mine", "P2"), ("Load theirs", "P1")])
def test_a_choice_between_tabs_is_only_about_what_both_changed(
    outlined, folder, visit, choice, patient
):
    second = visit(outlined.page.url)
    outlined.press("o")
    outlined.click(*LUMEN)
    outlined.press("Enter")
    outlined.page.fill("#patient", "P1")
    outlined.settle()
    second.page.fill("#patient", "P2")
    expect(second.page.locator("#cause")).to_contain_text("Not saved: the patient also changed")
    second.page.get_by_text(choice).click()
    expect(second.page.locator("#saved")).to_have_text("Saved")
    expect(second.page.locator("#patient")).to_have_value(patient)
    assert (labels(folder), details(folder)["patient"]) == (["plaque", "lumen"], patient)


def test_two_tabs_work_is_joined_and_undo_spares_the_others(outlined, folder, visit):
    second = visit(outlined.page.url)
    outlined.outline(*WALL)
    second.press("b")
    second.drag(*BLOOD[::2])
    assert labels(folder) == ["plaque", "plaque 2", "blood"]
    second.press("Control+z")
    assert saved_shapes(folder) == [("plaque", PLAQUE), ("plaque 2", WALL)]


def test_a_decimal_comma_is_read_and_needs_no_enter(outlined, folder):
    outlined.page.locator("#px_per_mm").press_sequentially("14,5")
    outlined.settle()
    assert details(folder)["px_per_mm"] == 14.5
    outlined.press("Enter", "s")
    outlined.click((190, 5), (190, 139))
    outlined.page.keyboard.type("6,7")
    outlined.press("Enter")
    assert details(folder)["px_per_mm"] == pytest.approx(20, abs=0.01)


def test_a_scale_that_cannot_be_saved_says_so_and_holds_the_scan(two_scans, folder, visit):
    Page(folder).save(px_per_mm=15)
    tab = visit()
    for text in ("2000", "0,05", "1.234,5", "14 mm"):
        tab.page.locator("#px_per_mm").select_text()
        tab.page.keyboard.type(text)
        tab.flush()
        tab.press("Enter", "PageDown")
        expect(tab.page.locator("#mistyped")).to_be_visible()
        assert (tab.text("#saved"), tab.text("#name")) == ("Not saved", "a")
    tab.press("Escape")
    expect(tab.page.locator("#saved")).to_have_text("Saved")
    expect(tab.page.locator("#px_per_mm")).to_have_value("15")
    assert details(folder)["px_per_mm"] == 15


@pytest.mark.parametrize("tab_stays", [True, False])
def test_work_outlives_a_restart_of_the_server(two_scans, folder, visit, tab_stays):
    Page(folder).save("b", shapes=[*samples(), shape("plaque", PLAQUE)])
    with driver.command(folder) as (_, address):
        tab = visit(address)
        expect(tab.page.locator("#count")).to_have_text("1 of 2 done")
    tab.press("ArrowRight")
    expect(tab.page.locator("#hint")).to_contain_text("does not answer")
    tab.outline(*PLAQUE)
    expect(tab.page.locator("#cause")).to_contain_text("This browser keeps your work")
    assert (tab.text("#name"), tab.text("#count")) == ("a", "1 of 2 done")
    assert tab.page.locator("#rows .problem").count() == 0
    if not tab_stays:
        tab.page.close()
    with driver.command(folder) as (_, again):
        assert again != address and urlsplit(again).port == urlsplit(address).port
        new = visit(again)
        expect(new.page.locator("#saved")).to_have_text("Saved")
        assert saved_shapes(folder) == [("plaque", PLAQUE)]
        if tab_stays:
            expect(tab.page.locator("#saved")).to_have_text("Saved")
            tab.outline(*WALL)
            assert labels(folder) == ["plaque", "plaque 2"]
        assert not any("draft" in key for key in new.page.evaluate("Object.keys(localStorage)"))


def test_unsaved_work_stays_out_of_another_study_on_the_same_port(folder, visit, tmp_path):
    other = shutil.copytree(folder, tmp_path / "other")
    with driver.command(folder) as (_, address):
        tab = visit(address)
    tab.outline(*PLAQUE)
    with driver.serving(other, port=urlsplit(address).port) as elsewhere:
        assert visit(elsewhere).shapes() == []
        expect(tab.page.locator("#cause")).to_contain_text("was started again")
    assert labels(other) == []


def test_a_scan_that_extract_refuses_is_not_done(two_scans, folder, visit):
    swapped = [shape("blood", ADVENTITIA), shape("adventitia", BLOOD)]
    Page(folder).save("a", shapes=[*samples(), shape("plaque", PLAQUE)])
    Page(folder).save("b", shapes=[*swapped, shape("plaque", PLAQUE)])
    with pytest.warns(UserWarning):
        assert plaquecp.extract(folder, families="clinical").clinical_gsm.count() == 1
    tab = visit()
    expect(tab.page.locator("#count")).to_have_text("1 of 2 done")
    expect(tab.page.locator("#rows .problem")).to_have_text("b")
    tab.press("t")
    expect(tab.page.locator(".card .error")).to_contain_text("swapped")
    assert tab.text("#count") == "1 of 2 done"
    for key, corners in (("b", BLOOD), ("a", ADVENTITIA)):
        tab.press(key)
        tab.drag(*corners[::2])
    expect(tab.page.locator("#count")).to_have_text("2 of 2 done")


def test_the_numbers_in_view_are_those_of_the_plaque_in_hand(folder, visit):
    Page(folder).save(shapes=[*samples(), shape("plaque", PLAQUE)])
    tab = visit(size=(1366, 650))  # What a screen of 1366 × 768 leaves to the page.
    tab.outline(*WALL)
    for name, gsm, inside in [("plaque 2", 100, (180, 110)), ("plaque", 60, (110, 80))]:
        tab.click(inside)
        assert tab.text(".card[aria-current=true] h3") == name
        assert tab.numbers()["clinical_gsm"] == gsm
        current, other = (
            tab.page.locator(f".card[aria-current={s}] dl") for s in ("true", "false")
        )
        expect(current).to_be_in_viewport(ratio=1)
        assert current.bounding_box()["y"] < other.bounding_box()["y"]
