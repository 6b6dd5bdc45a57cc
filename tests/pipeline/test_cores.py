"""Long work is shared with workers, and gives the same bits wherever it is done."""

import os
import pickle
import time
from functools import partial

import numpy as np
import pytest

import plaquecp
from plaquecp.api import cores as api_cores
from plaquecp.errors import InputError
from plaquecp.pipeline import cores, workers
from plaquecp.pipeline.workers import local_pool
from plaquecp.spreading import spreading


@pytest.fixture
def importable(monkeypatch):
    """For new workers. Idle ones have the path of earlier tests."""
    monkeypatch.syspath_prepend(os.path.dirname(__file__))
    monkeypatch.setattr(workers, "_idle", [])
    yield
    workers._dismiss(workers._idle)


def who(parent, sign, item, abroad=None):
    """Slow in the process `parent`, until a worker has left the file `sign`."""
    if os.getpid() != parent:
        sign.touch()
        if abroad == "dies":
            os._exit(1)
    deadline = time.monotonic() + 30
    while not sign.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    sign.touch()
    if item == abroad:
        raise InputError(f"item {item} is bad")
    return item, os.getpid()


def test_long_work_is_shared_and_stays_in_order(tmp_path, importable):
    results = list(cores.shared(partial(who, os.getpid(), tmp_path / "sign"), range(40), 2))
    items, processes = zip(*results, strict=True)
    assert items == tuple(range(40))
    assert len(set(processes)) == 2


def test_a_cluster_takes_a_share(tmp_path, importable):
    distributed = pytest.importorskip("distributed")
    work = partial(who, os.getpid(), tmp_path / "sign")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, **options) as cluster:
        results = list(cores.shared(work, range(40), 1, cluster.scheduler_address))
    items, processes = zip(*results, strict=True)
    assert items == tuple(range(40))
    assert len(set(processes)) == 2


def test_the_items_of_a_dead_worker_are_done_here(tmp_path, caplog, importable):
    work = partial(who, os.getpid(), tmp_path / "sign", abroad="dies")
    assert list(cores.shared(work, range(40), 2)) == [(item, os.getpid()) for item in range(40)]
    assert "without a worker" in caplog.text


def test_an_error_in_a_worker_is_raised_here(tmp_path, caplog, importable):
    with pytest.raises(InputError, match="item 1 is bad"):
        list(cores.shared(partial(who, os.getpid(), tmp_path / "sign", abroad=1), range(40), 2))
    assert not caplog.text


def marked(parent, folder, item):
    (folder / str(item)).touch()
    who(parent, folder / "sign", item)
    if os.getpid() == parent:
        raise KeyboardInterrupt


def test_an_interruption_stops_the_workers(tmp_path, importable):
    with pytest.raises(KeyboardInterrupt):
        list(cores.shared(partial(marked, os.getpid(), tmp_path), range(20_000), 2))
    assert not (tmp_path / "19999").exists()


def test_short_work_starts_no_worker(monkeypatch):
    started = []
    monkeypatch.setattr(cores, "local_pool", started.append)
    assert list(cores.shared(time.sleep, [0.01] * 30, 8)) == [None] * 30
    assert not started


def elsewhere(work, items, *_):
    """Every item in a worker, and last to first."""
    with local_pool(1) as pool:
        return pool.submit(cores._work_on, pickle.dumps(work), items[::-1]).result()[::-1]


@pytest.mark.parametrize(
    ("measure", "patients", "plaques", "procedure"),
    [
        ("ridge", 60, 2, "full"),
        ("ridge", 420, 1, "full"),
        ("ridge", 1100, 1, "inductive"),
        ("knn", 60, 1, "full"),
        ("nb", 60, 2, "cross"),
    ],
)
def test_a_worker_gives_the_same_bits(measure, patients, plaques, procedure):
    random, groups = np.random.default_rng(0), np.arange(patients).repeat(plaques)
    X, new = random.normal(size=(len(groups), 30)), random.normal(size=(40, 30))

    def answers():
        model = plaquecp.ConformalClassifier(measure).fit(X, groups % 2, groups)
        assert model.procedure_ == procedure
        return np.hstack([model.assess(new), model.held_out()])

    here = answers()
    with spreading(elsewhere):
        np.testing.assert_array_equal(answers(), here)


@pytest.mark.parametrize(
    "options",
    [
        {"covariates": "age"},
        {"hold_out": "side"},
        {"label_column": "stroke", "horizon": 36},
    ],
)
def test_an_evaluation_is_the_same_from_a_worker(options, monkeypatch):
    table = plaquecp.extract("sample_images/", families="sf,clinical", jobs=1)
    here, used = plaquecp.evaluate(table, jobs=1, **options).json(), []
    monkeypatch.setattr(api_cores, "shared", lambda *call: used.append(call[2]) or elsewhere(*call))
    assert plaquecp.evaluate(table, jobs=3, **options).json() == here
    assert set(used) == {3}


def test_the_check_of_follow_up_does_not_double_the_work(monkeypatch):
    table = plaquecp.extract("sample_images/", families="sf", jobs=1)
    table.loc[[3, 17], "label"] = None
    table["follow_up"] = np.random.default_rng(0).uniform(1, 60, len(table))
    calls = []

    def counted(work, items, *_):
        calls.append(len(items))
        return map(work, items)

    monkeypatch.setattr(api_cores, "shared", counted)
    found = []
    for options in ({"follow_up_column": "none"}, {}):
        model = plaquecp.train(table[:40], **options)
        results = plaquecp.evaluate(table, **options), model.validate(table[40:], **options)
        found.append([model.trained.held_out, *(result.details.p for result in results)])
    np.testing.assert_equal(*found)
    assert calls == [20, 20]


def test_a_wrong_number_of_jobs_is_refused_before_the_work():
    with pytest.raises(InputError, match="at least 1, not 0"):
        plaquecp.evaluate("absent.csv", jobs=0)
