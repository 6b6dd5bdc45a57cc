"""Who may ask, what is served, and the command."""

import csv
import io
import shutil
import socket

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pydicom import examples

import plaquecp
from plaquecp.annotate.folder import Folder
from plaquecp.annotate.predictor import Predictor
from plaquecp.annotate.scissors import edge_path
from plaquecp.annotate.server import listen
from plaquecp.errors import InputError
from plaquecp.pipeline.job import Job
from plaquecp.scan import Scan
from tests.annotate.study import PLAQUE, TOKEN, Page, box, gsm, mask, pixels, shape, write


@pytest.mark.parametrize(
    "path, headers, status",
    [
        (f"/{TOKEN}/", {}, 200),
        (f"/{TOKEN}/main.js", {"Host": "127.0.0.1:81", "Origin": "http://127.0.0.1:81"}, 200),
        ("/", {}, 403),
        ("/wrong/main.js", {}, 403),
        ("/é/api/folder", {}, 403),
        (f"/{TOKEN}/api/folder", {"Host": "scans.example"}, 403),
        (f"/{TOKEN}/api/folder", {"Host": "localhost.example"}, 403),
        (f"/{TOKEN}/api/folder", {"Origin": "http://scans.example"}, 403),
        (f"/{TOKEN}/api/folder", {"Origin": "http://localhost:81"}, 403),
        (f"/{TOKEN}/api/folder", {"Origin": "null"}, 403),
        (f"/{TOKEN}/../server.py", {}, 404),
    ],
)
def test_only_the_page_is_answered(folder, path, headers, status):
    with Page(folder).client.get(path, headers=headers) as answer:
        assert answer.status_code == status


def test_the_server_listens_on_loopback_with_a_new_token(folder):
    servers, addresses = zip(*(listen(Folder(folder), Job(), None, 0) for _ in "12"), strict=True)
    hosts = [server.socket.getsockname()[0] for server in servers]
    for server in servers:
        server.task_dispatcher.shutdown()
        server.close()
    assert hosts == ["127.0.0.1"] * 2
    assert len({address.split("/")[3] for address in addresses}) == 2


def test_a_busy_port_is_reported(folder, run):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = run("annotate", folder, "--no-browser", "--port", busy.getsockname()[1], timeout=60)
    assert done.returncode == 2 and "choose another with --port" in done.stderr


def test_a_missing_folder_is_reported(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        Folder(tmp_path / "none")


def test_nothing_outside_the_folder_is_served(folder, tmp_path):
    write(tmp_path / "outside.png", pixels())
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    (folder / "a.json").symlink_to(tmp_path / "outside.json")
    (folder / "cases.csv").write_text("id,image\na,a.png\nlink,link.png\nup,../outside.png\n")
    page = Page(folder)
    for name in ("a", "link", "up"):
        assert "lies outside study" in page.ask("picture", name).json["error"]
    for name in ("../outside", "../outside.png", str(tmp_path / "outside.png")):
        assert "not among" in page.ask("picture", name).json["error"]


def test_masks_outside_the_folder_are_not_served(folder, tmp_path):
    write(tmp_path / "masks" / "a.png", mask(PLAQUE))
    assert "../masks/a.png lies outside" in Page(folder).open()["error"]


def picture(page, name="a", **query):
    return np.asarray(Image.open(io.BytesIO(page.ask("picture", name, **query).data)))


def test_the_picture_is_raw_or_normalized(folder):
    page = Page(folder)
    assert np.array_equal(picture(page), pixels())
    assert np.array_equal(picture(page, blood=10, adventitia=105), (pixels() - 10) * 2)


def test_deep_and_colored_scans_are_shown_as_they_look(folder):
    write(folder / "deep.png", pixels().astype(np.uint16) * 257)
    write(folder / "red.png", np.full((9, 9, 3), (200, 0, 9), np.uint8))
    page = Page(folder)
    assert np.array_equal(picture(page, "deep"), pixels())
    assert picture(page, "red")[0, 0].tolist() == [200, 0, 9]


def test_a_dicom_file_brings_its_scale_and_no_patient_tag(folder):
    dataset = examples.palette_color
    dataset.save_as(folder / "IM1")
    page = Page(folder)
    result = page.save("IM1", shapes=[shape("plaque", box(440, 150, 500, 200))])
    assert result["px_per_mm"] == pytest.approx(np.hypot(39, 11) / 10.6, rel=0.02)  # Its calipers.
    assert dataset.PatientID not in str(page.open("IM1")) + (folder / "IM1.json").read_text()


@pytest.mark.parametrize("radius", [40, 100, 200])
def test_a_snapped_path_follows_a_speckled_edge(radius):
    y, x = np.indices((500, 500)) + 0.5
    disc = np.where(np.hypot(x - 250, y - 250) < radius, 50, 8)
    noisy = disc * np.random.default_rng(0).rayleigh(0.8, disc.shape)
    path = edge_path(Scan(noisy.astype(np.uint8)), (250 - radius, 250), (250, 250 - radius))
    assert len(path) > 4
    assert np.hypot(*(np.array(path) - 250).T) == pytest.approx(radius, abs=3)


def test_a_path_may_start_and_end_in_the_corners():
    for start, end in [((0, 0), (200, 150)), ((200, 150), (0, 0)), ((1, 149), (4, 150))]:
        assert edge_path(Scan(pixels()), start, end)[-1] == end


def test_the_prediction_is_that_of_the_predict_command(samples, run, tmp_path):
    folder, table, model = tmp_path / "study", tmp_path / "table.csv", tmp_path / "model"
    shutil.copytree(samples, folder)
    run("extract", folder, "--families", "sf,coarse,around", "-j", 1, "-o", table, check=True)
    run("train", table, "--ignore", "*_cap_*,*_wall_*", "--method", "knn", "-o", model, check=True)
    (folder / "cases.csv").write_text("image,px_per_mm,blood,adventitia\nsimulated_01.png,16,3,203")
    page = Page(folder, predictor=Predictor(model, Job()))
    (folder / "simulated_01_mask.png").unlink()
    assert gsm(page.save("simulated_01", shapes=[shape("plaque", box(150, 120, 210, 150))]))
    (shown,) = page.ask("predict", "simulated_01", page.open("simulated_01")).json
    (row,) = csv.DictReader(io.StringIO(run("predict", model, folder).stdout))
    assert shown["prediction"] == row["prediction"] != ""
    assert shown["p"] == {label: float(row[f"p_{label}"]) for label in shown["p"]}


def test_the_prediction_takes_site_and_covariates_from_the_case_list(samples, tmp_path):
    folder = shutil.copytree(samples, tmp_path / "study")
    cases = pd.read_csv(folder / "cases.csv").assign(Hospital=["A"] * 30 + ["B"] * 30)
    cases.loc[0, "age"] = None
    cases.to_csv(folder / "cases.csv", index=False)
    table = plaquecp.extract(folder, families="sf", jobs=1)
    for options in ({"by_site": True}, {"covariates": "age"}):
        model = plaquecp.train(table, labels=cases, output=tmp_path / "model", **options)
        page = Page(folder, predictor=Predictor(tmp_path / "model", Job()))
        (shown,) = page.ask("predict", "simulated_01", page.open("simulated_01")).json
        assert shown["confidence"] == model.predict(table, sheet=cases).confidence[0]
