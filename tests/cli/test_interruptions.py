"""Runs that are cut short, resumed, or spread over a cluster."""

import os
import random
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from plaquecp.case import Case
from plaquecp.pipeline.batch import TASKS_PER_WORKER, map_cases
from tests.cli.fatal import die_on_7

CASES = 1200
LOOPBACK = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
EARLIER = "an earlier table\n"


@pytest.fixture(scope="module")
def sheet(samples, tmp_path_factory):
    """The simulated study, listed twenty times over."""
    folder = shutil.copytree(samples, tmp_path_factory.mktemp("long") / "study")
    header, *lines = (folder / "cases.csv").read_text().splitlines()
    copies = [f"{copy}-{line}" for copy in range(CASES // 60) for line in lines]
    (folder / "cases.csv").write_text("\n".join([header, *copies]))
    return folder / "cases.csv"


@pytest.fixture(scope="module")
def unbroken(run, sheet):
    return run("extract", sheet).stdout


@pytest.fixture
def output(tmp_path):
    (tmp_path / "table.csv").write_text(EARLIER)
    return tmp_path / "table.csv"


def start(sheet, *arguments, **options):
    command = [sys.executable, "-m", "plaquecp", "extract", sheet, "--jobs", "2", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, start_new_session=True, **pipes | options)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def recorded(output):
    """Whether the journal holds some cases."""
    journal = output.with_name(".table.csv.resume")
    return journal.exists() and journal.stat().st_size > 100_000


def workers(process):
    found = []
    for child in psutil.Process(process.pid).children():
        with suppress(psutil.Error):
            found += [child] * ("plaquecp.pipeline.serve" in child.cmdline())
    return found


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("moment", ["starting", "measuring"])
def test_a_signal_ends_the_run_cleanly(sheet, output, number, moment):
    process = start(sheet, "-o", output)
    wait_until(lambda: workers(process) if moment == "starting" else recorded(output))
    os.killpg(process.pid, number)
    _, messages = process.communicate(timeout=60)
    assert process.returncode == 128 + number
    assert "Traceback" not in messages and "Warning" not in messages
    assert output.read_text() == EARLIER
    assert set(os.listdir(output.parent)) <= {"table.csv", ".table.csv.resume"}


def test_a_closed_pipe_ends_the_run_silently(sheet):
    process = start(sheet)
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait(60)) == ("", 141)


def test_a_full_disk_is_named(sheet):
    with open("/dev/full", "w") as full:
        process = start(sheet, stdout=full)
    assert process.communicate(timeout=60)[1] == "error: the output: No space left on device\n"
    assert process.returncode == 2


def test_a_file_that_cannot_grow_leaves_the_earlier_one(sheet, output, unbroken):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(unbroken) // 4,) * 2)

    process = start(sheet, "-o", output, preexec_fn=limit)
    messages = process.communicate(timeout=60)[1]
    assert (process.returncode, messages.count("\n")) == (2, 1)
    assert "table.csv" in messages
    assert output.read_text() == EARLIER


def test_a_killed_worker_costs_nothing(sheet, output, unbroken):
    process = start(sheet, "-o", output)
    wait_until(lambda: recorded(output))
    # With nobody reading, the worker gets stuck halfway through handing over its rows.
    victim = workers(process)[0]
    process.send_signal(signal.SIGSTOP)
    wait_until(lambda: victim.status() == psutil.STATUS_SLEEPING)
    victim.kill()
    process.send_signal(signal.SIGCONT)
    assert process.communicate(timeout=60)[1].startswith(f"Found {CASES:,} cases")
    assert (process.returncode, output.read_text()) == (0, unbroken)


def test_a_case_that_kills_every_worker_fails_alone():
    problems = list(map_cases(die_on_7, [Case(str(n), f"{n}.png") for n in range(20)], jobs=2))
    assert [n for n, problem in enumerate(problems) if problem] == [7]
    assert len(problems) == 20


@pytest.mark.parametrize("seed", range(2))
def test_a_killed_run_resumes_to_the_same_bytes(run, sheet, output, unbroken, seed):
    process = start(sheet, "-o", output)
    wait_until(lambda: recorded(output))
    time.sleep(random.Random(seed).uniform(0, 0.1))
    process.kill()
    process.communicate(timeout=60)  # Returns once the workers have gone too.
    assert output.read_text() == EARLIER
    done = run("extract", sheet, "-o", output, "--resume")
    assert 0 < int(done.stderr.split()[1]) <= CASES
    assert output.read_text() == unbroken
    assert set(os.listdir(output.parent)) == {"table.csv", ".table.csv.resume"}


def test_a_second_run_to_one_output_is_refused(run, sheet, output, unbroken):
    process = start(sheet, "-o", output)
    wait_until(lambda: recorded(output))
    process.send_signal(signal.SIGSTOP)
    try:
        refused = run("extract", sheet, "-o", output, "--resume", timeout=60)
    finally:
        process.send_signal(signal.SIGCONT)
    assert refused.returncode == 2
    assert refused.stderr.startswith("error: another run is writing")
    process.communicate(timeout=120)
    assert (process.returncode, output.read_text()) == (0, unbroken)


def test_resuming_redoes_what_changed(run, samples, output):
    folder = shutil.copytree(samples, output.parent / "study")

    def reused(*options):
        arguments = "extract", folder, "--families", "sf,clinical", "--jobs", 1, *options
        done = run(*arguments, "-o", output, "--resume")
        assert output.read_text() == run(*arguments).stdout
        return int(done.stderr.split()[1])

    assert reused() == 0
    shutil.copy2(folder / "simulated_01_lumen.png", folder / "simulated_01_mask.png")
    shutil.copy2(samples / "simulated_03.png", folder / "simulated_02.png")
    sheet = folder / "cases.csv"
    sheet.write_text(sheet.read_text().replace("SIM09", "SIM99"))
    assert reused() == 57
    assert reused("--grow", 1) == 0


def test_a_cluster_writes_the_same_bytes_though_a_worker_is_killed(sheet, output, unbroken):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=2, **LOOPBACK) as cluster:
        process = start(sheet, "-o", output, "--scheduler", cluster.scheduler_address)
        wait_until(lambda: recorded(output))
        assert not workers(process)
        tasks = cluster.scheduler.tasks
        assert sum(task.state in ("queued", "processing") for task in list(tasks.values())) <= 8
        wait_until(lambda: len(tasks) <= 8)  # The scheduler forgets a finished task a moment later.
        assert process.poll() is None
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        messages = process.communicate(timeout=120)[1]
    assert (process.returncode, output.read_text()) == (0, unbroken), messages


def test_a_scheduler_that_goes_away_is_named(sheet, output):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as cluster:
        process = start(sheet, "-o", output, "--scheduler", cluster.scheduler_address)
        assert process.stderr.readline() == "Waiting for the cluster to get workers.\n"
        wait_until(lambda: len(cluster.scheduler.tasks) == TASKS_PER_WORKER)
    messages = process.communicate(timeout=60)[1]
    assert (process.returncode, messages.count("\n")) == (2, 1), messages
    assert "its scheduler is gone" in messages
    assert output.read_text() == EARLIER


def test_an_unreachable_scheduler_is_named(run, samples):
    pytest.importorskip("distributed")
    with socket.socket() as ours:  # Bound, so that it is no one else's, and not listening.
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        done = run("extract", samples, "--scheduler", address, timeout=60)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"error: no dask scheduler answers at {address}")
