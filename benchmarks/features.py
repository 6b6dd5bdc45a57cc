"""What features cost on one core: beside decoding a JPEG scan, and all beside the default ones.

`feature_peers.py` compares them with other tools.
"""

import io
from dataclasses import replace
from functools import partial

from timing import ROOT, compare, phantom, real_data

# isort: split
import cv2
from PIL import Image

import plaquecp
from plaquecp.columns import DEFAULT_FAMILIES, FAMILIES
from plaquecp.features.registry import measure_plaque
from plaquecp.io.studies.finding import find_cases
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.prepare import prepare_case

cv2.setNumThreads(1)


def beside_jpeg():
    jpeg = io.BytesIO()
    Image.fromarray(phantom(800, 600)[0]).convert("RGB").save(jpeg, "JPEG")
    ours = partial(plaquecp.measure, *phantom(300, 80))
    what = "A 300 x 80 plaque, beside decoding an 800 x 600 JPEG"
    compare(what, ours, lambda: Image.open(jpeg).load(), repeats=300)


def all_families(what, source, step):
    """From the standardized plaque on, so that all the work on its surroundings counts."""
    cases = find_cases([source]).cases[::step]
    plaques = [one.plaque for case in cases for one in prepare_case(case, Job()) if one.plaque]

    def measure(families):
        for plaque in plaques:
            measure_plaque(replace(plaque), families)  # A copy remembers no earlier work.

    ours, default = partial(measure, FAMILIES), partial(measure, DEFAULT_FAMILIES)
    compare(f"All families beside the default, {what}", ours, default)


beside_jpeg()
all_families("sample_images (with lumens)", ROOT / "sample_images", 2)
for name in ("breast-usg/cases.csv", "breast-usg/cases-with-scale.csv", "breast-uclm/cases.csv"):
    all_families(name, real_data() / name, 10)
