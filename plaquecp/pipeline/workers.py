"""Worker processes on this machine.

Each has pipes of its own. In the usual pools all workers answer through one pipe, and a worker that
is killed halfway through an answer leaves the parent waiting for the rest forever.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1"
)
KEEP_MEMORY = {"MALLOC_TOP_PAD_": str(16 << 20), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}
"""Else glibc hands each scan's arrays back to the system, and pays page faults for the next."""
IDLE_SECONDS = 30


@dataclass(frozen=True)
class Pool:
    """Somewhere to run functions."""

    submit: Callable[..., Any]
    """Takes a function and its arguments, and gives a future."""
    size: Callable[[], int]
    lost: type[Exception]
    """What a future raises when its worker died."""


class WorkerDied(Exception):
    pass


class _Worker:
    """A fresh interpreter, which never imports the user's script. Ctrl-C does not reach it."""

    def __init__(self, *preloaded: str) -> None:
        self.preloaded = preloaded
        path = os.pathsep.join(map(os.path.abspath, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "plaquecp.pipeline.serve", *preloaded],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=KEEP_MEMORY | os.environ | ONE_THREAD | {"PYTHONPATH": path},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def run(self, call: bytes) -> tuple[bool, Any]:
        """Whether the pickled call succeeded, and its result or its exception."""
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(call)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise WorkerDied from None

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._process:  # Closes its pipes, and waits.
            pass


_idle: list[_Worker] = []
"""Workers that wait a while for the next call, which spares it their start-up."""
_lock = threading.Lock()


def _dismiss(workers: list[_Worker]) -> None:
    """End those of `workers` that are idle."""
    with _lock:
        for worker in set(workers) & set(_idle):
            _idle.remove(worker)
            worker.close()


atexit.register(_dismiss, _idle)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def start_ahead(module: str) -> None:
    """Have a worker import `module` on another core, while this process finds the work."""
    _idle.append(_Worker(module))


def is_started_ahead() -> bool:
    return any(worker.preloaded for worker in _idle)


@contextmanager
def local_pool(count: int) -> Iterator[Pool]:
    with _lock:
        workers, _idle[:] = _idle[:count], _idle[count:]
    workers += [_Worker() for _ in range(count - len(workers))]
    free: SimpleQueue[int] = SimpleQueue()
    for place in range(count):
        free.put(place)
    stopping = threading.Event()

    def run(*call: Any) -> Any:
        place = free.get()
        try:
            succeeded, result = workers[place].run(pickle.dumps(call))
        except WorkerDied:
            if not stopping.is_set():
                workers[place].close()
                workers[place] = _Worker()
            raise
        finally:
            free.put(place)
        if not succeeded:
            raise result
        return result

    threads = ThreadPoolExecutor(count)
    try:
        yield Pool(lambda *call: threads.submit(run, *call), lambda: count, WorkerDied)
    except BaseException:
        stopping.set()
        for worker in workers:
            worker.kill()
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()
        raise
    threads.shutdown()
    with _lock:
        _idle.extend(workers)
    timer = threading.Timer(IDLE_SECONDS, _dismiss, [workers])
    timer.daemon = True
    timer.start()
