"""New scans are measured as the model's training scans were."""

import csv
import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image

import plaquecp
from tests.tables import foreign


@pytest.fixture(scope="module")
def raw_model(run, samples, tmp_path_factory):
    """Trained on scans with no references and no scale."""
    folder = tmp_path_factory.mktemp("raw")
    shutil.copytree(samples, folder / "scans", ignore=shutil.ignore_patterns("cases.csv"))
    run("extract", folder / "scans", "-o", folder / "table.csv")
    run("train", folder / "table.csv", "--labels", samples / "cases.csv", "-o", folder / "model")
    return folder / "model"


def predicted(run, model, folder):
    (row,) = csv.DictReader(io.StringIO(run("predict", model, folder).stdout))
    return row


def test_references_and_scale_in_an_outline_file_are_set_aside(run, samples, raw_model, tmp_path):
    for name in ("simulated_01.png", "simulated_01_mask.png"):
        shutil.copy(samples / name, tmp_path)
    plain = predicted(run, raw_model, tmp_path)
    boxes = {"blood": [[20, 100], [60, 120]], "adventitia": [[20, 5], [60, 20]]}
    shapes = [{"label": k, "points": v, "shape_type": "rectangle"} for k, v in boxes.items()]
    document = {"shapes": shapes, "plaquecp": {"version": 1, "px_per_mm": 11}}
    (tmp_path / "simulated_01.json").write_text(json.dumps(document))
    assert ",references," in run("extract", tmp_path).stdout
    assert plain["prediction"]
    assert predicted(run, raw_model, tmp_path) == plain


def test_a_plaque_of_one_pixel_gets_no_answer(run, samples, raw_model, tmp_path):
    scan = Image.open(shutil.copy(samples / "simulated_01.png", tmp_path / "dot.png"))
    mask = np.zeros(scan.size[::-1], bool)
    mask[150, 200] = True
    Image.fromarray(mask).save(tmp_path / "dot_mask.png")
    row = predicted(run, raw_model, tmp_path)
    assert row["prediction"] == ""
    assert "lacks most of the texture features" in row["error"]


def test_another_tools_table_is_not_only_taken_for_a_case_list(raw_model, save):
    with pytest.raises(plaquecp.InputError, match="it has none of the model's features"):
        plaquecp.load_model(raw_model).predict(save(foreign()))
