import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings

from plaquecp.cohort.reading import read_cohort
from plaquecp.cohort.request import Request

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real scans and their expected values, which may not be redistributed."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real scans are not beside this checkout")
    return folder


@pytest.fixture(scope="module")
def browser():
    from tests.annotate import driver

    if not driver.chromium_path():
        pytest.skip("there is no chromium on PATH")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def samples():
    """The simulated study."""
    return ROOT / "sample_images"


@pytest.fixture(scope="session")
def run():
    """Run the command in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "plaquecp", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", **options)

    return run


@pytest.fixture
def save(tmp_path):
    """Write a DataFrame as a CSV file."""
    numbers = count()

    def save(table, name=None):
        path = tmp_path / (name or f"table{next(numbers)}.csv")
        table.to_csv(path, index=False)
        return path

    return save


@pytest.fixture
def read(save):
    """The cohort of a DataFrame, with its label sheet as another."""

    def read(table, labels=None, **request):
        sheet = None if labels is None else save(labels, "labels.csv")
        return read_cohort(save(table), Request(labels=sheet, **request))

    return read
