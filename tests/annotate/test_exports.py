"""Outlines that other tools exported are shown on the page, and never written over."""

import json

import numpy as np
import pytest
import tifffile

import plaquecp
from tests.annotate.study import PLAQUE, WALL, Page, gsm, pixels, samples, shape
from tests.io.forms import roi


def coco(folder):
    document = {
        "images": [{"id": 1, "file_name": "a.png"}],
        "annotations": [{"image_id": 1, "segmentation": [np.ravel(PLAQUE).tolist()]}],
    }
    (folder / "all.json").write_text(json.dumps(document))
    return folder / "all.json"


def tiff(folder):
    (folder / "a.png").unlink()
    tifffile.imwrite(
        folder / "a.tif", pixels(), imagej=True, metadata={"ROI": roi(PLAQUE).tobytes()}
    )
    return folder / "a.tif"


@pytest.mark.filterwarnings("ignore:Found . case")
@pytest.mark.parametrize("export", [coco, tiff])
def test_an_export_gets_references_and_then_an_edit(export, folder):
    file = export(folder)
    before, page = file.read_bytes(), Page(folder)
    (plaque,) = page.open()["work"]["shapes"]
    for drawn, median in ((plaque, 60), (shape("plaque", WALL), 100)):
        assert gsm(page.save(shapes=[drawn, *samples()])) == [median]
        assert plaquecp.extract(folder, families="clinical").clinical_gsm.tolist() == [median]
    assert file.read_bytes() == before
