"""The whole `plaquecp extract` command, beside decoding on one core and beside an older release.

    python benchmarks/extract.py [CHECKOUT_OF_THE_OLDER_RELEASE]

Python must be able to keep its bytecode in both checkouts, or start-up is slower.
"""

import csv
import os
import subprocess
import sys
from functools import partial

from PIL import Image
from timing import ENVIRONMENT, ROOT, compare, real_data

sheet = real_data() / "breast-usg" / "cases.csv"
with sheet.open() as file:
    files = [sheet.parent / row[name] for row in csv.DictReader(file) for name in ("image", "mask")]


def decode():
    for path in files:
        with Image.open(path) as picture:
            picture.load()


def extract(checkout, source):
    command = [sys.executable, "-P", "-m", "plaquecp", "extract", source]
    environment = ENVIRONMENT | {"PYTHONPATH": os.path.abspath(checkout)}
    subprocess.run(command, capture_output=True, check=True, env=environment)


compare("252 scans, beside decoding them", partial(extract, ROOT, sheet), decode, repeats=3)
for older in sys.argv[1:]:
    for what, source in {
        "One scan": ROOT / "sample_images" / "simulated_01.png",
        "sample_images": ROOT / "sample_images",
        "breast-uclm": real_data() / "breast-uclm",
    }.items():
        ours, theirs = (partial(extract, checkout, source) for checkout in (ROOT, older))
        compare(f"{what}, beside the older release", ours, theirs, repeats=3)
