"""Work that divides into items. Whoever starts a run chooses where they are done."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
Spreader = Callable[[Callable[[Any], Any], Sequence[Any], str], Iterable[Any]]
"""Takes the arguments of `spread`, and gives the results in order."""

spreader: ContextVar[Spreader | None] = ContextVar("spreader", default=None)
"""Without one, the items are done in turn."""
_thread_pools = cache(ThreadpoolController)


def spread(work: Callable[[Item], Result], items: Sequence[Item], what: str) -> list[Result]:
    """`work(item)` for each item. It must pickle, and no result may depend on another item.

    `what` names it in a progress bar. An item's own work is not divided again, and runs on one
    thread, so that sums round alike in every process.
    """
    chosen = spreader.get()
    with one_thread():
        if chosen is None or len(items) < 2:
            return list(map(work, items))
        with spreading(None):
            return list(chosen(work, items, what))


@contextmanager
def spreading(chosen: Spreader | None) -> Iterator[None]:
    token = spreader.set(chosen)
    try:
        yield
    finally:
        spreader.reset(token)


@contextmanager
def one_thread() -> Iterator[None]:
    """NumPy and SciPy each bring a BLAS. Used in turn, their idle threads starve each other."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield
