"""Studies as labelling tools export them, from the folder to the pixels of each plaque."""

import json

import cv2
import msgspec
import numpy as np
import pytest
import tifffile
from roifile import ROI_TYPE

import plaquecp
from plaquecp.errors import InputError
from plaquecp.io.outlines.flatness import is_flat
from plaquecp.io.outlines.reading import read_outlines
from plaquecp.io.scans.pictures import read_scan
from plaquecp.io.studies.finding import find_cases
from plaquecp.scan import Scan
from tests.io.forms import (
    CORNERS,
    SIZE,
    ell,
    labelme,
    palette,
    picture,
    roi,
    save_nrrd,
    shape,
    speckle,
    spread,
    square,
)
from tests.io.studies.folders import passed_over

WHITE = ell() * np.uint8(255)
PACKED_ELL = "U?i0g0000000000000000000A?0000000000000000000000000000000000000kS1"
"""From pycocotools 2.0.11."""


def at(root, name):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    return root / name


def scans(root, *names):
    for name in names:
        picture(at(root, name), speckle())


def outlines(source, **options):
    cases = find_cases([source], **options).cases
    assert not any(case.problem for case in cases)
    return {case.id: read_outlines(case.outlines, read_scan(case.image)) for case in cases}


def areas(source, **options):
    found = outlines(source, **options).items()
    return {id: {name: r.mask.sum() for name, r in one.plaques.items()} for id, one in found}


def polygon(side, left=5):
    return [np.ravel(square(left, 5, side)).tolist()]


def coco(path, images, size=SIZE):
    """`images` gives each file name its annotations, each a class and a segmentation."""
    classes = ["plaque", "lumen", "background"]
    document = {
        "images": [
            {"id": id, "file_name": name, "height": size[0], "width": size[1]}
            for id, name in enumerate(images)
        ],
        "categories": [{"id": id, "name": name} for id, name in enumerate(classes)],
        "annotations": [
            {"image_id": id, "category_id": classes.index(name), "segmentation": segmentation}
            for id, annotations in enumerate(images.values())
            for name, segmentation in annotations
        ],
    }
    path.write_text(json.dumps(document))


def yolo(number, corners):
    return f"{number} " + " ".join(f"{x / 64:.6f} {y / 48:.6f}" for x, y in corners) + "\n"


@pytest.mark.parametrize(
    "segmentation",
    [
        [np.ravel(CORNERS).tolist()],
        [[10, 5, 40, 5, 40, 15, 10, 15], [10, 10, 20, 10, 20, 30, 10, 30], [50, 40, 51, 40]],
        {"size": SIZE, "counts": PACKED_ELL},
        {"size": SIZE, "counts": [485, *[25, 23] * 10, *[10, 38] * 19, 10, 33 + 24 * 48]},
    ],
)
def test_coco_polygons_and_runs_give_the_same_pixels(segmentation, tmp_path):
    scans(tmp_path, "a.png")
    coco(tmp_path / "all.json", {"a.png": [("plaque", segmentation)]})
    found = outlines(tmp_path)["a"]
    assert np.array_equal(spread(found.plaques[""]), ell())
    assert found.notes == ()


COCO_LAYOUTS = {
    "Roboflow": [
        ("train/a", "train/_annotations.coco.json", "a.png"),
        ("valid/a", "valid/_annotations.coco.json", "a.png"),
    ],
    "CVAT": [
        ("images/train/a", "annotations/instances_train.json", "a.png"),
        ("images/val/a", "annotations/instances_val.json", "a.png"),
    ],
    "COCO": [
        ("train2017/a", "annotations/instances_train2017.json", "a.png"),
        ("val2017/a", "annotations/instances_val2017.json", "a.png"),
    ],
    "Label Studio": [
        ("images/1f-a", "result.json", "images\\1f-a.png"),
        ("images/2e-a", "result.json", "/data/upload/1/2e-a.png"),
    ],
    "patients": [("p1/a", "all.json", "p1/a.png"), ("p2/a", "all.json", "p2/a.png")],
}


@pytest.mark.parametrize("layout", COCO_LAYOUTS.values(), ids=COCO_LAYOUTS)
def test_each_scan_gets_its_own_coco_outline(layout, tmp_path):
    files = {}
    for side, (scan, file, listed) in enumerate(layout, 10):
        scans(tmp_path, f"{scan}.png")
        files.setdefault(file, {})[listed] = [("plaque", polygon(side))]
    for file, images in files.items():
        coco(at(tmp_path, file), images)
    assert areas(tmp_path) == {layout[0][0]: {"": 100}, layout[1][0]: {"": 121}}
    assert passed_over(tmp_path) == {}
    assert list(areas(tmp_path / f"{layout[1][0]}.png").values()) == [{"": 121}]


def test_a_coco_outline_goes_to_no_namesake_of_its_scan(tmp_path):
    scans(tmp_path, "x/a.png", "y/a.png")
    coco(tmp_path / "all.json", {"x/a.png": [("plaque", polygon(10))]})
    assert areas(tmp_path / "y") == {"a": {}}
    coco(tmp_path / "all.json", {"a.png": [("plaque", polygon(10))]})
    assert all("could belong to" in case.problem for case in find_cases([tmp_path]).cases)


def test_coco_classes_are_plaques_references_or_nothing(tmp_path):
    scans(tmp_path, "a.png")
    drawn = [("plaque", polygon(4)), ("plaque", polygon(5, 20)), ("lumen", polygon(6, 40))]
    coco(tmp_path / "all.json", {"a.png": [*drawn, ("background", polygon(30)), ("plaque", [])]})
    found = outlines(tmp_path)["a"]
    assert areas(tmp_path) == {"a": {"plaque_1": 16, "plaque_2": 25}}
    assert (found.lumen.mask.sum(), "a box" in found.notes[0]) == (36, True)


@pytest.mark.parametrize(
    ("annotations", "size", "cause"),
    [
        ([("plaque", [])], SIZE, "only bounding boxes"),
        ([("plaque", polygon(10))], (96, 128), "another size"),
        ([("plaque", {"size": SIZE, "counts": PACKED_ELL[:-3]})], SIZE, "cut short"),
        ([("plaque", [[0.1, 0.1, 0.9, 0.1, 0.9, 0.9]])], SIZE, "pixel coordinates"),
        ([("plaque", polygon(10)), ("background", polygon(10, 10))], SIZE, "covers part"),
    ],
)
def test_a_bad_coco_entry_is_named(annotations, size, cause, tmp_path):
    scans(tmp_path, "a.png")
    coco(tmp_path / "all.json", {"a.png": annotations}, size)
    with pytest.raises(InputError, match=rf"^all\.json: .*{cause}"):
        areas(tmp_path)


def test_a_coco_file_cut_short_is_reported(tmp_path):
    scans(tmp_path, "a.png")
    (tmp_path / "all.json").write_text('{"images": [{"id": 1, "file_name": "a.p')
    assert "cut short" in passed_over(tmp_path)["all.json"]


def test_a_coco_file_is_parsed_once(tmp_path, monkeypatch):
    names = [f"{number}.png" for number in range(30)]
    scans(tmp_path, *names)
    coco(tmp_path / "all.json", {name: [("plaque", polygon(10))] for name in names})
    sizes, decode = [], msgspec.json.decode
    monkeypatch.setattr(
        msgspec.json, "decode", lambda data, **more: sizes.append(len(data)) or decode(data, **more)
    )
    assert list(areas(tmp_path).values()) == [{"": 100}] * 30
    assert sum(sizes) < 2 * (tmp_path / "all.json").stat().st_size


def test_a_coco_file_may_be_a_second_readers_or_stand_in_a_case_list(tmp_path):
    scans(tmp_path, "a.png")
    coco(tmp_path / "all.json", {"a.png": [("plaque", polygon(10))]})
    coco(at(tmp_path, "r2/all.json"), {"a.png": [("plaque", polygon(11))]})
    assert areas(tmp_path / "a.png", masks=tmp_path / "r2") == {"a": {"": 121}}
    (tmp_path / "cases.csv").write_text("image,mask\na.png,r2/all.json\n")
    assert areas(tmp_path) == {"a": {"": 121}}


@pytest.mark.parametrize(
    ("scan", "labels", "legend", "text"),
    [
        ("train/images/a", "train/labels/a", "data.yaml", "nc: 2\nnames: ['lumen', 'plaque']"),
        ("images/val/a", "labels/val/a", "my.yml", "names:\n  0: lumen\n  1: plaque"),
        ("images/a", "labels/a", "classes.txt", "lumen\r\nplaque\r\n"),
    ],
)
def test_yolo_polygons_with_their_class_names(scan, labels, legend, text, tmp_path):
    scans(tmp_path, f"{scan}.png")
    at(tmp_path, f"{labels}.txt").write_text(yolo(0, square(50, 5, 6)) + yolo(1, CORNERS))
    (tmp_path / legend).write_text(text)
    found = outlines(tmp_path)[scan]
    assert np.array_equal(spread(found.plaques[""]), ell())
    assert found.lumen.mask.sum() == 36


@pytest.mark.parametrize(
    ("labels", "dataset", "cause"),
    [
        ("0 0.5 0.5 0.2 0.1\n1 0.5 0.5 0.2 0.1 0.9\n", "", "only bounding boxes"),
        ("0 10 5 40 5 40 15", "", "from 0 to 1"),
        (yolo(0, CORNERS), "names: [plaque]\nkpt_shape: [4, 2]", "key points"),
        (yolo(0, CORNERS), "names: [plaque", "not valid YAML"),
    ],
)
def test_other_yolo_labels_are_no_outline(labels, dataset, cause, tmp_path):
    scans(tmp_path, "a.png")
    (tmp_path / "a.txt").write_text(labels)
    (tmp_path / "data.yaml").write_text(dataset)
    with pytest.raises(InputError, match=cause):
        areas(tmp_path)


def test_empty_yolo_labels_outline_nothing(tmp_path):
    scans(tmp_path, "images/a.png")
    at(tmp_path, "labels/a.txt").touch()
    assert areas(tmp_path) == {"images/a": {}}


def test_cvat_masks_are_named_by_class_and_parted_by_object(tmp_path):
    objects = ell() * np.uint8(1)
    objects[35:45, 40:60], objects[2:6, 50:60] = 2, 3
    black, red, blue = [0, 0, 0], [250, 50, 83], [51, 221, 255]
    scans(tmp_path, "JPEGImages/a.png", "JPEGImages/b.png")
    for name, labels in {"a": objects, "b": objects * (objects == 3)}.items():
        classes = np.uint8([black, red, red, blue])[labels]
        picture(at(tmp_path, f"SegmentationClass/{name}.png"), classes)
        colors = np.uint8([black, [128, 0, 0], [0, 128, 0], [128, 128, 0]])
        picture(at(tmp_path, f"SegmentationObject/{name}.png"), colors[labels])
    (tmp_path / "labelmap.txt").write_text(
        "# label:color_rgb:parts:actions\n"
        "background:0,0,0::\nlumen:51,221,255::\nplaque:250,50,83::"
    )
    assert areas(tmp_path) == {
        "JPEGImages/a": {"plaque_1": 200, "plaque_2": 450},
        "JPEGImages/b": {},
    }
    assert [one.lumen.mask.sum() for one in outlines(tmp_path).values()] == [40, 40]


def test_labels_with_no_color_have_pascal_vocs(tmp_path):
    scans(tmp_path, "JPEGImages/a.png")
    picture(at(tmp_path, "SegmentationClass/a.png"), np.uint8([0, 128, 0]) * ell()[..., None])
    (tmp_path / "labelmap.txt").write_text("background:::\nplaque:::\nlumen:::\n")
    assert outlines(tmp_path)["JPEGImages/a"].lumen.mask.sum() == 450


def test_labelmes_voc_export_and_roboflows_masks_name_their_levels(tmp_path):
    levels = ell() * np.uint8(2)
    levels[35:45, 40:60] = 1
    scans(tmp_path, "v/JPEGImages/a.jpg", "v/SegmentationClassVisualization/a.jpg", "r/a.jpg")
    colors = [[0, 0, 0], [128, 0, 0], [0, 128, 0]]
    palette(at(tmp_path, "v/SegmentationClassPNG/a.png"), levels, colors)
    (tmp_path / "v/class_names.txt").write_text("_background_\nlumen\nplaque")
    picture(tmp_path / "r/a_mask.png", levels)
    (tmp_path / "r/_classes.csv").write_text(
        "Pixel Value, Class\n0, background\n1, lumen\n2, plaque"
    )
    assert areas(tmp_path) == {"r/a": {"": 450}, "v/JPEGImages/a": {"": 450}}


def test_rois_inside_a_tiff_are_its_outline_unless_it_has_another(tmp_path):
    plaque = roi(CORNERS).tobytes()
    bar = roi(square(50, 40, 4), "|SB|").tobytes()
    overlay = [plaque, bar, roi(square(50, 5, 3), "blood").tobytes()]
    for name, saved in {
        "both": {"Overlays": overlay, "ROI": plaque},
        "line": {"ROI": roi(CORNERS, roitype=ROI_TYPE.POLYLINE).tobytes()},
        "masked": {"ROI": roi(square(0, 0)).tobytes()},
        "redrawn": {"ROI": plaque},
    }.items():
        tifffile.imwrite(tmp_path / f"{name}.tif", speckle(), imagej=True, metadata=saved)
    picture(tmp_path / "masked_mask.png", ell())
    labelme(tmp_path / "redrawn.json", shape("plaque", square(0, 0)))
    assert areas(tmp_path) == {
        "both": {"": 450},
        "line": {},
        "masked": {"": 450},
        "redrawn": {"": 100},
    }
    assert outlines(tmp_path)["both"].blood.mask.sum() == 9


def test_scans_saved_as_volumes_pair_with_their_masks(tmp_path):
    for name in ("a.nrrd", "imagesTr/b_0000.nrrd"):
        save_nrrd(at(tmp_path, name), speckle().T)
    for name in ("a-label.nrrd", "labelsTr/b.nrrd", "gone.nrrd"):
        save_nrrd(at(tmp_path, name), ell().T)
    assert areas(tmp_path) == {"a": {"": 450}, "imagesTr/b_0000": {"": 450}}
    assert list(passed_over(tmp_path)) == ["gone.nrrd"]


@pytest.mark.parametrize(
    ("scan", "mask"), [("US/{}", "Expert/{}"), ("{}", "drawn/{}"), ("{}/US/a", "{}/Expert/a")]
)
def test_a_folder_of_masks_is_known_by_its_pixels(scan, mask, tmp_path):
    scans(tmp_path, scan.format("p") + ".png", scan.format("q") + ".png")
    picture(at(tmp_path, mask.format("p") + ".png"), WHITE)
    picture(at(tmp_path, mask.format("q") + ".gif"), WHITE * (np.arange(64) < 20), "GIF")
    picture(at(tmp_path, mask.format("gone") + ".png"), WHITE)
    assert areas(tmp_path) == {scan.format("p"): {"": 450}, scan.format("q"): {"": 250}}
    assert "a mask, not a scan" in passed_over(tmp_path)[mask.format("gone") + ".png"]


def test_a_folder_of_masks_serves_after_the_outlining_page_but_not_after_labelme(tmp_path):
    scans(tmp_path, "US/a.png")
    picture(at(tmp_path, "Expert/a.png"), WHITE)
    labelme(tmp_path / "US/a.json", shape("blood", square(0, 0)), plaquecp={"version": 1})
    assert areas(tmp_path) == {"US/a": {"": 450}}
    labelme(tmp_path / "US/a.json", shape("plaque", square(0, 0)))
    assert areas(tmp_path) == {"US/a": {"": 100}}


def test_other_folders_of_masks_are_not_mixed_in(tmp_path):
    scans(tmp_path, "x/US/a.png", "y/US/a.png", "y/US/b.png", "z/US/a.png")
    for name in ("x/Lumen/a.png", "y/US/a_mask.png", "y/reader2/b.png", "z/r1/a.png"):
        picture(at(tmp_path, name), WHITE)
    picture(at(tmp_path, "z/r2/a.png"), WHITE[::-1])
    assert areas(tmp_path / "x") == {"US/a": {}}
    assert areas(tmp_path / "y") == {"US/a": {"": 450}, "US/b": {}}
    with pytest.raises(InputError, match=r"r2.a\.png: outlines other pixels than r1.a\.png"):
        areas(tmp_path / "z")


@pytest.mark.filterwarnings("ignore:Found")
@pytest.mark.parametrize("outline", ["auto", "nonzero", "whole"])
def test_a_mask_is_never_measured(outline, tmp_path):
    large = np.kron(WHITE, np.ones((4, 4), np.uint8))
    picture(tmp_path / "binary.png", large)
    picture(tmp_path / "inverted.png", ~large)
    picture(tmp_path / "levels.png", large // np.uint8(np.arange(256) // 100 + 1))
    picture(tmp_path / "lossy.jpg", large, "JPEG")
    picture(tmp_path / "soft.png", cv2.GaussianBlur(large, (0, 0), 2))
    picture(tmp_path / "clear.png", np.dstack([0 * large, large]))
    picture(tmp_path / "outlined.png", WHITE)
    labelme(tmp_path / "outlined.json", shape("plaque", CORNERS))
    errors = plaquecp.extract(tmp_path, families="sf", outline=outline)["error"]
    assert errors.str.contains("is a mask").tolist() == [True] * 7


def test_a_nearly_black_cut_out_on_white_is_no_mask():
    pixels = np.full((200, 200), 255, np.uint8)
    pixels[50:150, 50:150] = 0
    assert is_flat(Scan(pixels))
    pixels[60:140, 60:140:20] = speckle((80, 4))
    assert not is_flat(Scan(pixels))
