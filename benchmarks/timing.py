"""What the benchmarks share: one core, a stopwatch and the real scans. Import it before numpy."""

import os
import statistics
import sys
import time
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

ROOT = Path(__file__).parent.parent


def real_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        print("skipped: the real scans are not beside this checkout")
        sys.exit(0)
    return folder


def seconds(work, repeats=5, warm=True):
    """The median time of `work()`, after one untimed call if `warm`."""
    if warm:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)
