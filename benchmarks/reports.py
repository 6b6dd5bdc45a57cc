"""The reports on 252 real scans, each beside the same command without one.

The contact sheet may take 3 times as long as `extract`, and 15 MB. `--smoke` runs each once on the
simulated study, to show that the script works.
"""

import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import ROOT, real_data, seconds

smoke = "--smoke" in sys.argv
cases = ROOT / "sample_images" if smoke else real_data() / "breast-usg" / "cases-with-scale.csv"


def plaquecp(*arguments):
    command = [Path(sysconfig.get_path("scripts")) / "plaquecp", *arguments]
    subprocess.run(command, capture_output=True, check=True)


def compare(name, plain, reporting, written):
    without, with_report = (
        seconds(lambda line=line: plaquecp(*line), repeats=1 if smoke else 3, warm=not smoke)
        for line in (plain, reporting)
    )
    size = sum(file.stat().st_size for file in [*written.glob("*")] or [written])
    print(
        f"{name}: {with_report:.2f} s against {without:.2f} s for {plain[0]},"
        f" {with_report / without:.2f} times as long; {size / 1e6:.1f} MB"
    )


with TemporaryDirectory() as folder:
    table, grown, model, page, pages = (
        Path(folder, name) for name in ("a.csv", "b.csv", "model", "page.html", "pages")
    )
    scans = (cases, "--jobs", "2")
    compare("contact sheet", ("extract", *scans, "-o", table), ("review", *scans, "-o", page), page)
    plaquecp("extract", *scans, "--grow", "2", "-o", grown)
    plaquecp("train", table, "-o", model)
    for name, line, written in (
        ("case pages", ("predict", model, *scans), pages),
        ("study page", ("evaluate", table), page),
        ("agreement page", ("agreement", table, grown), page),
    ):
        compare(name, line, (*line, "--report", written), written)
