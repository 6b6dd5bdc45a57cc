"""Reading a feature table beside pandas. With `all`: also writing, other formats, and listing.

python benchmarks/sheets.py [ROWS] [all]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import compare, seconds

# isort: split
import numpy as np
import pandas as pd

from plaquecp.cohort.reading import read_cohort
from plaquecp.io.studies.finding import find_cases
from plaquecp.io.tables.sheets import read_sheet
from plaquecp.io.tables.writing import write_table

NAMES = [f"f{index}" for index in range(680)]


def report(what, work):
    print(f"{what:46}{seconds(work, repeats=1, warm=False):8.2f} s")


def write(path, values):
    rows = (dict(zip(NAMES, row.tolist(), strict=True)) for row in values)
    write_table(({"id": f"case{n}", "label": "ab"[n % 2]} | r for n, r in enumerate(rows)), path)


def reading(path, values):
    def sheet():
        return read_sheet(path).numbers(NAMES)

    write(path, values)
    compare("Reading it, beside pandas", sheet, partial(pd.read_csv, path), repeats=3)
    compare("With all checks, beside reading it", partial(read_cohort, path), sheet, repeats=1)


def tables(folder, values):
    for ending in (".csv", ".parquet", ".xlsx"):
        path = folder / f"table{ending}"
        report(f"write {ending}", partial(write, path, values))
        report(f"read {ending}", lambda path=path: read_sheet(path).numbers(NAMES))
    frame = pd.DataFrame(values, columns=NAMES)
    report("pandas: write .csv", partial(frame.to_csv, folder / "pandas.csv"))


def listing(folder, count):
    folder.mkdir()
    for number in range(count):
        (folder / f"scan{number}.png").touch()
        (folder / f"scan{number}_mask.png").touch()
    report(f"list {count} scans", partial(find_cases, [folder]))


if __name__ == "__main__":
    size = next((int(word) for word in sys.argv if word.isdigit()), 20_000)
    values = np.random.default_rng(0).normal(size=(size, len(NAMES)))
    print(f"A table of {size} x {len(NAMES)}")
    with tempfile.TemporaryDirectory() as scratch:
        reading(Path(scratch) / "table.csv", values)
        if "all" in sys.argv:
            tables(Path(scratch), values)
            for scans in (size // 10, size):
                listing(Path(scratch) / str(scans), scans)
