import shutil
from contextlib import ExitStack

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.annotate import driver, study

expect.set_options(timeout=30_000)


@pytest.fixture
def folder(tmp_path):
    """A folder that holds the raw scan a.png."""
    study.write(tmp_path / "study" / "a.png", study.pixels())
    return tmp_path / "study"


@pytest.fixture
def carotid(folder, shared):
    """Two copies of the real scan in the folder, a.bmp and b.bmp. Gives the plaque's outline."""
    (folder / "a.png").unlink()
    for name in "ab":
        shutil.copy(shared / "data/carotid/scan.bmp", folder / f"{name}.bmp")
    return np.loadtxt(shared / "data/carotid/scan.txt", delimiter=",").tolist()


@pytest.fixture
def visit(browser, folder):
    """Open a tab: at an address, or else on the folder, served from this process."""
    tabs = []
    with ExitStack() as servers, browser.new_context() as profile:

        def visit(address=None, size=(1100, 640), px_per_mm=20):
            address = address or servers.enter_context(driver.serving(folder, px_per_mm=px_per_mm))
            tabs.append(driver.Tab(profile, address, *size))
            return tabs[-1]

        yield visit
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture
def outlined(folder, visit):
    """A tab on a scan with its plaque of 10 mm² outlined."""
    study.Page(folder).save(shapes=[study.shape("plaque", study.PLAQUE)])
    return visit()
