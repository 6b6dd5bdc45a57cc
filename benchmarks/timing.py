"""What the benchmarks share: one core, a stopwatch and the real scans. Import it before numpy."""

import os
import statistics
import sys
import time
from pathlib import Path

ENVIRONMENT = os.environ.copy()
"""For commands, which may use all cores."""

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


def compare(what, ours, theirs, repeats=5):
    """Print the best times of two calls, which take turns, by the clock and by the processor."""
    times = {ours: [], theirs: []}
    for _ in range(repeats + 1):
        for work, taken in times.items():
            start, used = time.perf_counter(), _processor_seconds()
            work()
            taken.append((time.perf_counter() - start, _processor_seconds() - used))
    (wall, cpu), (their_wall, their_cpu) = (
        map(min, zip(*taken[1:], strict=True)) for taken in times.values()
    )
    print(
        f"{what}: {wall / their_wall:.2f} times ({wall:.3g} s, {their_wall:.3g} s); "
        f"processor time {cpu / their_cpu:.2f} times ({cpu:.3g} s, {their_cpu:.3g} s)"
    )


def _processor_seconds():
    """Of this process and, except on Windows, of the commands that it ran."""
    used = os.times()
    return time.process_time() + used.children_user + used.children_system


def phantom(width, height):
    """Simulated tissue, tiled to any size, under an oval."""
    import numpy as np
    from PIL import Image

    tissue = np.asarray(Image.open(ROOT / "sample_images" / "simulated_02.png"))[-75:-15] // 2
    image = np.pad(tissue, ((0, height), (0, width)), "symmetric")[:height, :width].copy()
    down, across = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    return image, down**2 + across**2 <= 1
