import builtins
import os
import subprocess
import sys

import pytest
from PIL import Image

from plaquecp.errors import InputError
from plaquecp.io.studies import mask_sniffing
from plaquecp.io.studies.finding import find_cases, is_sheet
from plaquecp.io.tables.writing import write_table
from tests.io.studies.folders import MASK, make, pairs, passed_over


@pytest.mark.parametrize(
    "outline",
    [
        "a_mask.png",
        "A-MASK.PNG",
        "a_seg.tif",
        "a_roi.bmp",
        "a_mask_1.png",
        "a_mask2.png",
        "a.roi",
        "a.zip",
        "a.json",
        "a.txt",
        "a.nii",
        "a.nii.gz",
        "a.nrrd",
        "a.seg.nrrd",
        "a_mask.nii.gz",
        "a.png.json",
        "a.png_mask.png",
        "mask_a.png",
        "a_RoiSet.zip",
        "RoiSet.zip",
        "mask.png",
        "a_blood.png",
        "a_adventitia.roi",
        "a_lumen_mask.png",
        "a_mask",
        "masks/a.png",
        "Masks/A.TIF",
        "masks/a_mask.png",
        "labels/a.nii.gz",
    ],
)
def test_a_scan_finds_its_outline(tmp_path, outline):
    make(tmp_path, "a.png", masks=[outline])
    assert pairs(tmp_path) == pairs(tmp_path, "a.png") == {"a": [outline]}
    assert passed_over(tmp_path) == {}


LAYOUTS = {
    "siblings": {"images/a": "masks/a", "images/b": "masks/b"},
    "classes inside": {"images/x/a": "masks/x/a", "images/y/a": "masks/y/a"},
    "classes outside": {"x/images/a": "x/masks/a", "y/images/a": "y/masks/a"},
    "classes, flat masks": {"x/a": "masks/a", "y/b": "masks/b"},
    "classes, masks beside": {"x/a (1)": "x/a (1)_mask", "y/a (1)": "y/a (1)_mask"},
    "any name for the scans": {"bmode/a": "masks/a"},
    "splits": {"test_images/a": "test_masks/a", "train_images/a": "train_masks/a"},
    "nnU-Net": {"imagesTr/a_0000": "labelsTr/a", "imagesTs/a_0000": "labelsTs/a"},
    "patients": {"p1/scan": "p1/mask", "p2/carotid": "p2/mask", "p3/scan": "p3/p3_mask"},
    "patients, flat masks": {"p1/scan": "masks/p1", "p2/scan": "masks/p2"},
    "numbered": {"image_1": "mask_1", "image_2": "mask_2"},
    "worded": {"a_image": "a_mask", "b_image": "b_mask"},
    "one name starts another": {"p1": "p1_mask", "p10": "p10_mask", "p1_2": "p1_2_mask"},
    "case alone differs": {"A": "A_mask", "a": "a_mask"},
    "accents": {"jos\u00e9 [1]": "JOSE\u0301 [1]_mask"},
    "scans named like masks": {"p_seg": "p_seg_mask", "with_lumen": "with_lumen_mask"},
    "a folder named like masks": {"with_masks/a": "with_masks/a_mask"},
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_layout(tmp_path, layout):
    make(tmp_path, *(f"{s}.png" for s in layout), masks=[f"{m}.png" for m in layout.values()])
    assert pairs(tmp_path) == {scan: [f"{mask}.png"] for scan, mask in layout.items()}
    assert passed_over(tmp_path) == {}


@pytest.mark.parametrize(("source", "name"), [("images", "x/a"), ("images/x", "a")])
def test_masks_are_found_from_inside_the_images_folder(tmp_path, source, name):
    make(tmp_path, "images/x/a.png", masks=["masks/x/a.png", "masks/y/a.png"])
    assert pairs(tmp_path, source) == {name: ["masks/x/a.png"]}


def test_masks_of_an_images_folder_go_to_no_other_folder(tmp_path):
    make(tmp_path, "images/a.png", "cutouts/a.png", masks=["masks/a.png"])
    assert pairs(tmp_path, "cutouts") == {"a": []}


def test_a_mask_that_fits_two_scans_goes_to_neither(tmp_path):
    make(tmp_path, "x/a.png", "y/a.png", masks=["masks/a.png"])
    cases = find_cases([tmp_path]).cases
    assert [("could belong to" in case.problem, case.outlines) for case in cases] == [
        (True, ())
    ] * 2


def test_a_case_has_all_its_outline_files(tmp_path):
    outlines = ["a.json", "a_blood.png", "a_lumen.png", "a_mask_1.png", "a_mask_2.png"]
    make(tmp_path, "a.png", masks=outlines)
    assert pairs(tmp_path) == {"a": outlines}


def test_a_second_readers_outlines_stand_alone(tmp_path):
    make(tmp_path, "a.png", "b.png", masks=["a_mask.png", "a_blood.png", "b.json", "r2/a.json"])
    a, b = find_cases([tmp_path], masks=tmp_path / "r2").cases
    assert a.outlines == (str(tmp_path / "r2/a.json"),)
    assert (b.outlines, "b.png has no outline in the --masks" in b.problem) == ((), True)


def test_masks_elsewhere_keep_the_references_beside_the_scan(tmp_path):
    make(tmp_path, "s/x/a.png", masks=["s/x/a_mask.png", "s/x/a_blood.png", "m/x/a.png"])
    assert pairs(tmp_path, "s", masks=tmp_path / "m") == {"x/a": ["m/x/a.png", "s/x/a_blood.png"]}


def test_the_masks_folder_may_be_the_source(tmp_path):
    make(tmp_path, "a.png", "x/b.png", masks=["a_mask.png", "x/b_mask.png"])
    assert pairs(tmp_path, masks=tmp_path) == {"a": ["a_mask.png"], "x/b": ["x/b_mask.png"]}


@pytest.mark.parametrize("suffix", ["_tumor", "tumor", "_TUMOR.png"])
def test_a_suffix_replaces_the_usual_ones(tmp_path, suffix):
    make(tmp_path, "a.png", masks=["a_tumor.png", "a_mask.png"])
    assert pairs(tmp_path, mask_suffix=suffix) == {"a": ["a_tumor.png"]}
    assert list(passed_over(tmp_path, mask_suffix=suffix)) == ["a_mask.png"]


def test_a_mask_with_an_unknown_suffix_is_no_scan(tmp_path):
    make(tmp_path, "a.png", "a_left.png", masks=["a_gt.png", "gone_gt.png"])
    assert pairs(tmp_path) == {"a": [], "a_left": []}
    assert "--mask-suffix=_gt" in passed_over(tmp_path)["gone_gt.png"]


def test_a_jpeg_mask_with_an_unknown_suffix_is_no_scan(tmp_path):
    make(tmp_path, "a.png")
    Image.fromarray(MASK).rotate(20, Image.BILINEAR).resize((200, 200), 0).save(
        tmp_path / "a_x.jpg"
    )
    assert pairs(tmp_path) == {"a": []}


def test_an_orphan_mask_is_reported(tmp_path):
    make(tmp_path, "a.png", "c.png", masks=["b_mask.png", "masks/d.png"])
    assert passed_over(tmp_path) == dict.fromkeys(
        ["b_mask.png", "masks/d.png"], "a mask or outline with no scan of its name"
    )


def test_scans_of_one_stem_keep_their_endings(tmp_path):
    make(tmp_path, "a.png", "a.bmp", masks=["a_mask.png"])
    assert pairs(tmp_path) == {"a.bmp": ["a_mask.png"], "a.png": ["a_mask.png"]}


def test_a_mask_may_differ_from_its_scan_by_ending_alone(tmp_path):
    make(tmp_path, "a.jpg", masks=["a.png"])
    assert pairs(tmp_path) == {"a": ["a.png"]}


def test_dicom_is_known_by_content(tmp_path):
    for name in ("IM0001", "1.2.840.5", "1.2.840.6.dcm", "DICOMDIR"):
        (tmp_path / name).write_bytes(bytes(128) + b"DICM" + bytes(50))
    (tmp_path / "README").write_text("BMI and age are in the sheet. " * 9)
    make(tmp_path, masks=["1.2.840.5_mask.png"])
    assert pairs(tmp_path) == {"1.2.840.5": ["1.2.840.5_mask.png"], "1.2.840.6": [], "IM0001": []}
    assert list(passed_over(tmp_path)) == ["DICOMDIR", "README"]


def test_an_empty_or_vanished_scan_is_still_a_case(tmp_path):
    make(tmp_path, "a.png")
    (tmp_path / "a_2.png").touch()
    (tmp_path / "gone.png").symlink_to("nowhere")
    (tmp_path / "loop.png").symlink_to("loop.png")
    assert list(pairs(tmp_path)) == ["a", "a_2", "gone", "loop"]


def test_clutter_is_ignored(tmp_path):
    make(tmp_path, "a.png", "._a.png", "Thumbs.db", "__MACOSX/a.png", ".git/b.png", "~$cases.xlsx")
    os.mkfifo(tmp_path / "pipe")
    assert (pairs(tmp_path), passed_over(tmp_path)) == ({"a": []}, {})


def test_links_are_followed_once_and_never_upward(tmp_path):
    make(tmp_path, "s/z/a.png", "far/b.png", "outside.png")
    for link, target in {"s/alias": "s/z", "s/z/up": ".", "s/far": "far", "far/s": "s"}.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert list(pairs(tmp_path, "s")) == ["far/b", "z/a"]


def test_a_name_that_is_not_utf8_gives_a_writable_id(tmp_path):
    make(tmp_path, os.fsdecode(b"caf\xe9.png"), masks=[os.fsdecode(b"caf\xe9_mask.png")])
    assert [(name, len(found)) for name, found in pairs(tmp_path).items()] == [(r"caf\xe9", 1)]


def test_sources_that_share_an_id_are_named(tmp_path):
    make(tmp_path, "x/a.png", "x/b.png", "y/a.png", "z/c.png")
    assert list(pairs(tmp_path, "x", "y", "z")) == ["x/a", "x/b", "y/a", "c"]


def test_overlapping_sources_give_a_scan_once(tmp_path):
    make(tmp_path, "x/a.png")
    assert list(pairs(tmp_path, "", "x", "x/a.png", "x")) == ["x/a"]


def test_masks_among_the_sources_are_no_scans(tmp_path):
    make(tmp_path, "a.png", "images/b.png", masks=["a_mask.png", "masks/b.png"])
    found = pairs(tmp_path, "a.png", "a_mask.png", "images", "masks")
    assert found == {"a": ["a_mask.png"], "b": ["masks/b.png"]}


@pytest.mark.parametrize("name", ["features.csv", "a.csv", "cases.csv", "cases.xlsx"])
def test_our_own_table_changes_nothing(tmp_path, name):
    make(tmp_path, "a.png", "b.png", masks=["a_mask.png"])
    write_table([{"id": "a", "image": "a.png", "table_version": 1}], tmp_path / name)
    (tmp_path / "report.html").write_text("<html>")
    (tmp_path / "model.zip").write_bytes(b"PK")
    assert pairs(tmp_path) == {"a": ["a_mask.png"], "b": []}


@pytest.mark.parametrize(
    ("source", "message"), [("gone", "no such file"), ("", "a_mask.png: a mask or outline with no")]
)
def test_finding_nothing_is_an_error(tmp_path, source, message):
    make(tmp_path, masks=["a_mask.png"])
    with pytest.raises(InputError, match=message):
        find_cases([tmp_path / source])


def test_a_large_folder_is_listed_from_names_and_three_pictures(tmp_path, monkeypatch):
    for number in range(500):
        for name in (f"p{number}.png", f"p{number}_mask.png", f"p{number}_other.png"):
            (tmp_path / name).touch()
    looked_at = []
    monkeypatch.setattr(mask_sniffing, "_looks_like_mask", lambda p: not looked_at.append(p))
    with monkeypatch.context() as patch:
        patch.delattr(builtins, "open")
        assert len(find_cases([tmp_path]).cases) == 500
    assert len(looked_at) == 3
    assert pairs(tmp_path, "p4.png") == {"p4": ["p4_mask.png"]}


def test_a_folder_is_no_sheet(tmp_path):
    (tmp_path / "x.csv").mkdir()
    assert [is_sheet(tmp_path / name) for name in ("x.csv", "y.CSV", "y.png")] == [0, 1, 0]


def test_a_case_list_needs_no_pandas(samples):
    code = (
        "import sys; from plaquecp.io.studies.finding import find_cases; find_cases([sys.argv[1]]);"
        "print({'pandas', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, samples], text=True) == "set()\n"


def test_every_breast_file_is_accounted_for(shared):
    study = find_cases([shared / "data/breast-usg/images"], mask_suffix="_tumor")
    assert sum(len(case.outlines) == 1 for case in study.cases) == 252
    assert sum("has no outline" in case.problem for case in study.cases) == 4
    (others,) = study.passed_over.values()
    assert ["_other" in name for name in others] == [True] * 14
