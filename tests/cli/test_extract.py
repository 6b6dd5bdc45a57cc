import csv
import io
import os
import pty
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from tests.features.plaques import ellipse, speckle


def rows(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


@pytest.fixture
def study(samples, tmp_path):
    """Three simulated scans with their masks, and no case list."""
    folder = tmp_path / "study"
    folder.mkdir()
    for file in samples.glob("simulated_0[123]*"):
        shutil.copy(file, folder)
    return folder


def test_the_bytes_do_not_depend_on_jobs_or_on_the_destination(run, samples, tmp_path):
    alone = run("extract", samples, "--jobs", 1)
    shared = run("extract", samples, "--jobs", 3, "-o", tmp_path / "table.csv")
    assert (alone.returncode, shared.returncode, shared.stdout) == (0, 0, "")
    assert (tmp_path / "table.csv").read_text("utf-8") == alone.stdout
    assert os.listdir(tmp_path) == ["table.csv"]


def test_a_bad_case_keeps_its_row_and_the_rest_go_on(run, study):
    scan = study / "simulated_02.png"
    scan.write_bytes(scan.read_bytes()[:5000])
    done = run("extract", study)
    assert done.returncode == 1
    assert [bool(row["error"]) for row in rows(done)] == [False, True, False]
    assert rows(done)[1]["error"].startswith("simulated_02.png: ")
    assert rows(done)[1]["sf_mean"] == ""
    assert "Found 3 cases: 2 plaques measured, 1 refused." in done.stderr
    assert "2 not normalized, 2 with no scale" in done.stderr


def test_rows_record_their_preparation(run, study, tmp_path):
    (tmp_path / "settings.toml").write_text("[glds]\ndistance = 2")
    options = "--px-per-mm", 16, "--normalized", "--grow", -2, "--families", "glds"
    row = rows(run("extract", study, "--settings", tmp_path / "settings.toml", *options))[0]
    assert (row["normalization"], float(row["px_per_mm"])) == ("declared", 16)
    assert row["settings"] == "outline_grow_px=-2; glds_distance=2"
    assert (row["image"], row["outline"]) == ("simulated_01.png", "simulated_01_mask.png")
    assert list(row)[-6:-4] == ["error", "glds_homogeneity"]


def test_each_plaque_of_a_scan_gets_a_row(run, tmp_path):
    Image.fromarray(speckle(0, (40, 100))).save(tmp_path / "a.png")
    labels = np.hstack([ellipse(40, 50) * 1, np.pad(ellipse(20, 30), 10) * 2]).astype(np.uint8)
    Image.fromarray(labels).save(tmp_path / "a_mask.png")
    areas = {row["id"]: float(row["shape_area_px"]) for row in rows(run("extract", tmp_path))}
    assert areas == {"a#1": (labels == 1).sum(), "a#2": (labels == 2).sum()}


@pytest.mark.parametrize(("name", "cause"), [("cutout.tif", "black"), ("scan.bmp", "no outline")])
def test_real_pictures_with_no_usable_outline_are_refused(run, shared, tmp_path, name, cause):
    done = run("extract", shutil.copy(shared / "data/carotid" / name, tmp_path))
    assert done.returncode == 2
    assert name in rows(done)[0]["error"]
    assert cause in rows(done)[0]["error"]


def test_a_published_folder_is_accounted_for(run, shared):
    folder = shared / "data/breast-usg/images"
    done = run("extract", folder, "--mask-suffix", "_tumor", "--families", "sf")
    assert sum(not row["error"] for row in rows(done)) == 252
    others = [f.stem for f in folder.iterdir() if not f.with_stem(f"{f.stem}_tumor").exists()]
    assert all(name in done.stderr for name in others if "_tumor" not in name)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--families", "glcm"], "no feature family glcm"),
        (["--px-per-mm", "0.05"], "mm per pixel"),
        (["--jobs", "0"], "at least 1"),
        (["--settings", "absent.toml"], "absent.toml"),
        (["--resume"], "--output"),
        (["-o", "absent/table.csv"], "absent"),
        (["-o", "study/cases.csv"], "read as input"),
        (["absent"], "absent"),
    ],
)
def test_bad_options_stop_before_any_work(run, study, arguments, cause):
    done = run("extract", "study", *arguments, cwd=study.parent)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error: ")
    assert cause in done.stderr


def test_progress_shows_on_a_terminal(study):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "plaquecp", "extract", study]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    assert b"Measuring" in os.read(ours, 100_000)
    assert done.stdout.count(b"\n") == 4


def loaded(*arguments):
    """The modules of the command and of its workers."""
    command = [sys.executable, "-m", "plaquecp", *arguments]
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    log = subprocess.run(command, capture_output=True, text=True, check=True, env=env).stderr
    return {line.split("|")[-1].strip() for line in log.splitlines()}


def test_help_loads_no_numerical_library():
    assert not loaded("--help") & {"numpy", "numba", "cv2", "pandas", "PIL"}


def test_review_loads_no_model(samples, tmp_path):
    modules = loaded("review", samples / "simulated_01.png", "-o", tmp_path / "review.html")
    assert not modules & {"pandas", "sklearn"}


def test_extract_loads_only_what_it_needs(samples):
    loaded("extract", samples / "simulated_01.png")  # Compiling loads more.
    modules = loaded("extract", samples, "--jobs", "1")
    assert "numba" in modules
    assert not modules & {"pandas", "sklearn", "skimage", "matplotlib", "pydicom"}
    assert "scipy.linalg" not in modules  # A kernel that calls NumPy would bring it.


def test_serial_scans_stay_apart_without_the_case_list(run, samples, tmp_path):
    lines = [
        f"{samples}/simulated_{n + 1:02}.png,P{n % 30},left,{'ab'[n % 2]},{2020 + n // 30}-03-01"
        for n in range(60)
    ]
    (tmp_path / "list.csv").write_text("\n".join(["image,patient,side,label,Scan date", *lines]))
    run("extract", tmp_path / "list.csv", "--families", "sf", "-o", tmp_path / "table.csv")
    assert "60 cases of 30 patients" in run("evaluate", tmp_path / "table.csv").stdout


def test_a_run_that_measures_nothing_keeps_the_earlier_table(run, study, tmp_path):
    (tmp_path / "table.csv").write_text("earlier")
    done = run("extract", study, "--mask-suffix", "_typo", "-o", tmp_path / "table.csv")
    assert (done.returncode, (tmp_path / "table.csv").read_text()) == (2, "earlier")
    assert "has no outline with the suffix _typo" in done.stderr


@pytest.mark.parametrize("source", ["study/simulated_01.png", "."])
def test_a_case_list_that_is_read_unasked_is_never_overwritten(run, study, source):
    (study / "cases.csv").write_text("image\nsimulated_01.png\n")
    done = run("extract", source, "-o", "study/cases.csv", cwd=study.parent)
    assert (done.returncode, (study / "cases.csv").read_text()) == (2, "image\nsimulated_01.png\n")
    assert "read as input" in done.stderr
