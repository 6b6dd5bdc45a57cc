"""Workers of an existing dask cluster."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from plaquecp.errors import InputError
from plaquecp.pipeline.workers import Pool
from plaquecp.version import __version__

CONNECT_SECONDS = 5


@contextmanager
def cluster_pool(scheduler: Any) -> Iterator[Pool]:
    """`scheduler` is an address, or a dask client or cluster, which is left open."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("a scheduler needs dask: install plaquecp with its `dask` extra") from None

    with ExitStack() as stack:
        client = scheduler
        if not isinstance(client, Client):
            try:
                client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, TypeError) as error:
                raise InputError(f"no dask scheduler answers at {scheduler} ({error})") from None
            stack.callback(client.close)
        submit = partial(client.submit, _checked(__version__), pure=False)
        try:
            yield Pool(submit, partial(_threads, client), KilledWorker)
        except (CancelledError, OSError, RuntimeError) as error:
            raise InputError(f"the cluster at {scheduler} could not go on: {error}") from None


def _threads(client: Any) -> int:
    return max(1, sum(client.nthreads().values()))


def _checked(version: str) -> Any:
    """A nested function travels by value, so it runs even on a worker that lacks this package."""

    def call(function: Any, *arguments: Any) -> Any:
        import plaquecp

        if plaquecp.__version__ != version:
            raise RuntimeError(f"a worker has plaquecp {plaquecp.__version__}, not {version}")
        return function(*arguments)

    return call
