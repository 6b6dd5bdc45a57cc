"""What is drawn or painted in an outline file, and yet is no plaque."""

import cv2
import numpy as np
import pytest
import tifffile

from plaquecp.errors import InputError
from plaquecp.io.outlines.reading import editable_polygons, outlines_from_labelme, read_outlines
from plaquecp.scan import Scan
from tests.io.forms import (
    BLANK,
    CORNERS,
    ell,
    labelme,
    nifti,
    only_plaque,
    palette,
    picture,
    roi,
    roi_set,
    shape,
    spread,
    square,
)

SCAN = Scan(np.zeros((300, 400), np.uint8))
TURN = np.linspace(0, 2 * np.pi, 60, endpoint=False)
OVAL = np.column_stack([200 + 100 * np.cos(TURN), 150 + 30 * np.sin(TURN)])
BOW_TIE = [[100, 60], [300, 120], [300, 60], [100, 120]]


def listed(points, tmp_path, header=""):
    np.savetxt(tmp_path / "x.txt", points, header=header, comments="")
    return read_outlines([tmp_path / "x.txt"], SCAN)


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (OVAL / 5, "in mm"),
        ((OVAL / 10).round(), "in mm"),
        (OVAL / [400, 300], "shares of its size"),
        (np.argwhere(np.ones((30, 20))) + 100, "all of a region's pixels"),
        (np.random.default_rng(0).permutation(OVAL), "out of order"),
        (OVAL[OVAL[:, 0].argsort()], "out of order"),
        (np.vstack([OVAL[:30], OVAL[:29:-1]]), "out of order"),
        (OVAL[:30], "is a line"),
        ([[100, 100], [200, 151], [300, 200]], "is a line"),
    ],
)
def test_points_that_are_no_boundary_in_pixels_are_refused(points, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        listed(points, tmp_path)


@pytest.mark.parametrize("header", ["X (mm)\tY (mm)", "x_cm y_cm"])
def test_a_header_that_names_another_unit_is_believed(header, tmp_path):
    with pytest.raises(InputError, match=r"coordinates in [mc]m"):
        listed(OVAL, tmp_path, header)


@pytest.mark.parametrize(("points", "share"), [(OVAL, 1), (OVAL[[*range(31), 0]], 0.5)])
def test_a_boundary_is_filled_without_a_note(points, share, tmp_path):
    found = listed(points, tmp_path)
    assert found.plaques[""].mask.sum() == pytest.approx(share * np.pi * 3000, rel=0.01)
    assert found.notes == ()


@pytest.mark.parametrize(
    "points", [BOW_TIE, np.column_stack([OVAL[:, 0], 150 + 30 * np.sin(2 * TURN)]).round()]
)
def test_an_outline_that_crosses_itself_gets_a_note(points, tmp_path):
    assert listed(points, tmp_path).notes == ("the outline crosses itself",)


def test_holes_and_pieces_are_no_crossing(tmp_path):
    mask = ell()
    mask[8:12, 15:18], mask[30:40, 20:30], mask[40:44, 50:60] = False, True, True
    ((_, points),) = editable_polygons([picture(tmp_path / "m", mask)], BLANK)
    assert outlines_from_labelme({"shapes": [shape("a", points.tolist())]}, BLANK).notes == ()


@pytest.mark.parametrize("name", ["_background_", "__ignore__", "Background"])
def test_labelmes_background_erases_what_was_drawn_before_it(name, tmp_path):
    box, cut = shape("a", [[10, 5], [40, 30]], "rectangle"), shape(name, square(20, 15, 60))
    assert np.array_equal(only_plaque(labelme(tmp_path / "x.json", box, cut)), ell())
    assert only_plaque(labelme(tmp_path / "x.json", cut, box)).sum() == 750


def test_a_background_sample_is_no_plaque(tmp_path):
    path = roi_set(tmp_path / "x.zip", roi(CORNERS), roi(square(50, 30), "background"))
    assert np.array_equal(only_plaque(path), ell())


@pytest.mark.parametrize(
    "save",
    [
        picture,
        lambda path, levels: nifti(path, levels.T),
        lambda path, levels: tifffile.imwrite(path, levels.view(np.int8)),
        lambda path, levels: palette(path, levels, [[0, 0, 0], [128, 0, 0]] + [[9, 99, 9]] * 254),
        lambda path, levels: picture(
            path, np.uint8([[0, 0, 0], [128, 0, 0], [224, 224, 192]])[levels.clip(0, 2)]
        ),
    ],
)
def test_pascal_vocs_border_is_no_plaque(save, tmp_path):
    save(tmp_path / "m", np.where(ell(), 1, cv2.dilate(ell() * np.uint8(255), np.ones((5, 5)))))
    found = read_outlines([tmp_path / "m"], BLANK)
    assert np.array_equal(spread(found.plaques[""]), ell())
    assert "'ignore'" in found.notes[0]


def test_white_beside_gray_is_a_label(tmp_path):
    levels = ell() * np.uint8(255)
    levels[35:45, 40:60] = 128
    assert list(read_outlines([picture(tmp_path / "m", levels)], BLANK).plaques) == ["128", "255"]


def test_an_inverted_mask_is_noted(tmp_path):
    assert "inverted" in read_outlines([picture(tmp_path / "m", ~ell())], BLANK).notes[0]
    assert read_outlines([picture(tmp_path / "m", ell())], BLANK).notes == ()
