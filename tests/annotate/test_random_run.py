"""A seeded run of keys, clicks, drags, undo and reloads, checked after every step.

What a step may do is worked out from the step and the outlines before it. Set PLAQUECP_SEEDS for
more runs than the usual two.
"""

import os
import random
from collections import Counter
from itertools import islice

import cv2
import numpy as np
import pytest

from tests.annotate.study import LUMEN, PLAQUE, WALL, Page, samples, shape, stored

STEPS = 100
TOOLS = set("baploser")
HABITS = [
    "b drag",
    "a click drag",
    "p click click click Enter",
    "o drag Enter",
    "l click",
    "s click click",
    "e drag drag",
    "e move",
    "e click Delete",
    "r drag click",
    "Control+z Control+z Control+y",
]
SLIPS = dict.fromkeys(["click", "drag", "Enter", "Escape", "Delete", "Control+z", "u", "h"], 1)
SLIPS |= {"Backspace": 2, "reload": 1}
DETAILS = ("px_per_mm", "frame", "patient", "side", "label")
REACH = 20  # In the scan's pixels, the furthest that any tool looks for an outline.


def outlines(work):
    return Counter((one["label"], tuple(map(tuple, one["points"]))) for one in work["shapes"])


def depth(outline, point):
    """How far inside an outline a point is; negative outside."""
    return cv2.pointPolygonTest(np.float32(outline[1]), tuple(map(float, point)), True)


class Reader:
    def __init__(self, tab, seed):
        self.tab, self.random = tab, random.Random(seed)
        self.pointer = (0, 0)
        self.seen = []

    def place(self, work):
        """Half of all places are on a point of an outline."""
        if work["shapes"] and self.random.random() < 0.5:
            x, y = self.random.choice(self.random.choice(work["shapes"])["points"])
            return min(max(x, 2), 198), min(max(y, 2), 148)
        return self.random.uniform(2, 198), self.random.uniform(2, 148)

    def actions(self):
        """A reader's habits in any order, with a slip after one action in three."""
        while True:
            for action in self.random.choice(HABITS).split():
                yield action
                while self.random.random() < 1 / 3:
                    yield from self.random.choices(list(SLIPS), list(SLIPS.values()))

    def act(self, kind, work):
        """Do one action. Gives the places that the pointer went to."""
        if kind == "reload":
            self.tab.reload()
            return []
        if kind not in ("click", "drag", "move"):
            self.tab.press(kind)
            return []
        places = [self.place(work) for _ in range(1 if kind == "click" else 3)]
        self.pointer = places[-1]
        if kind == "move":
            with self.tab.holding("Shift"):
                self.tab.drag(*places, steps=1)
        else:
            self.tab.drag(*places, steps=1)
        if self.tab.page.locator("#distance[open]").count():
            self.tab.press(self.random.choice(["Enter", "Escape"]), "Escape")
        self.tab.press("f")  # After a pan, the next place could lie off the stage.
        return places

    def targets(self, action, places, before):
        """The outlines that an action may change or remove."""
        every, tool = list(outlines(before["work"])), before["tool"]
        chosen = before["work"]["shapes"][before["selected"]] if before["selected"] >= 0 else None
        selected = list(outlines({"shapes": [chosen] if chosen else []}))
        if tool in ("blood", "adventitia", "lumen"):
            finishes = places or action == "Enter" or action in TOOLS
            return [one for one in every if finishes and one[0] == tool]
        if tool in ("edit", "side") and action in ("Delete", "Backspace"):
            return selected + [one for one in every if abs(depth(one, self.pointer)) < REACH]
        if tool == "side" and action == "click":
            return [one for one in every if one[0] == "lumen"]
        if tool == "redraw" and action == "click":
            return selected
        if tool in ("edit", "side", "redraw") and action in ("drag", "move"):
            inside = np.inf if action == "move" else REACH
            return [one for one in every if -REACH < depth(one, places[0]) < inside]
        return []

    def step(self, action):
        before = self.tab.state()
        old = outlines(before["work"])
        self.seen.append(old)
        is_drawing = "Backspace takes" in (hint := self.tab.text("#hint")) or "second mark" in hint
        places = self.act(action, before["work"])
        self.tab.settle()
        work = self.tab.state()["work"]
        new = outlines(work)
        if action.startswith("Control"):
            assert new == old if is_drawing else new in self.seen, action
            return work
        gone = list(old - new)
        if any(label.startswith("plaque") for label, _ in gone):  # Its band goes with it.
            gone = [one for one in gone if one[0] != "lumen" or one in self.seen[0]]
        assert set(gone) <= set(self.targets(action, places, before)), (action, before["tool"])
        assert len(gone) <= 1 or before["tool"] == "lumen", action
        assert new.total() >= old.total() or action == "Delete" or before["tool"] == "lumen"
        return work


@pytest.mark.parametrize("seed", range(int(os.environ.get("PLAQUECP_SEEDS", 2))))
def test_only_the_target_changes_and_the_file_equals_the_page(folder, visit, seed):
    drawn = [shape("plaque", PLAQUE), shape("plaque 2", WALL), shape("lumen", LUMEN)]
    Page(folder).save(shapes=[*samples(), *drawn], patient="007")
    reader = Reader(visit(), seed)
    for action in islice(reader.actions(), STEPS):
        work, file = reader.step(action), stored(folder / "a.json")
        assert outlines(file) == outlines(work)
        assert [file["plaquecp"][key] for key in DETAILS] == [work[key] for key in DETAILS]
        assert work["patient"] == "007"
    assert len({frozenset(one) for one in reader.seen}) > 4  # The run did edit.
