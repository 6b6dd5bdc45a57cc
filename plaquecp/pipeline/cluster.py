"""Workers of an existing dask cluster."""

import logging
import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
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
        client = scheduler if isinstance(scheduler, Client) else _connect(scheduler, stack)
        run = _runner(__version__)

        def submit(*call: Any) -> Any:
            return client.submit(run, pickle.dumps(call), pure=False)

        def threads() -> int:
            return sum(client.nthreads().values())

        try:
            if not threads():
                logging.getLogger("plaquecp").warning("Waiting for the cluster to get workers.")
            yield Pool(submit, lambda: max(1, threads()), KilledWorker)
        except (CancelledError, OSError, RuntimeError) as error:
            cause = "its scheduler is gone" if isinstance(error, CancelledError) else error
            raise InputError(f"the cluster at {scheduler} could not go on: {cause}") from None


def _connect(scheduler: Any, stack: ExitStack) -> Any:
    from distributed import Client

    # Dask logs tracebacks for faults that it mends, or that come back to us as errors.
    for logger in map(logging.getLogger, ("distributed", "distributed.client")):
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):  # Of versions that do not concern us.
            client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"no dask scheduler answers at {scheduler} ({error})") from None
    stack.callback(client.close)
    return client


def _runner(version: str) -> Callable[[bytes], Any]:
    """A nested function travels by value, so it can answer from a worker that lacks plaquecp."""

    def plaquecp_task(call: bytes) -> Any:
        try:
            from plaquecp.version import __version__ as installed
        except ImportError:
            installed = "no"
        if installed != version:
            raise RuntimeError(f"a worker has {installed} plaquecp; install {version} on all")
        function, *arguments = pickle.loads(call)
        return function(*arguments)

    return plaquecp_task
