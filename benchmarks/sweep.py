"""Time the commands and public functions on simulated inputs, from tiny to large.

    python benchmarks/sweep.py [plaques] [formats] [studies] [tables]

Run it on an installed copy, with the `dev` extra. Commands are timed as whole processes on all
cores, and functions in this process on one.
"""

import csv
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path

from timing import ENVIRONMENT, ROOT, phantom, seconds

# isort: split
import cv2
import numpy as np
import pandas as pd
import psutil
import pydicom
from PIL import Image

import plaquecp
from plaquecp.columns import LEADING

SAMPLES = ROOT / "sample_images"
cv2.setNumThreads(1)


def command(*arguments):
    """The wall time of one run, and the peak MB of its first process and of its largest worker."""
    program = Path(sysconfig.get_path("scripts")) / "plaquecp"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    start, peaks = time.perf_counter(), {}
    process = psutil.Popen([program, *map(str, arguments)], env=ENVIRONMENT, **quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            for one in (process, *process.children()):
                peaks[one.pid] = max(peaks.get(one.pid, 0), one.memory_info().rss / 1e6)
        with suppress(psutil.TimeoutExpired):
            process.wait(0.05)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, peaks.pop(process.pid, 0), max(peaks.values(), default=0)


def show(what, *arguments):
    wall, main, worker = command(*arguments)
    print(f"  {what:28} {wall:7.2f} s {main:5.0f} MB" + f", worker {worker:.0f} MB" * bool(worker))


def plaques():
    print("measure(), all families: as it is, resampled from 14 px/mm, and decoding it as PNG")
    for width, height in [(12, 8), (100, 40), (300, 80), (1000, 300), (1000, 1000)]:
        image, mask = phantom(width, height)
        Image.fromarray(image).save("plaque.png")
        work = [
            partial(plaquecp.measure, image, mask),
            partial(plaquecp.measure, image, mask, px_per_mm=14),
            lambda: Image.open("plaque.png").load(),
        ]
        print(f"  {width} x {height}:", *(f"{seconds(w, 15) * 1e3:8.2f} ms" for w in work))


def write_dicom(path, pixels):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID, dataset.Modality = pydicom.uid.UltrasoundMultiFrameImageStorage, "US"
    dataset.set_pixel_data(pixels, "MONOCHROME2", 8)
    dataset.PixelSpacing = [1 / 14, 1 / 14]
    dataset.save_as(path, enforce_file_format=True)


def formats():
    print("extract(), one core, per 800 x 600 scan with a 300 x 80 plaque, beside bare decoding")
    scan = phantom(800, 600)[0]
    Image.fromarray(np.pad(phantom(300, 80)[1], ((260, 260), (250, 250)))).save("mask.png")
    for name in ("a.png", "a.jpg", "a.bmp", "a.tif"):
        Image.fromarray(scan).convert("RGB").save(name)
    write_dicom("still.dcm", scan)
    write_dicom("loop.dcm", np.stack([scan] * 200))
    for name in ("a.png", "a.jpg", "a.bmp", "a.tif", "still.dcm", "loop.dcm"):
        frame = 150 if name == "loop.dcm" else 1
        lines = [f"{n},{name},mask.png,{frame}" for n in range(50)]
        Path("list.csv").write_text("\n".join(["id,image,mask,frame", *lines]))
        if name.endswith(".dcm"):
            bare = seconds(partial(pydicom.pixels.pixel_array, name, index=frame - 1))
        else:
            bare = seconds(lambda name=name: Image.open(name).load())
        ours = seconds(partial(plaquecp.extract, "list.csv", jobs=1)) / len(lines)
        print(f"  {name:10} {ours * 1e3:6.2f} ms; decoding {bare * 1e3:5.2f} ms")


def study(count):
    """The simulated study, copied up to `count` cases."""
    folder = Path(f"study{count}")
    folder.mkdir()
    with (SAMPLES / "cases.csv").open() as file:
        originals = list(csv.DictReader(file))
    rows = []
    for n in range(count):
        row = originals[n % len(originals)]
        for part in ("", "_mask", "_lumen"):
            copy = os.link if n >= len(originals) else shutil.copy
            first = folder / f"{n % len(originals)}{part}.png"
            source = first if n >= len(originals) else SAMPLES / f"{row['id']}{part}.png"
            copy(source, folder / f"{n}{part}.png")
        rows.append(row | {"id": n, "image": f"{n}.png", "mask": f"{n}_mask.png", "patient": n})
    pd.DataFrame(rows).to_csv(folder / "cases.csv", index=False)
    return folder


def studies():
    print("Commands on scans that need normalizing and resampling")
    command("extract", SAMPLES)
    show("--help", "--help")
    show("extract, one scan", "extract", SAMPLES / "simulated_01.png")
    for count in (25, 250, 2500, 25000):
        folder = study(count)
        show(f"extract, {count} cases", "extract", folder, "-o", "table.csv")
        if count <= 2500:
            show(f"review, {count} cases", "review", folder, "-o", "review.html")
    paths = sorted(SAMPLES.glob("simulated_??.png"))
    for name, work in [
        ("extract()", partial(plaquecp.extract, SAMPLES, jobs=1)),
        ("PlaqueFeatures", partial(plaquecp.PlaqueFeatures(n_jobs=1).transform, paths)),
    ]:
        print(f"  {name}, one core: {seconds(work) / len(paths) * 1e3:.1f} ms a case")


def tables():
    print("Commands and estimators on tables of all 654 features")
    original, random = plaquecp.extract(SAMPLES), np.random.default_rng(0)
    features = list(original)[len(LEADING) :]
    for count in (50, 250, 1000, 20000):
        table = original.sample(count, replace=True, random_state=0).reset_index(drop=True)
        table["id"] = table["patient"] = table["image"] = [f"case{n}" for n in range(count)]
        spread = original[features].std().to_numpy()
        table[features] += random.normal(size=(count, len(features))) * spread
        table.to_csv("table.csv", index=False)
        table[:1].assign(sf_mean=50.5).to_csv("new.csv", index=False)
        show(f"evaluate, {count} rows", "evaluate", "table.csv")
        show("  with --report", "evaluate", "table.csv", "--report", "study.html")
        show("train", "train", "table.csv", "-o", "model")
        show("predict one case", "predict", "model", "new.csv")
        table[:50].assign(sf_mean=50.5).to_csv("new.csv", index=False)
        show("predict 50 cases", "predict", "model", "new.csv")
        if count > 1000:
            show("predict them all", "predict", "model", "table.csv")
        show("agreement", "agreement", "table.csv", "table.csv")
        X, y = table[features], (table["label"] == "symptomatic").to_numpy(int)
        model = plaquecp.ConformalClassifier().fit(X, y)
        partly = np.where(np.arange(count) % 2, y, -1)
        for name, work in [
            ("leave_one_out()", model.leave_one_out),
            ("predict_p(), one case", partial(model.predict_p, X[:1] + 0.01)),
            (
                "SemiSupervisedSVM.fit()",
                partial(plaquecp.SemiSupervisedSVM().fit, X / X.std().clip(1e-9), partly),
            ),
        ]:
            print(f"  {name:28} {seconds(work, 1):8.3f} s")


for part in (plaques, formats, studies, tables):
    if part.__name__ in sys.argv or len(sys.argv) == 1:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            part()
