import errno
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from plaquecp.case import Case
from plaquecp.errors import InputError
from plaquecp.pipeline import journal as module
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.journal import Journal
from plaquecp.pipeline.prepare import blank_row

JOB = Job.of("sf", None, "auto", None, False)
CASES = [Case(str(number), f"{number}.png") for number in range(20)]


def rows_of(case):
    return [blank_row(case, JOB) | {f"sf_{n}": (int(case.id) + 1) / n for n in range(1, 400)}]


def resumed(output):
    """The rows of a run with `resume`, and its journal."""
    with Journal(output, JOB, resume=True) as journal:
        return list(journal.run(CASES, lambda cases: (rows_of(c) for c in cases))), journal


def test_a_zeroed_page_costs_only_the_entries_on_it(tmp_path):
    expected, journal = resumed(tmp_path / "t.csv")
    data = journal.path.read_bytes()
    for start in range(8192, len(data), 4096):
        journal.path.write_bytes(data[:start] + bytes(4096) + data[start + 4096 :])
        rows, journal = resumed(tmp_path / "t.csv")
        assert rows == expected
        assert 18 <= journal.reused <= 19
    assert resumed(tmp_path / "t.csv")[1].reused == 20


def test_no_damage_gives_a_wrong_value(tmp_path):
    expected, journal = resumed(tmp_path / "t.csv")
    data, random = journal.path.read_bytes(), np.random.default_rng(0)
    for _ in range(30):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[random.integers(0, len(data), 3)] ^= 1
        journal.path.write_bytes(damaged[: random.integers(len(data))])
        assert resumed(tmp_path / "t.csv")[0] == expected


@pytest.mark.parametrize(
    ("outline", "legend", "before", "after"),
    [
        ("labels/a.txt", "data.yaml", "names: [plaque, lumen]", "names: [lumen, plaque]"),
        ("labels/a.txt", "data.yaml", "names: [plaque]", "names: [plaque"),
        ("labels/a.txt", "labels/classes.txt", "plaque\nlumen", "lumen\nplaque"),
        ("SegmentationClass/a.png", "labelmap.txt", "plaque:1,2,3::", "lumen:1,2,3::"),
        ("SegmentationClass/a.png", "SegmentationObject/a.png", "one", "three"),
        ("train/a_mask.png", "train/_classes.csv", "1,plaque", "1,lumen"),
    ],
)
def test_a_case_is_measured_again_when_its_classes_change(tmp_path, outline, legend, before, after):
    for name in (outline, legend):
        (tmp_path / name).parent.mkdir(exist_ok=True)
    case = Case("0", "a.png", outlines=(str(tmp_path / outline),))

    def reused():
        with Journal(tmp_path / "t.csv", JOB, resume=True) as journal:
            list(journal.run([case], lambda cases: (rows_of(c) for c in cases)))
        return journal.reused

    (tmp_path / legend).write_text(before)
    assert (reused(), reused()) == (0, 1)
    (tmp_path / legend).write_text(after)
    assert reused() == 0


def test_a_link_to_a_running_output_is_refused_too(tmp_path):
    (tmp_path / "link.csv").symlink_to(tmp_path / "t.csv")
    with Journal(tmp_path / "t.csv", JOB, False), pytest.raises(InputError, match="another run"):
        resumed(tmp_path / "link.csv")


@pytest.mark.parametrize(("code", "is_held"), [(errno.EACCES, True), (errno.EINVAL, False)])
def test_windows_tells_a_held_lock_from_a_disk_without_locks(code, is_held, monkeypatch):
    def locking(*_):
        raise OSError(code, "")

    monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(locking=locking, LK_NBLCK=2))
    assert module._is_held(0) is is_held
