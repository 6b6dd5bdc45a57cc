"""Running the command, and working its page in Chromium as a user does."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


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


class Tab:
    """Points are in the scan's pixels."""

    def __init__(self, browser, address, width=1280, height=800):
        self.page = browser.new_page(viewport={"width": width, "height": height})
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.goto(address)
        self.settle()

    def settle(self):
        """Wait until a scan is open, the work is saved or has failed to be, and is measured."""
        self.page.locator("#name:not(:empty)").wait_for()
        done = "#saved[data-state=failed], aside:has(#results[aria-busy=false]) #saved"
        self.page.locator(done).wait_for(state="attached")

    def on_screen(self, point):
        return self.page.evaluate(
            """async (point) => {
                const [x, y] = (await import("./view.js")).toScreen(point);
                const box = document.querySelector("canvas").getBoundingClientRect();
                return [box.left + x, box.top + y];
            }""",
            point,
        )

    def click(self, *points, count=1):
        for point in points:
            self.page.mouse.click(*self.on_screen(point), click_count=count)

    def drag(self, *points, steps=4, release=True):
        self.page.mouse.move(*self.on_screen(points[0]))
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*self.on_screen(point), steps=steps)
        if release:
            self.page.mouse.up()
            self.settle()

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
        """The first plaque's measures, in full, by their columns in a feature table."""
        cells = self.page.locator(".card").first.locator("dd").all()
        titles = {cell.get_attribute("data-measure"): cell.get_attribute("title") for cell in cells}
        return {name: float(title) if title else None for name, title in titles.items()}

    def shapes(self):
        return self.page.evaluate("import('./state.js').then(({ state }) => state.work.shapes)")
