"""The manual's examples run, and its links lead somewhere."""

import contextlib
import doctest
import os
import re
import shutil
import subprocess
import sysconfig
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("features/*.md"))]
STUDIES = ("sample_images", "sample_other_site")
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name(page):
    return page.relative_to(ROOT).as_posix()


def text(path):
    return path.read_text("utf-8")


@pytest.fixture(scope="module")
def table(run, samples):
    return run("extract", samples).stdout


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(text(page))], ids=name)
def test_examples_run(page, table, tmp_path):
    for study in STUDIES:
        shutil.copytree(ROOT / study, tmp_path / study)
    (tmp_path / "features.csv").write_text(table)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    names = {"__name__": "__main__"}
    with contextlib.chdir(tmp_path):
        for language, code in BLOCK.findall(text(page)):
            if language == "python":
                exec(code, names)
            else:
                shell = ["bash", "-e", "-o", "pipefail", "-c", code]
                done = subprocess.run(shell, env=os.environ | {"PATH": path}, capture_output=True)
                assert done.returncode == 0, code + done.stderr.decode()


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", text(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "source",
    [path for path in sorted(ROOT.glob("plaquecp/**/*.py")) if ">>>" in text(path)],
    ids=name,
)
def test_docstring_examples_hold(source, tmp_path, monkeypatch):
    for study in STUDIES:
        (tmp_path / study).symlink_to(ROOT / study)
    monkeypatch.chdir(tmp_path)
    module = import_module(name(source).removesuffix(".py").replace("/", "."))
    assert doctest.testmod(module).failed == 0
