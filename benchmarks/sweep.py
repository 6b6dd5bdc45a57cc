"""Time the commands and public functions on simulated inputs, from tiny to large.

    python benchmarks/sweep.py [targets] [growth [ROWS]] [plaques] [formats] [studies]

With no part named, it runs `targets` and `growth`. Run it with the `dev` extra. Commands are timed
as whole processes on all cores, and functions in this process on one.
"""

import csv
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from timing import ENVIRONMENT, ROOT, phantom, seconds

# isort: split
import cv2
import numpy as np
import pandas as pd
import psutil
import pydicom
from PIL import Image

import plaquecp
from plaquecp.columns import LEADING, feature_groups

SAMPLES = ROOT / "sample_images"
BREAST_SCANS = ROOT.parent / "shared" / "data" / "breast-usg" / "cases-with-scale.csv"
FOREST = """
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

known, new = pd.read_csv("table.csv"), pd.read_csv("new.csv")
features = known.loc[:, "sf_mean":].columns
forest = RandomForestClassifier(random_state=0).fit(known[features], known.label)
print(forest.predict_proba(new[features]))
"""
cv2.setNumThreads(1)


class Cost(NamedTuple):
    wall: float
    processor: float
    """Seconds, those of workers included."""
    memory: float
    """The peak MB of the first process."""
    worker: float
    """Those of the largest worker."""

    def __str__(self):
        text = f"{self.wall:6.2f} s, processor {self.processor:6.2f} s, {self.memory:4.0f} MB"
        return f"{text}, worker {self.worker:.0f} MB" if self.worker else text


def python(*arguments, cwd=None):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = ENVIRONMENT | {"PYTHONPATH": str(ROOT.resolve())}
    start, used, peaks = time.perf_counter(), sum(os.times()[2:4]), {}
    process = psutil.Popen(
        [sys.executable, *map(str, arguments)], env=environment, cwd=cwd, **quiet
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            for one in (process, *process.children()):
                peaks[one.pid] = max(peaks.get(one.pid, 0), one.memory_info().rss / 1e6)
        with suppress(psutil.TimeoutExpired):
            process.wait(0.05)
    assert process.returncode == 0, arguments
    times = time.perf_counter() - start, sum(os.times()[2:4]) - used
    return Cost(*times, peaks.pop(process.pid, 0), max(peaks.values(), default=0))


def command(*arguments, cwd=None):
    return python("-m", "plaquecp", *arguments, cwd=cwd)


def show(what, *arguments):
    print(f"  {what:28} {command(*arguments)}")


def ratio(what, ours, theirs):
    print(
        f"  {what}: {ours.wall / theirs.wall:.2f} times ({ours.wall:.2f} s, {theirs.wall:.2f} s);"
        f" processor {ours.processor / theirs.processor:.2f} times"
    )


@cache
def samples():
    return plaquecp.extract(SAMPLES)


def simulate(path, count, seed=0):
    """A table of patients at three sites: the simulated study's features, with noise added."""
    original, random = samples(), np.random.default_rng(seed)
    features = list(original)[len(LEADING) :]
    table = original.sample(count, replace=True, random_state=seed).reset_index(drop=True)
    table["id"] = table["patient"] = table["image"] = [f"case{seed}-{n}" for n in range(count)]
    table[features] += random.normal(size=(count, len(features))) * original[features].std().values
    table["follow_up"] = random.uniform(1, 72, count).round(1)
    table = table.copy()
    table.insert(len(LEADING), "site", random.choice(["north", "south", "west"], count))
    table.to_csv(path, index=False, float_format="%.6g")
    return table[features], table["label"]


def targets():
    print("The speed targets")
    simulate("new.csv", 50, seed=1)
    for count in (250, 1000):
        X, y = simulate("table.csv", count)
        groups = feature_groups(X.columns)
        model = plaquecp.ConformalClassifier(feature_groups=groups).fit(X.to_numpy(), y)
        one = seconds(partial(model.predict_p, X.to_numpy()[:1] + 0.01), 15)
        trained, new = plaquecp.train("table.csv"), pd.read_csv("new.csv")[:1]
        checked = seconds(partial(trained.predict, new), 15)
        print(
            f"  one case from {count} patients: {one / 0.01:.2f} times 10 ms;"
            f" as a table's row, with its checks, {checked / 0.01:.2f}"
        )
    command("train", "table.csv", "-o", "model")
    ours = min(command("predict", "model", "new.csv") for _ in range(2))
    ratio("50 cases from 1000, to a forest", ours, min(python("-c", FOREST) for _ in range(2)))
    for count in (1000, 20000):
        simulate("table.csv", count)
        reporting = command("evaluate", "table.csv", "--report", "study.html")
        ratio(
            f"evaluate --report, {count} rows, to plain",
            reporting,
            command("evaluate", "table.csv"),
        )
    if not BREAST_SCANS.is_file():
        print("  case pages skipped: the real scans are not beside this checkout")
        return
    command("extract", BREAST_SCANS, "-o", "table.csv")
    command("train", "table.csv", "-o", "model")
    pages = "predict", "model", BREAST_SCANS, "--report", "pages"
    ratio("case pages of 252 scans, to one core", command(*pages), command(*pages, "--jobs", 1))


def growth():
    small = next((int(word) for word in sys.argv if word.isdecimal()), 300)
    print(f"Commands on {small} rows of all features, and on ten times as many")
    lines = [
        "evaluate table.csv",
        "evaluate table.csv --report study.html",
        "evaluate table.csv --horizon 36",
        "evaluate table.csv --hold-out site",
        "train table.csv -o model",
        "describe model",
        "predict model new.csv",
        "validate model new.csv",
        "calibrate model new.csv -o local",
    ]
    folders = str(small), str(10 * small)
    for folder in folders:
        Path(folder).mkdir()
        simulate(f"{folder}/table.csv", int(folder))
        simulate(f"{folder}/new.csv", int(folder) // 2, seed=1)
    for line in lines:
        few, many = (command(*line.split(), cwd=folder) for folder in folders)
        print(
            f"  {line}: time x {many.wall / few.wall:.1f}, "
            f"processor x {many.processor / few.processor:.1f}, "
            f"memory x {many.memory / few.memory:.1f}\n    {few}\n    {many}"
        )


def plaques():
    print("measure(), default families: as it is, resampled from 14 px/mm, and decoding it as PNG")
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


logging.getLogger("plaquecp").setLevel(logging.ERROR)
named = [part for part in (targets, growth, plaques, formats, studies) if part.__name__ in sys.argv]
for part in named or (targets, growth):
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        part()
