"""Fourteen one-scan studies as other tools save them. Each outlines one box of 200 × 60 pixels."""

import pytest

import plaquecp

MEASURED = [
    "avi-loop",
    "cmyk-lzw-tiff",
    "coco",
    "cvat-export",
    "dicom-pixel-aspect",
    "gif-mask",
    "labelme-background",
    "mask-folder-by-another-name",
    "nifti-turned-to-ras",
    "roi-inside-tiff",
    "scan-as-nrrd",
    "yolo",
]
REFUSED = {"imagej-coordinates-in-mm": "in mm", "imagej-hyperstack": "hyperstack"}

pytestmark = pytest.mark.filterwarnings("ignore:Found 1 case")


def only_row(shared, study):
    (row,) = plaquecp.extract(shared / "data/reported" / study, families="sf,shape").to_dict(
        "records"
    )
    return row


@pytest.mark.parametrize("study", MEASURED)
def test_the_box_is_measured(study, shared):
    row = only_row(shared, study)
    assert row["sf_mean"] == pytest.approx(39.31, rel=0.02 if study == "avi-loop" else 1e-4)
    if study == "dicom-pixel-aspect":
        assert row["shape_area_px"] / 20**2 == pytest.approx(160, rel=0.01)  # mm², at 20 px/mm
    else:
        assert row["shape_area_px"] == 12_000


@pytest.mark.parametrize(("study", "cause"), REFUSED.items())
def test_the_refusal_names_the_cause(study, cause, shared):
    assert cause in only_row(shared, study)["error"]
