"""Shapes drawn in mm, and turned."""

import numpy as np
import pytest

from plaquecp import measure

SURFACES = {  # How far the surface lies below a level line, and the recess that this makes.
    "level": (lambda x: 0 * x, 0),
    "dome": (lambda x: x**2 / 20, 0),
    "slot": (lambda x: 1.5 * (abs(x - 1) < 0.5), 1.5),
    "shallow pit": (lambda x: 0.5 * (abs(x) < 1), 0.5),
    "notch": (lambda x: (2.4 - 2 * abs(x)).clip(0), 2.4),
    "bowl": (lambda x: np.sqrt((4 - x**2).clip(0)), 2),
    "two pits": (lambda x: 0.6 * (abs(x + 3) < 0.7) + 1.2 * (abs(x - 3) < 0.7), 1.2),
    "bend of the artery": (lambda x: 1 - x**2 / 36, 0),
}


def recess(surface, degrees=0, px_per_mm=20, floor=lambda x: 4, lumen_enters=True):
    row, column = (np.indices((18 * px_per_mm,) * 2) + 0.5) / px_per_mm - 9
    turned = (column + 1j * row) * np.exp(1j * np.radians(degrees))
    x, y = turned.real, turned.imag + 2
    mask = (abs(x) < 6) & (y > surface(x)) & (y < floor(x))
    lumen = y < (surface(x) if lumen_enters else 0)
    values = measure(80 * mask, mask, "clinical", px_per_mm=px_per_mm, lumen=lumen)
    return values["clinical_recess_mm"]


@pytest.mark.parametrize("degrees", [0, 17, 45, 90, 133, 180, 290])
@pytest.mark.parametrize("name", SURFACES)
def test_its_depth_is_the_same_at_any_angle(name, degrees):
    surface, depth = SURFACES[name]
    assert recess(surface, degrees) == pytest.approx(depth, abs=0.1)


@pytest.mark.parametrize("px_per_mm", [10, 33])
def test_its_depth_is_the_same_at_any_scale(px_per_mm):
    assert recess(SURFACES["slot"][0], 30, px_per_mm) == pytest.approx(1.5, abs=0.12)


def test_the_lumen_need_not_be_drawn_into_it():
    assert recess(SURFACES["slot"][0], 20, lumen_enters=False) == pytest.approx(1.5, abs=0.1)


@pytest.mark.parametrize("degrees", [0, 60, 200])
def test_a_notch_on_the_side_of_the_wall_is_none(degrees):
    assert recess(SURFACES["level"][0], degrees, floor=lambda x: 4 - 2 * (abs(x) < 1)) < 0.1


def test_it_needs_a_lumen():
    values = measure(np.ones((9, 9)), np.ones((9, 9), bool), "clinical", px_per_mm=20)
    assert values.notes == ["no clinical jba_mm2, recess_mm: no lumen is marked"]
