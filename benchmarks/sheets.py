"""Reading and writing a feature table beside pandas, and listing a study.

python benchmarks/sheets.py [ROWS]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import seconds

# isort: split
import numpy as np
import pandas as pd

from plaquecp.io.studies.finding import find_cases
from plaquecp.io.tables.sheets import read_sheet
from plaquecp.io.tables.writing import write_table

NAMES = [f"f{index}" for index in range(680)]


def report(what, work):
    print(f"{what:46}{seconds(work, repeats=1, warm=False):8.2f} s")


def tables(folder, count):
    values = np.random.default_rng(0).normal(size=(count, len(NAMES)))
    frame = pd.DataFrame(values, columns=NAMES)

    def write(path):
        rows = (dict(zip(NAMES, row.tolist(), strict=True)) for row in values)
        write_table(({"id": f"case{n}"} | row for n, row in enumerate(rows)), path)

    for ending in (".csv", ".parquet", ".xlsx"):
        path = folder / f"table{ending}"
        report(f"write {count} x 680 {ending}", partial(write, path))
        report(f"read {ending}", lambda path=path: read_sheet(path).numbers(NAMES))
    report("pandas: write .csv", partial(frame.to_csv, folder / "pandas.csv"))
    report("pandas: read .csv", partial(pd.read_csv, folder / "table.csv"))


def listing(folder, count):
    folder.mkdir()
    for number in range(count):
        (folder / f"scan{number}.png").touch()
        (folder / f"scan{number}_mask.png").touch()
    report(f"list {count} scans", partial(find_cases, [folder]))


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 20_000
    with tempfile.TemporaryDirectory() as scratch:
        tables(Path(scratch), size)
        for scans in (size // 10, size):
            listing(Path(scratch) / str(scans), scans)
