import io
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import plaquecp
from plaquecp import InputError, PlaqueFeatures
from plaquecp.columns import LEADING
from tests.features.plaques import ellipse, speckle


@pytest.fixture(scope="module")
def study(samples):
    return plaquecp.extract(samples, jobs=1)


def arrays(samples, name):
    return [
        np.asarray(Image.open(samples / f"{name}{part}.png")) for part in ("", "_mask", "_lumen")
    ]


def test_extract_gives_the_commands_table(run, samples, study):
    printed = pd.read_csv(io.StringIO(run("extract", samples).stdout))
    assert list(printed) == list(study)
    assert list(printed["id"]) == list(study["id"])
    pd.testing.assert_frame_equal(printed.iloc[:, len(LEADING) :], study.iloc[:, len(LEADING) :])


def test_the_simulated_study_is_complete_and_its_classes_overlap(study):
    assert len(study) == 60
    assert set(study["normalization"]) == {"references"}
    assert study.iloc[:, len(LEADING) :].notna().all(axis=None)
    gsm = study.groupby("label")["clinical_gsm"]
    assert gsm.median()["symptomatic"] < gsm.median()["asymptomatic"]
    assert gsm.max()["symptomatic"] > gsm.min()["asymptomatic"]


def test_measure_gives_the_row_of_extract(samples, study):
    row = study.iloc[0]
    image, mask, lumen = arrays(samples, row["id"])
    options = row[["px_per_mm", "blood", "adventitia"]]
    assert plaquecp.measure(image, mask, lumen=lumen, **options) == dict(row.iloc[len(LEADING) :])


def test_workers_follow_a_change_of_folder(samples, tmp_path, monkeypatch):
    tables = []
    for folder, pattern in [("a", "simulated_0[12]*"), ("b", "simulated_0[34]*")]:
        (tmp_path / folder / "scans").mkdir(parents=True)
        for file in samples.glob(pattern):
            shutil.copy(file, tmp_path / folder / "scans")
        monkeypatch.chdir(tmp_path / folder)
        tables.append(plaquecp.extract("scans", families="sf", jobs=2))
    assert list(pd.concat(tables)["error"]) == [""] * 4


def test_extract_warns_of_refused_cases(samples, tmp_path):
    shutil.copy(samples / "simulated_01.png", tmp_path)
    with pytest.warns(UserWarning, match="1 refused"):
        table = plaquecp.extract(tmp_path)
    assert "outline" in table.loc[0, "error"]


@pytest.mark.parametrize(
    "convert",
    [
        lambda image: image.tolist(),
        lambda image: image.astype(float),
        lambda image: image / 255,
        lambda image: image.astype(np.uint16) * 257,
        lambda image: np.dstack([image] * 3),
        lambda image: np.dstack([image] * 3).astype(int),
        lambda image: np.asfortranarray(image),
        lambda image: image[..., None],
        lambda image: Image.fromarray(image).convert("RGBA"),
        lambda image: Image.fromarray(image).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT),
    ],
)
def test_any_form_of_an_array_measures_alike(convert):
    image, mask = speckle(0, (40, 50)), ellipse(40, 50)
    expected = plaquecp.measure(image, mask, "texture")
    assert plaquecp.measure(convert(image), np.asfortranarray(mask) * 255, "texture") == expected


@pytest.mark.parametrize(
    ("image", "mask", "families", "cause"),
    [
        (np.zeros((4, 4)), np.ones((4, 5), bool), None, "shape"),
        (np.zeros((4, 4)), np.zeros((4, 4), bool), None, "empty"),
        (np.zeros((9, 9, 9)), np.ones((9, 9), bool), None, "shape"),
        ("scan.png", "mask.png", None, "reads files"),
        (np.ones((4, 4), bool), np.ones((4, 4)), None, "image comes first"),
        (np.zeros((8, 8)), np.repeat([0, 1, 2, 2], 16).reshape(8, 8), None, "2 labels"),
        (np.zeros((4, 4)), np.ones((4, 4), bool), "glcm", "no feature family glcm"),
    ],
)
def test_bad_arrays_are_refused(image, mask, families, cause):
    with pytest.raises(InputError, match=cause):
        plaquecp.measure(image, mask, families)


def test_the_transformer_works_in_a_pipeline(samples, study):
    paths = [samples / image for image in study["image"]]
    model = make_pipeline(PlaqueFeatures(n_jobs=1), StandardScaler(), LogisticRegression())
    assert cross_val_score(model, paths, study["label"], cv=2).mean() > 0.6
    assert pickle.loads(pickle.dumps(model.fit(paths, study["label"]))).predict(paths[:1]).size == 1


def test_the_transformer_gives_the_rows_of_extract(samples, study):
    paths = [samples / image for image in study["image"][:3]]
    table = PlaqueFeatures().set_output(transform="pandas").transform(paths)
    pd.testing.assert_frame_equal(table, study.loc[:2, table.columns], check_column_type=False)


def test_the_transformer_takes_paths_and_pairs_alike(samples, tmp_path):
    scan, mask = tmp_path / "simulated_01.png", tmp_path / "simulated_01_mask.png"
    for copy in (scan, mask):
        shutil.copy(samples / copy.name, copy)
    pair = arrays(samples, "simulated_01")[:2]
    table = (
        PlaqueFeatures("sf,glds")
        .set_output(transform="pandas")
        .fit_transform([scan, str(scan), (scan, mask), pair])
    )
    assert table.to_dict("records") == [plaquecp.measure(*pair, "sf,glds")] * 4


def test_the_transformer_refuses_to_mix_normalized_scans_with_pairs(samples):
    path, pair = samples / "simulated_01.png", arrays(samples, "simulated_01")[:2]
    for fitted, given in (([path], [pair]), ([pair], [path]), ([path, pair], [path, pair])):
        with pytest.raises(InputError, match="in one form"):
            PlaqueFeatures("sf").fit(fitted).transform(given)


def test_the_transformer_keeps_a_frames_index(samples):
    frame = pd.DataFrame({"scan": [samples / "simulated_01.png"]}, index=["x"])
    assert list(PlaqueFeatures("sf").set_output(transform="pandas").transform(frame).index) == ["x"]


def test_the_transformer_names_refused_items(samples):
    items = [samples / "simulated_01.png", samples / "absent.png"]
    with pytest.raises(InputError, match=r"item 1: .*absent\.png"):
        PlaqueFeatures("sf").transform(items)
    with pytest.warns(UserWarning, match="1 of 2"):
        table = PlaqueFeatures("sf", errors="nan").transform(items)
    assert np.isnan(table).all(axis=1).tolist() == [False, True]


@pytest.mark.parametrize("convert", [lambda mask: mask * 255, Image.fromarray])
def test_a_hole_in_a_full_mask_is_outside(convert):
    image, mask = speckle(0, (50, 50)), ~np.pad(ellipse(20, 20), 15)
    assert plaquecp.measure(image, convert(mask), "sf")["sf_mean"] == pytest.approx(
        image[mask].mean()
    )
