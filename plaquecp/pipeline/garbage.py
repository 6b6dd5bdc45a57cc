"""Tuning the garbage collector, in processes that are ours alone."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Most objects belong to libraries and live to the end; searching them slows start and exit."""
    gc.set_threshold(20_000, 100)
    atexit.register(gc.freeze)
