"""The lumen by one click, and the last scan's scale by one key."""

import numpy as np
import pytest
from playwright.sync_api import expect

import plaquecp
from tests.annotate.study import PLAQUE, Page, box, details, labels, samples, shape

COUNT_ACTIONS = """() => {
    window.actions = 0;
    for (const kind of ["pointerdown", "keydown", "wheel"]) {
        addEventListener(kind, () => actions++, { capture: true });
    }
}"""
TICK_ROWS = """async (x) => {
    const { toScreen, view } = await import("./view.js");
    await new Promise(requestAnimationFrame);
    const canvas = document.querySelector("canvas");
    const left = Math.round(toScreen([x, 0])[0]) - 18;
    const { data } = canvas.getContext("2d").getImageData(left, 0, 1, canvas.height);
    const isViolet = (y) => data[4 * y + 2] > data[4 * y + 1] + 30;
    const rows = [...Array(canvas.height).keys()].filter(isViolet);
    return rows.map((y) => (y + 0.5 - view.y) / view.zoom);
}"""


def black_area(tab):
    tab.settle()
    return tab.numbers()["clinical_jba_mm2"]


def mark_real_scan(tab, outline):
    tab.drag((380, 265), (430, 295))
    tab.drag((520, 168), (560, 178))
    tab.click(*outline, outline[0])


def test_a_second_real_scan_takes_at_most_20_actions(carotid, folder, visit):
    tab = visit(size=(1366, 768), px_per_mm=None)
    mark_real_scan(tab, carotid)
    tab.press("o")
    tab.click((125, 424), (100, 290), (650, 260), (606, 407), (340, 370))
    tab.press("Enter", "s")
    tab.click((668, 222), (668, 490))
    tab.press("Enter")
    by_hand = tab.numbers()

    tab.page.evaluate(COUNT_ACTIONS)
    tab.press("t")
    expect(tab.page.locator("#name")).to_have_text("b")
    mark_real_scan(tab, carotid)
    tab.click((340, 280))
    tab.press("u")
    assert tab.page.evaluate("actions") <= 20

    assert tab.numbers() == by_hand and all(by_hand.values())
    row = plaquecp.extract(folder, families="clinical").set_index("id").loc["b"]
    assert row[list(by_hand)].to_dict() == by_hand
    # The ruler has a mark every 5 mm, and so has the page a long tick.
    ticks = np.array(tab.page.evaluate(TICK_ROWS, 668))
    assert all(np.abs(ticks - mark).min() < 2 for mark in (87, 222, 356, 490))


def test_the_last_scale_never_replaces_a_scans_own(carotid, folder, visit):
    Page(folder).save("a", px_per_mm=15)
    Page(folder).save("b", px_per_mm=30)
    tab = visit(px_per_mm=None)
    tab.press("ArrowRight")
    expect(tab.page.locator("#name")).to_have_text("b")
    tab.press("u")
    assert details(folder, "b")["px_per_mm"] == 30


@pytest.mark.parametrize("way", [1, -1])
def test_the_black_area_is_that_of_the_side_clicked(folder, visit, way):
    Page(folder).save(shapes=[*samples(), shape("plaque", PLAQUE[::way])])
    tab = visit()
    tab.press("l")
    tab.click((190, 80))
    assert black_area(tab) is None and "above or below" in tab.text("#hint")
    tab.click((130, 30))
    assert black_area(tab) == pytest.approx(0.99, abs=0.01)  # The black square is at the top.
    tab.press("l")
    tab.click((130, 130))
    assert black_area(tab) == 0 and labels(folder).count("lumen") == 1


def test_the_band_follows_its_plaque_also_after_a_reload(folder, visit):
    Page(folder).save(shapes=[*samples(), shape("plaque", box(60, 85, 160, 100))])
    tab = visit()
    tab.press("l")
    tab.click((130, 30))
    assert black_area(tab) == 0
    tab.reload()
    tab.drag((60, 85), PLAQUE[0])
    tab.drag((160, 85), PLAQUE[1])
    assert black_area(tab) == pytest.approx(0.99, abs=0.01)
    tab.page.get_by_label("Delete plaque").click()
    tab.settle()
    assert labels(folder) == ["blood", "adventitia"]


def test_a_lumen_drawn_by_hand_takes_the_bands_place(outlined, folder):
    outlined.press("l")
    outlined.click((130, 30))
    outlined.press("o")
    outlined.click(*box(120, 40, 150, 65))
    outlined.press("Enter")
    assert labels(folder) == ["plaque", "lumen"] and black_area(outlined) == 0
