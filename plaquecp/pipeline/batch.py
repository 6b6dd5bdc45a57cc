"""Running the work on many cases, in order, with a bounded number in flight."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from plaquecp.case import Case
from plaquecp.columns import Row
from plaquecp.errors import InputError
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.workers import Pool, is_started_ahead, local_pool

Result = TypeVar("Result")

CASES_PER_WORKER = 16  # Fewer do not repay starting one.
CASES_PER_TASK = 8
TASKS_PER_WORKER = 4


def rows_by_case(
    cases: Sequence[Case], job: Job, jobs: int | None = None, scheduler: Any = None
) -> Generator[list[Row], None, None]:
    return map_cases(partial(_measure, job=job), cases, jobs, scheduler)


def _measure(case: Case, job: Job) -> list[Row]:
    from plaquecp.pipeline.rows import measure_case  # Only workers load the numerical libraries.

    return measure_case(case, job)


def map_cases(
    work: Callable[[Case], Result],
    cases: Sequence[Case],
    jobs: int | None = None,
    scheduler: Any = None,
) -> Generator[Result, None, None]:
    """`work(case)` for each case, on `jobs` cores (by default all) or on a dask `scheduler`.

    A case that kills its worker is handed to `work` again with its `problem` set.
    """
    if scheduler is not None:
        from plaquecp.pipeline.cluster import cluster_pool

        opened = cluster_pool(scheduler)
    elif (workers := _workers(len(cases), jobs)) > 1 or (workers and is_started_ahead()):
        opened = local_pool(workers)
    else:
        yield from map(work, cases)
        return
    with opened as pool:
        yield from _in_order(pool, work, cases)


def core_count(jobs: int | None) -> int:
    if jobs is None or jobs == -1:
        from joblib import cpu_count  # It knows the limits of containers and batch jobs.

        return cpu_count()
    if jobs < 1:
        raise InputError(f"the number of jobs must be at least 1, not {jobs}")
    return jobs


def _workers(cases: int, jobs: int | None) -> int:
    if jobs is not None and jobs != -1:
        return min(core_count(jobs), cases)
    if cases <= CASES_PER_WORKER:
        return 1
    return min(core_count(jobs), math.ceil(cases / CASES_PER_WORKER))


def _in_order(
    pool: Pool, work: Callable[[Case], Result], cases: Sequence[Case]
) -> Iterator[Result]:
    flying: deque[tuple[Sequence[Case], Future[list[Result]]]] = deque()
    sent = landed = 0
    while sent < len(cases) or flying:
        if landed % 50 == 0:  # A cluster may grow or shrink.
            workers = pool.size()
        room = TASKS_PER_WORKER * workers
        while sent < len(cases) and len(flying) < room:
            # Tasks get smaller towards the end, so that all workers finish together.
            task = cases[sent : sent + max(1, min(CASES_PER_TASK, (len(cases) - sent) // room))]
            flying.append((task, pool.submit(_each, work, task)))
            sent += len(task)
        task, future = flying.popleft()
        landed += 1
        try:
            results = future.result()
        except pool.lost:
            results = [_alone(pool, work, case) for case in task]
        yield from results


def _each(work: Callable[[Case], Result], cases: Sequence[Case]) -> list[Result]:
    return [work(case) for case in cases]


def _alone(pool: Pool, work: Callable[[Case], Result], case: Case) -> Result:
    """Redo a case whose worker died, to tell whether it was the cause."""
    for _ in range(3):
        try:
            return pool.submit(work, case).result()
        except pool.lost:
            continue
    cause = "its worker died three times; the file may be damaged, or memory short"
    return work(replace(case, problem=f"{case.id}: {cause}"))
