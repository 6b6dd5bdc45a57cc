"""The whole `plaquecp extract` command on 252 real scans, beside decoding them on one core.

Run it on an installed copy: start-up is slower where Python cannot keep its bytecode.
"""

import csv
import subprocess
import sysconfig
from pathlib import Path

from PIL import Image
from timing import real_data, seconds

sheet = real_data() / "breast-usg" / "cases.csv"
with sheet.open() as file:
    files = [sheet.parent / row[name] for row in csv.DictReader(file) for name in ("image", "mask")]


def decode():
    for path in files:
        with Image.open(path) as picture:
            picture.load()


def extract():
    command = [Path(sysconfig.get_path("scripts")) / "plaquecp", "extract", sheet, "--jobs", "2"]
    subprocess.run(command, capture_output=True, check=True)


theirs, ours = seconds(decode), seconds(extract)
print(f"extract {ours:.2f} s; decoding {theirs:.2f} s; {ours / theirs:.2f} times as long")
