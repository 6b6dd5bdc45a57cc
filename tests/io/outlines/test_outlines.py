import base64
import json
import zipfile
from dataclasses import replace

import imagecodecs
import numpy as np
import pytest
from PIL import Image
from roifile import ROI_SUBTYPE, ROI_TYPE

from plaquecp.errors import InputError
from plaquecp.io.outlines.reading import (
    editable_polygons,
    marked_frame,
    outlines_from_labelme,
    read_outlines,
)
from plaquecp.io.scans.pictures import read_scan
from plaquecp.scan import Scan
from tests.io.forms import (
    BLANK,
    CORNERS,
    OUTLINES,
    SIZE,
    ell,
    labelme,
    nifti,
    only_plaque,
    picture,
    roi,
    roi_set,
    save_nrrd,
    shape,
    speckle,
    spread,
    square,
)

LOOP = replace(BLANK, frames=3, frame=2)


def areas(*paths, scan=BLANK):
    return {name: int(r.mask.sum()) for name, r in read_outlines(paths, scan).plaques.items()}


def block(side):
    mask = np.zeros(SIZE, bool)
    mask[:side, -side:] = True
    return mask


@pytest.mark.parametrize("form", OUTLINES)
def test_every_form_gives_the_same_pixels(form, tmp_path):
    OUTLINES[form](tmp_path / "x", CORNERS, ell())
    assert np.array_equal(only_plaque(tmp_path / "x"), ell())
    assert marked_frame([tmp_path / "x"]) is None


def test_the_carotid_plaque_is_the_same_in_every_form(shared, tmp_path):
    folder = shared / "data/carotid"
    scan, mask = (
        read_scan(folder / "scan.bmp"),
        np.asarray(Image.open(folder / "scan_mask.png")) > 0,
    )
    paths = [folder / "scan.txt", folder / "scan_mask.png", shared / "data/imagej/plaque.roi"]
    for form, save in OUTLINES.items():
        paths.append(tmp_path / form)
        save(paths[-1], np.loadtxt(folder / "scan.txt", delimiter=",").tolist(), mask)
    for path in paths:
        assert np.array_equal(only_plaque(path, scan=scan), mask), path.name


@pytest.mark.parametrize(
    "name", ["hole", "oval", "plaque", "rect", "spline", "square", "subpix", "tri"]
)
def test_rois_fill_as_imagej_fills_them_also_once_made_editable(name, shared):
    path = shared / f"data/imagej/{name}.roi"
    expected = np.asarray(Image.open(path.with_name(f"{name}_filled.png")))
    scan = Scan(expected)
    assert np.array_equal(only_plaque(path, scan=scan), expected)
    shapes = [shape(label, points.tolist()) for label, points in editable_polygons([path], scan)]
    edited = outlines_from_labelme({"shapes": shapes}, scan).plaques[""]
    assert np.array_equal(spread(edited, scan.shape), expected)


def test_masks_become_editable_polygons(tmp_path):
    holed = ell() | block(5)
    holed[8, 15:18] = False
    paths = [picture(tmp_path / "x_mask.png", holed), picture(tmp_path / "x_lumen.png", block(7))]
    shapes = [shape(label, points.tolist()) for label, points in editable_polygons(paths, BLANK)]
    outlines = outlines_from_labelme({"shapes": shapes}, BLANK)
    assert np.array_equal(spread(outlines.plaques[""]), holed)
    assert np.array_equal(spread(outlines.lumen), block(7))


@pytest.mark.parametrize(
    ("header", "line", "encoding"),
    [
        ("", "{x}\t{y}\r\n", "utf-16"),
        ("X,Y\n", "{x}, {y}\n", "utf-8-sig"),
        ("X (px);Y (px)\n", "{x},0;{y},0\n", "cp1252"),
        ("# traced by é\n\n", "{x}.0  {y}.0\r\r\n", "cp1252"),
        ("y,x\n", "{y},{x}\n", "ascii"),
        (" ,Area,X,Y\n", "{n},0,{x},{y}\n", "ascii"),
        ("0,1\n", "{x},{y}\n", "ascii"),
        (",0,1\n", "{n},{x},{y}\n", "ascii"),
        ("", "({x}, {y}),\r", "ascii"),
    ],
)
def test_vertex_lists_as_people_save_them(header, line, encoding, tmp_path):
    text = header + "".join(line.format(n=n, x=x, y=y) for n, (x, y) in enumerate(CORNERS))
    (tmp_path / "x.txt").write_bytes(text.encode(encoding))
    assert np.array_equal(only_plaque(tmp_path / "x.txt"), ell())


def test_closed_polygons_in_one_list_are_plaques(tmp_path):
    (tmp_path / "x.txt").write_text("0,0\n4,0\n4,4\n0,4\n0,0\n\n9,9\n9,12\n12,12\n12,9\n9,9\n")
    assert areas(tmp_path / "x.txt") == {"1": 16, "2": 9}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,1\n9,1\n9", "line 3 is not a vertex"),
        ("1,1\n9,9", "under 3 vertices"),
        ("1,1\n5,5\n9,9", "encloses no area"),
        ("0.1,0.1\n0.9,0.1\n0.9,0.9\n0.1,0.9", "pixel coordinates"),
        ("0 0.5 0.5 0.2 0.1", "only bounding boxes"),
        ("1,1\n9,nan\n9,9", "not a number"),
        ("50,40\n150,40\n150,90", "mostly outside"),
        ("1,1\n5,1\n5,5\n\n9,9\n9,20\n1,20", "empty lines"),
        ('{"annotations": []}', "not LabelMe"),
        ('{"shapes": [', "not valid JSON"),
        ('{"shapes": [], "plaquecp": {"version": 2}}', "newer plaquecp"),
        ('{"shapes": [], "plaquecp": {"px_per_mm": -1}}', "px_per_mm"),
        ('{"shapes": [], "plaquecp": {"frame": 0}}', "frame"),
        ('{"shapes": [{"shape_type": "cuboid", "points": []}]}', "cuboid"),
    ],
)
def test_a_bad_outline_is_named(text, cause, tmp_path):
    (tmp_path / "x.txt").write_text(text)
    with pytest.raises(InputError, match=rf"^x\.txt: .*{cause}"):
        areas(tmp_path / "x.txt")


def test_a_shape_past_the_edge_is_clipped_with_a_note(tmp_path):
    outlines = read_outlines([labelme(tmp_path / "x.json", shape("a", square(-2, 0)))], BLANK)
    assert outlines.plaques[""].mask.shape == (10, 8)
    assert "clipped" in outlines.notes[0]


def test_labelme_areas_are_plaques_and_lines_are_not(tmp_path):
    painted = base64.b64encode(imagecodecs.png_encode(np.eye(3, dtype=np.uint8))).decode()
    path = labelme(
        tmp_path / "x.json",
        shape("box", [[20, 20], [10, 15]], "rectangle"),
        shape("disk", [[30, 30], [32, 30]], "circle"),
        shape("painted", [[4, 5], [6, 7]], "mask", mask=painted),
        shape("ruler", [[0, 0], [9, 9]], "line"),
        shape("path", CORNERS, "linestrip"),
        shape("mark", [[3, 3]], "point"),
    )
    assert areas(path) == {"box": 50, "disk": 12, "painted": 3}


def test_shapes_of_one_name_are_numbered_unless_grouped(tmp_path):
    apart = [shape("plaque", square(20 * n, 0, 2 + n)) for n in range(2)]
    together = [shape("split", square(20 * n, 20), group_id=1) for n in range(2)]
    path = labelme(tmp_path / "x.json", *apart, *together)
    assert areas(path) == {"plaque_1": 4, "plaque_2": 9, "split": 200}


def test_labelme_for_another_size_is_refused(tmp_path):
    with pytest.raises(InputError, match="another size"):
        areas(labelme(tmp_path / "x.json", shape("a", CORNERS), size=(96, 128)))


def test_labelme_carries_what_the_page_entered(tmp_path):
    ours = {"version": 1, "px_per_mm": 12, "frame": 2, "patient": "007", "side": "left"}
    path = labelme(tmp_path / "x.json", plaquecp=ours)
    found = read_outlines([path], LOOP)
    assert (found.px_per_mm, found.patient, found.side, found.label) == (12, "007", "left", "")
    assert (found.plaques, marked_frame([path])) == ({}, 2)


def test_a_roi_set_holds_plaques_and_references(tmp_path):
    path = roi_set(
        tmp_path / "x.zip",
        roi(CORNERS, "near wall"),
        roi(square(50, 0), "blood clot"),
        roi(square(0, 40, 2), "Blood"),
        roi(square(5, 40, 3), "blood-1"),
        roi(square(30, 30, 4), "ADVENTITIA"),
        roi(CORNERS, "length", roitype=ROI_TYPE.POLYLINE),
        roi(CORNERS, "caption", roitype=ROI_TYPE.RECT, subtype=ROI_SUBTYPE.TEXT, text="left"),
    )
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("__MACOSX/._Blood.roi", b"\0\5\26\7")
    outlines = read_outlines([path], BLANK)
    assert areas(path) == {"near wall": 450, "blood clot": 100}
    assert (outlines.blood.mask.sum(), outlines.adventitia.mask.sum()) == (13, 16)


def test_a_mask_wins_but_the_outline_files_references_count(tmp_path):
    drawn = labelme(tmp_path / "x.json", shape("a", square(0, 0)), shape("lumen", square(9, 9, 3)))
    mask = picture(tmp_path / "x_mask.png", ell())
    outlines = read_outlines([drawn, mask], BLANK)
    assert (outlines.sources, outlines.lumen.mask.sum()) == ({"": str(mask)}, 9)
    assert "x.json was not used" in outlines.notes[0]


def test_labelme_wins_over_the_roi_that_it_was_edited_from(tmp_path):
    first = roi_set(tmp_path / "x.zip", roi(CORNERS))
    assert areas(first, labelme(tmp_path / "x.json", shape("a", square(0, 0)))) == {"": 100}


def test_file_names_give_references_and_numbers(tmp_path):
    sides = {"X_mask_10": 2, "x_mask_2": 3, "x_mask": 6, "x_blood": 4, "x_mask_Adventitia": 5}
    paths = [picture(tmp_path / f"{name}.png", block(side)) for name, side in sides.items()]
    outlines = read_outlines(paths, BLANK)
    assert list(areas(*paths).items()) == [("mask", 36), ("2", 9), ("10", 4)]
    assert (outlines.blood.mask.sum(), outlines.adventitia.mask.sum()) == (16, 25)


@pytest.mark.parametrize("name", ["case_01.png", "dark_lumen.png"])
def test_the_scans_own_name_says_nothing_of_its_mask(name, tmp_path):
    assert areas(picture(tmp_path / name, ell()), scan=replace(BLANK, name=name)) == {"": 450}


def test_two_masks_of_one_name_must_agree(tmp_path):
    first = picture(tmp_path / "x_mask.png", ell())
    assert areas(first, nifti(tmp_path / "x_mask.nii.gz", ell().T)) == {"": 450}
    with pytest.raises(InputError, match="other pixels"):
        areas(first, picture(tmp_path / "x_mask.bmp", block(5)))


def test_a_report_beside_a_mask_is_passed_over(tmp_path):
    (tmp_path / "x.txt").write_text("Stenosis of 70%")
    (tmp_path / "x.json").write_text(json.dumps({"Modality": "US"}))
    picture(tmp_path / "x_mask.png", ell())
    assert areas(*tmp_path.iterdir()) == {"": 450}


def test_rois_on_several_frames_need_a_choice(tmp_path):
    rois = roi(CORNERS, "a", position=1), roi(square(0, 0), "b", t_position=2)
    path = roi_set(tmp_path / "x.zip", *rois)
    assert areas(path, scan=LOOP) == {"": 100}
    with pytest.raises(InputError, match="frames 1, 2 are outlined"):
        marked_frame([path])
    with pytest.raises(InputError, match="not frame 3"):
        areas(path, scan=replace(LOOP, frame=3))


def test_a_volume_names_the_frame_that_was_painted(tmp_path):
    path = nifti(tmp_path / "x_seg", np.dstack([0 * ell().T, ell().T, 0 * ell().T]))
    assert marked_frame([path]) == 2
    assert np.array_equal(only_plaque(path, scan=LOOP), ell())
    with pytest.raises(InputError, match="has 3 slices"):
        areas(path)


def test_volume_axes_go_by_format_not_by_shape(tmp_path):
    with pytest.raises(InputError, match="axes may be swapped"):
        areas(save_nrrd(tmp_path / "x", ell()))
    mask = ell()[:, :48]
    assert np.array_equal(only_plaque(nifti(tmp_path / "x", mask.T), scan=Scan(mask)), mask)


def test_a_mirrored_volume_is_refused(tmp_path):
    with pytest.raises(InputError, match="mirrored"):
        areas(nifti(tmp_path / "x", ell().T, (-1, 1, 1, 1)))


def test_a_cropped_slicer_segmentation_with_layers(tmp_path):
    crop = ell()[5:30, 10:40].T
    header = {
        "kinds": ["list", "domain", "domain", "domain"],
        "Segmentation_ReferenceImageExtentOffset": "10 5 0",
    }
    for layer, name in enumerate(["Segment_1", "lumen"]):
        header |= {f"Segment{layer}_Name": name, f"Segment{layer}_Layer": layer}
    path = save_nrrd(tmp_path / "x.seg.nrrd", np.stack([crop, ~crop])[..., None], **header)
    assert np.array_equal(only_plaque(path), ell())
    assert read_outlines([path], BLANK).lumen.box == (slice(15, 30), slice(20, 40))


@pytest.fixture
def turned(tmp_path):
    return read_scan(picture(tmp_path / "x.jpg", np.rot90(speckle()), "JPEG", orientation=6))


@pytest.mark.parametrize(
    "save",
    [
        lambda path: picture(path, ell()),
        lambda path: picture(path, np.rot90(ell())),
        lambda path: picture(path, np.rot90(ell()), orientation=6),
        lambda path: nifti(path, np.rot90(ell()).T),
        lambda path: labelme(path, shape("a", CORNERS)),
        lambda path: roi_set(path, roi([[y, 64 - x] for x, y in CORNERS])),
    ],
)
def test_an_outline_follows_a_turned_scan(save, turned, tmp_path):
    assert np.array_equal(only_plaque(save(tmp_path / "m"), scan=turned), ell())


@pytest.mark.parametrize(
    ("orientation", "save"),
    [
        (3, lambda path: picture(path, ell())),
        (1, lambda path: picture(path, ell(), orientation=3)),
        (6, lambda path: roi_set(path, roi(CORNERS))),
    ],
)
def test_an_outline_that_fits_either_way_is_refused(orientation, save, tmp_path):
    with pytest.raises(InputError, match="EXIF rotation"):
        areas(save(tmp_path / "m"), scan=replace(BLANK, orientation=orientation))
