"""How promptly the outlining page opens a folder and follows an edit, in Chromium.

python benchmarks/annotate.py [--quick]
"""

import json
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import timing

sys.path.insert(0, str(timing.ROOT))

from tests.annotate import driver

QUICK = "--quick" in sys.argv
SIZES, OPENINGS, EDITS = ((2, 20), 1, 3) if QUICK else ((20, 2000), 5, 40)

# From an input event to the first frame after the page has shown the server's answer.
STOPWATCH = """async () => {
    const { on } = await import("./state.js");
    window.watch = (input, answer) => {
        window.lap = new Promise((done) => addEventListener(input, ({ timeStamp }) => {
            on(answer, () => requestAnimationFrame(() => done(performance.now() - timeStamp)));
        }, { once: true, capture: true }));
    };
}"""


def make_study(folder, count):
    """Copies of the real carotid scan. Every other one is outlined, starting with the first."""
    source = timing.real_data() / "carotid"
    plaque = [
        [float(v) for v in line.split(",")] for line in (source / "scan.txt").read_text().split()
    ]
    outlines = {
        "plaque": plaque,
        "blood": [[380, 265], [430, 265], [430, 295], [380, 295]],
        "adventitia": [[520, 168], [560, 168], [560, 178], [520, 178]],
        "lumen": [[100, 290], [650, 260], [620, 420], [100, 410]],
    }
    shapes = [{"label": label, "points": points} for label, points in outlines.items()]
    document = json.dumps({"shapes": shapes, "plaquecp": {"version": 1, "px_per_mm": 20}})
    folder.mkdir()
    shutil.copy(source / "scan.bmp", folder / "0000.bmp")
    for number in range(count):
        if number:
            (folder / f"{number:04}.bmp").hardlink_to(folder / "0000.bmp")
        if number % 2 == 0:
            (folder / f"{number:04}.json").write_text(document)
    return plaque


def opening(browser, folder):
    """Seconds from the command to the first scan's numbers, and for a reload of the page."""
    page = browser.new_page()
    start = time.perf_counter()
    with driver.command(folder) as (_, address):
        page.goto(address)
        page.wait_for_selector("dd:not(:empty)")
        cold = time.perf_counter() - start
        page.wait_for_selector("#count:not(:has-text('counting'))")
        warm = page_load(page)
    page.close()
    return cold, warm


def page_load(page):
    page.add_init_script(
        """window.shown = new Promise((done) => new MutationObserver(() => {
            if (document.querySelector("dd:not(:empty)")) done(performance.now());
        }).observe(document, { childList: true, subtree: true }))"""
    )
    page.reload()
    return page.evaluate("shown") / 1000


def lap(tab, event, answer, act):
    tab.page.evaluate("([event, answer]) => watch(event, answer)", [event, answer])
    act()
    return tab.page.evaluate("lap")


def latencies(browser, folder, plaque):
    """Milliseconds for each step of a drag, each save, and each change of scan."""
    laps = {"a drag to new numbers": [], "a release to saved": [], "a key to the next scan": []}
    drags, saves, turns = laps.values()
    with driver.command(folder) as (_, address):
        tab = driver.Tab(browser, address)
        tab.page.wait_for_selector("#count:not(:has-text('counting'))")
        tab.page.evaluate(STOPWATCH)
        mouse, (x, y) = tab.page.mouse, tab.on_screen(plaque[3])
        for edit in range(EDITS):
            start, end = (y, y - 20) if edit % 2 == 0 else (y - 20, y)
            mouse.move(x, start)
            mouse.down()
            drags.append(lap(tab, "pointermove", "result", lambda end=end: mouse.move(x, end)))
            saves.append(lap(tab, "pointerup", "saved", mouse.up))
            tab.settle()
        for _ in range(min(EDITS, SIZES[0] - 1)):
            turns.append(lap(tab, "keydown", "open", lambda: tab.page.keyboard.press("PageDown")))
            tab.page.wait_for_timeout(200)
    return laps


def main():
    if not driver.chromium_path():
        sys.exit("skipped: there is no chromium on PATH")
    with tempfile.TemporaryDirectory() as scratch, driver.chromium() as browser:
        for size in SIZES:
            folder = Path(scratch, str(size))
            plaque = make_study(folder, size)
            runs = [opening(browser, folder) for _ in range(OPENINGS + 1)][1:]
            cold, warm = map(statistics.median, zip(*runs, strict=True))
            print(f"{size} scans of 736 x 560 pixels")
            print(f"  the command to the first numbers: median {cold * 1000:.0f} ms")
            print(f"  a page load to the first numbers: median {warm * 1000:.0f} ms")
            for what, laps in latencies(browser, folder, plaque).items():
                print(f"  {what}: median {statistics.median(laps):.0f} ms, most {max(laps):.0f} ms")


if __name__ == "__main__":
    main()
