"""Debian's Firefox through WebDriver BiDi. Playwright drives only a build of its own."""

import base64
import json
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.annotate.driver import ON_SCREEN, SETTLED

PATIENCE = 90  # Seconds.
KEYS = {"Enter": "\ue007", "Backspace": "\ue003", "Control": "\ue009", "ArrowRight": "\ue014"}


def firefox_path():
    return shutil.which("firefox-esr") or shutil.which("firefox")


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "Firefox did not get there"
        time.sleep(0.02)
    return value


@contextmanager
def firefox(profile):
    words = [firefox_path(), "--headless", "--no-remote", "--remote-debugging-port", "0"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    announcement = profile / "WebDriverBiDiServer.json"
    with subprocess.Popen([*words, "--profile", profile], **quiet) as process:
        try:
            server = json.loads(until(lambda: announcement.exists() and announcement.read_text()))
            address = f"ws://127.0.0.1:{server['ws_port']}/session"
            with connect(address, proxy=None, max_size=None, open_timeout=PATIENCE) as socket:
                yield Window(socket)
        finally:
            process.terminate()


class Window:
    """Points are in the scan's pixels."""

    def __init__(self, socket):
        self.socket, self.numbers, self.errors = socket, count(), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.context = self.call("browsingContext.create", type="tab")["context"]
        self.command("browsingContext.setViewport", viewport={"width": 1280, "height": 720})

    def call(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv(PATIENCE))).get("id") != number:
            if answer["params"]["type"] == "javascript":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def command(self, method, **params):
        return self.call(method, context=self.context, **params)

    def open(self, address):
        self.command("browsingContext.navigate", url=address, wait="complete")

    def evaluate(self, function, argument=None):
        script = f"(async () => JSON.stringify(await ({function})({json.dumps(argument)})))()"
        target = {"context": self.context}
        answer = self.call("script.evaluate", expression=script, target=target, awaitPromise=True)
        return json.loads(answer["result"]["value"])

    def text(self, selector):
        return self.evaluate("(one) => document.querySelector(one).innerText", selector)

    def settle(self):
        until(lambda: self.evaluate(SETTLED))

    def perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.command("input.performActions", actions=[source])
        self.settle()

    def drag(self, *points):
        self.drag_on_screen(self.evaluate(ON_SCREEN, points))

    def drag_on_screen(self, places):
        first, *others = ({"type": "pointerMove", "x": x, "y": y} for x, y in places)
        down, up = ({"type": f"pointer{way}", "button": 0} for way in ("Down", "Up"))
        self.perform("pointer", [first, down, *others, up])

    def click(self, *points):
        for point in points:
            self.drag(point)

    def click_on(self, selector):
        box = self.evaluate(
            "(one) => document.querySelector(one).getBoundingClientRect()", selector
        )
        self.drag_on_screen([(box["x"] + 10, box["y"] + 10)])

    def press(self, *chords):
        for chord in chords:
            keys = [KEYS.get(key, key) for key in chord.split("+")]
            ways = [("keyDown", key) for key in keys] + [("keyUp", key) for key in keys[::-1]]
            self.perform("key", [{"type": way, "value": key} for way, key in ways])

    def pdf(self, width_cm, height_cm):
        paper = {"width": width_cm, "height": height_cm}
        printed = self.command("browsingContext.print", page=paper, shrinkToFit=False)
        return base64.b64decode(printed["data"])
