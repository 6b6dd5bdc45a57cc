"""A pen and fingers, as Chromium's input pipeline delivers them."""

import pytest

from tests.annotate.study import ADVENTITIA, BLOOD, PLAQUE, labels, saved_shapes

UNTOUCHED = [("plaque", PLAQUE)]


class Hand:
    def __init__(self, tab):
        self.tab, self.send = tab, tab.page.context.new_cdp_session(tab.page).send
        self.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 5})

    def touch(self, phase, *places):
        fingers = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(places)]
        self.send("Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": fingers})

    def nib(self, phase, place):
        event = {"type": f"mouse{phase}", "x": place[0], "y": place[1], "pointerType": "pen"}
        self.send("Input.dispatchMouseEvent", event | {"button": "left", "clickCount": 1})

    def finger(self, *points):
        first, *others = self.tab.places(points)
        self.touch("Start", first)
        for place in others:
            self.touch("Move", place)
        self.touch("End")
        self.tab.settle()

    def pen(self, *points):
        places = self.tab.places(points)
        self.nib("Pressed", places[0])
        for place in places[1:]:
            self.nib("Moved", place)
        self.nib("Released", places[-1])
        self.tab.settle()


@pytest.mark.parametrize("device", ["pen", "finger"])
def test_a_whole_scan_is_marked_and_edited(visit, folder, device):
    tab = visit()
    stroke = getattr(Hand(tab), device)
    stroke(*BLOOD[::2])
    stroke(*ADVENTITIA[::2])
    stroke(PLAQUE[0])
    stroke(PLAQUE[1])
    stroke(*PLAQUE[2:], (60, 80))
    stroke((61, 61))
    stroke((130, 30))
    assert labels(folder) == ["blood", "adventitia", "plaque", "lumen"]
    assert list(tab.numbers().values()) == pytest.approx([60, 10, 0.99], abs=0.01)
    stroke(PLAQUE[2], (160, 140))
    assert tab.area() == pytest.approx(15, abs=0.02)


def test_two_fingers_zoom_and_change_nothing(outlined, folder):
    hand, zoom = Hand(outlined), int(outlined.text("#zoom")[:-1])
    corner, pulled, other, apart = outlined.places([PLAQUE[0], (70, 60), (110, 60), (150, 60)])
    hand.touch("Start", corner)
    hand.touch("Move", pulled)
    hand.touch("Start", pulled, other)
    hand.touch("Move", pulled, apart)
    hand.touch("End")
    outlined.settle()
    assert int(outlined.text("#zoom")[:-1]) == pytest.approx(2 * zoom, abs=2)
    assert saved_shapes(folder) == UNTOUCHED


def test_a_resting_hand_does_not_disturb_the_pen(visit, folder):
    tab = visit()
    hand = Hand(tab)
    tab.press("p")
    *corners, palm, slid = tab.places([*PLAQUE, (60, 62), (170, 130), (185, 140)])
    hand.nib("Pressed", corners[0])
    hand.nib("Moved", corners[1])
    hand.touch("Start", palm)
    hand.touch("Move", slid)
    hand.touch("Cancel")
    for corner in corners[2:]:
        hand.nib("Moved", corner)
    hand.nib("Released", corners[-1])
    hand.finger((130, 30))
    hand.finger(PLAQUE[2], (160, 140))
    assert saved_shapes(folder) == [("plaque", [*PLAQUE, [60, 62]])]


def test_a_cancelled_touch_leaves_the_outline_open(visit, folder):
    tab = visit()
    hand = Hand(tab)
    tab.press("p")
    for corner in PLAQUE[:3]:
        hand.finger(corner)
    hand.touch("Start", tab.on_screen((20, 140)))
    hand.touch("Cancel")
    for corner in (PLAQUE[3], PLAQUE[0]):
        hand.finger(corner)
    assert saved_shapes(folder) == UNTOUCHED
