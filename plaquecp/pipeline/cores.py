"""Sharing a long calculation with workers, on this machine or on a cluster.

This process sets to work at once, and calls in workers only when enough is left to repay their
start. They are processes because SciPy's factorizations hold Python's lock.
"""

import logging
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, nullcontext
from functools import lru_cache
from threading import Condition, Event, Thread
from typing import Any

from plaquecp.errors import InputError
from plaquecp.pipeline.batch import core_count
from plaquecp.pipeline.cluster import cluster_pool
from plaquecp.pipeline.workers import Pool, local_pool
from plaquecp.spreading import spread

SECONDS_PER_WORKER = 1.5
"""Of work that is left. Less does not repay starting one."""
_TASK_SECONDS = 0.1
_POLL_SECONDS = 0.1


def shared(
    work: Callable[[Any], Any], items: Sequence[Any], jobs: int | None, scheduler: Any = None
) -> Iterator[Any]:
    """`work(item)` for each item, in order, on `jobs` cores or with a dask `scheduler`'s help."""
    if scheduler is None and core_count(jobs) == 1:
        yield from map(work, items)
        return
    run = _Run(work, items)
    with nullcontext() if scheduler is None else cluster_pool(scheduler) as cluster:
        most = cluster.size() if cluster else core_count(jobs) - 1
        recruiter = Thread(target=run.recruit, args=(most, cluster), daemon=True)
        recruiter.start()
        try:
            yield from map(run.result, range(len(items)))
        finally:
            run.ended.set()
            recruiter.join()


class _Run:
    """A queue of items, from which this process and a thread for each worker take."""

    def __init__(self, work: Callable[[Any], Any], items: Sequence[Any]) -> None:
        self._work, self._items, self._start = work, items, time.monotonic()
        self._waiting = deque(range(len(items)))
        self._results: dict[int, Any] = {}
        self._changed = Condition()
        self.ended = Event()

    def result(self, place: int) -> Any:
        """Work on whatever waits, until this item is done."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: place in self._results or self._waiting)
                if place in self._results:
                    return self._results.pop(place)
                own = self._waiting.popleft()
            self._results[own] = self._work(self._items[own])

    def recruit(self, most: int, cluster: Pool | None) -> None:
        """Add up to `most` workers, as the pace shows the need."""
        threads: list[Thread] = []
        pickled = b""
        while not self.ended.wait(_POLL_SECONDS):
            left = len(self._waiting)
            while len(threads) < min(most, left, left * self._pace() // SECONDS_PER_WORKER):
                pickled = pickled or pickle.dumps(self._work)
                threads.append(Thread(target=self._assist, args=(pickled, cluster), daemon=True))
                threads[-1].start()
        for thread in threads:
            thread.join()

    def _pace(self) -> float:
        """Seconds an item, at least."""
        return (time.monotonic() - self._start) / max(len(self._items) - len(self._waiting), 1)

    def _assist(self, pickled: bytes, cluster: Pool | None) -> None:
        """Feed one worker. Its first task is empty, so that no item waits for its start."""
        task: list[int] = []
        try:
            with ExitStack() as stack:
                pool = cluster or stack.enter_context(local_pool(1))
                while not self.ended.is_set():
                    future = pool.submit(_work_on, pickled, [self._items[i] for i in task])
                    results = self._awaited(future)
                    size = max(int(_TASK_SECONDS / self._pace()), 1)
                    with self._changed:
                        self._results.update(zip(task, results, strict=True))
                        self._changed.notify()
                        count = min(size, len(self._waiting))
                        task = [self._waiting.popleft() for _ in range(count)]
                    if not task:
                        return
        except Exception as error:
            # This process redoes the task, and so raises what is wrong with the task itself.
            if not (self.ended.is_set() or isinstance(error, InputError)):
                logging.getLogger("plaquecp").warning("Going on without a worker: %r", error)
            with self._changed:
                self._waiting.extendleft(task)
                self._changed.notify()

    def _awaited(self, future: Any) -> list[Any]:
        done = Event()  # A timeout on a dask future would cancel the fetching of its result.
        future.add_done_callback(lambda _: done.set())
        while not done.wait(_POLL_SECONDS):
            if self.ended.is_set():
                raise CancelledError  # Which ends a local worker.
        return future.result()


_unpickled = lru_cache(maxsize=1)(pickle.loads)
"""What the work has factored for one task serves the next."""


def _work_on(pickled: bytes, items: list[Any]) -> list[Any]:
    return spread(_unpickled(pickled), items, "")
