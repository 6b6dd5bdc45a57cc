"""Running the command, and working its page in Chromium as a user does."""

import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager

from werkzeug.serving import make_server

from plaquecp.annotate.folder import Folder
from plaquecp.annotate.server import create_app
from plaquecp.pipeline.job import Job

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# The page's own modules stay those of its first address, which a restart changes.
ON_SCREEN = """async (points) => {
    window.first ??= location.href;
    const { toScreen } = await import(new URL("view.js", first));
    const box = document.querySelector("canvas").getBoundingClientRect();
    return points.map(toScreen).map(([x, y]) => [box.left + x, box.top + y]);
}"""
STATE = """async () => {
    window.first ??= location.href;
    const { work, selected, tool } = (await import(new URL("state.js", first))).state;
    return { work, selected, tool };
}"""
FLUSHED = """async () => {
    window.first ??= location.href;
    await (await import(new URL("saver.js", first))).flush();
}"""
SETTLED = """() => Boolean(document.querySelector("#name:not(:empty)") && document.querySelector(
    "#saved[data-state=failed], aside:has(#results[aria-busy=false]) #saved"
))"""


def chromium_path():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
        yield browser
        browser.close()


@contextmanager
def command(folder, *options):
    """`plaquecp annotate` in a process of its own. Gives the process and the printed address."""
    words = [sys.executable, "-m", "plaquecp", "annotate", folder, "--no-browser", *options]
    with subprocess.Popen(list(map(str, words)), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


@contextmanager
def serving(folder, token="token", port=0, predictor=None, **job):
    """Serve a folder from this process. Gives the address."""
    app = create_app(Folder(folder), Job(**job), token, predictor)
    server = make_server("127.0.0.1", port, app, True)
    thread = threading.Thread(target=server.serve_forever, args=[0.02])
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}/{token}/"
    finally:
        server.shutdown()
        thread.join()


class Tab:
    """Points are in the scan's pixels."""

    def __init__(self, browser, address, width=1280, height=800):
        self.page = browser.new_page()
        self.page.set_viewport_size({"width": width, "height": height})
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(address)
        self.settle()

    def settle(self):
        """Wait until a scan is open, the work is saved or has failed to be, and is measured."""
        self.page.wait_for_function(SETTLED, polling=5)

    def flush(self):
        """Wait for a save that is under way, which "Not saved" hides."""
        self.page.evaluate(FLUSHED)

    def reload(self):
        self.page.reload()
        self.settle()

    def on_screen(self, point):
        return self.places([point])[0]

    def places(self, points):
        return self.page.evaluate(ON_SCREEN, [list(point) for point in points])

    def click(self, *points, count=1):
        for place in self.places(points):
            self.page.mouse.click(*place, click_count=count)

    def drag(self, *points, steps=2, release=True):
        first, *others = self.places(points)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for place in others:
            self.page.mouse.move(*place, steps=steps)
        if release:
            self.release()

    def release(self):
        self.page.mouse.up()
        self.settle()

    @contextmanager
    def holding(self, key):
        self.page.keyboard.down(key)
        yield
        self.page.keyboard.up(key)

    def wheel(self, point, turn):
        before = self.text("#zoom")
        self.page.mouse.move(*self.on_screen(point))
        self.page.mouse.wheel(0, turn)
        self.page.locator(f"#zoom:not(:text-is('{before}'))").wait_for()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def outline(self, *points):
        self.press("p")
        self.click(*points)
        self.press("Enter")

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    def numbers(self):
        """The current plaque's measures, in full, by their columns in a feature table."""
        titles = self.page.locator(".card[aria-current=true] dd").evaluate_all(
            "cells => cells.map(cell => [cell.dataset.measure, cell.title])"
        )
        return {name: float(title) if title else None for name, title in titles}

    def area(self):
        return self.numbers()["clinical_area_mm2"]

    def state(self):
        return self.page.evaluate(STATE)

    def shapes(self):
        return self.state()["work"]["shapes"]
