"""What a case costs a worker and the coordinating command, on a loopback dask cluster.

python benchmarks/cluster.py [CASES]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from distributed import LocalCluster
from timing import ROOT

SAMPLES = ROOT / "sample_images"


def run(count, address, folder):
    """The wall time of the command on `count` simulated cases, and its own processor time."""
    header, *lines = (SAMPLES / "cases.csv").read_text().splitlines()
    lines = [line.replace(",simulated_", f",{SAMPLES}/simulated_") for line in lines]
    rows = [f"{n}-{lines[n % len(lines)]}" for n in range(count)]
    (folder / "list.csv").write_text("\n".join([header, *rows]))
    command = ["extract", folder / "list.csv", "--scheduler", address, "-o", folder / "table.csv"]
    start, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "plaquecp", *command], check=True, capture_output=True)
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return time.perf_counter() - start, used


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 5000
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as cluster, tempfile.TemporaryDirectory() as scratch:
        folder, address = Path(scratch), cluster.scheduler_address
        _, small, large = (run(n, address, folder) for n in (60, 60, 60 + count))
        wall, used = ((more - less) / count * 1e3 for less, more in zip(small, large, strict=True))
        size = (folder / "table.csv").stat().st_size / (60 + count)
    print(f"a case: {2 * wall:.1f} ms of one of two workers, {used:.2f} ms of the command,")
    print(f"{size / 1e3:.1f} kB of CSV")
