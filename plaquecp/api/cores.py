"""The `jobs` and `scheduler` of the calls that learn and predict."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from plaquecp.api.messages import with_progress
from plaquecp.pipeline.batch import core_count
from plaquecp.pipeline.cluster import cluster_pool
from plaquecp.pipeline.cores import shared
from plaquecp.spreading import spreading


def on_cores(jobs: int | None, scheduler: Any = None) -> AbstractContextManager[None]:
    """Within it, work that divides is shared out and shows progress."""
    core_count(jobs)  # A wrong number or address is refused now, however short the work is.
    if scheduler is not None:
        with cluster_pool(scheduler):
            pass
    return spreading(partial(_spread, jobs, scheduler))


def _spread(
    jobs: int | None, scheduler: Any, work: Callable[[Any], Any], items: Sequence[Any], what: str
) -> Iterator[Any]:
    return with_progress(shared(work, items, jobs, scheduler), len(items), what)
