"""Worker processes on this machine."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from plaquecp.pipeline.garbage import collect_garbage_rarely

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1"
)
IDLE_SECONDS = 30


@dataclass(frozen=True)
class Pool:
    """Somewhere to run functions."""

    submit: Callable[..., Any]
    """Takes a function and its arguments, and gives a future."""
    size: Callable[[], int]
    lost: type[Exception]
    """What a future raises when its worker died."""


@contextmanager
def local_pool(workers: int) -> Iterator[Pool]:
    """Processes that need no `__main__` guard, and that stay a while for the next call."""
    from loky import BrokenProcessPool, get_reusable_executor

    executor = None

    def submit(*call: Any) -> Future[Any]:
        nonlocal executor
        # This gives new workers in place of any that died or timed out.
        executor = get_reusable_executor(
            workers,
            timeout=IDLE_SECONDS,
            initializer=_follow_parent,
            initargs=(os.getpid(),),
            env=ONE_THREAD,
        )
        try:
            with _interrupts_held():
                return executor.submit(*call)
        except BrokenProcessPool as error:
            failed: Future[Any] = Future()
            failed.set_exception(error)
            return failed

    try:
        yield Pool(submit, lambda: workers, BrokenProcessPool)
    except BaseException:
        if executor is not None:
            executor.shutdown(kill_workers=True)
        raise


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers that start meanwhile inherit the block, so Ctrl-C reaches this process alone."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_garbage_rarely()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # Elsewhere an orphan keeps its parent's number, and idles out.
        threading.Thread(target=watch, daemon=True).start()
