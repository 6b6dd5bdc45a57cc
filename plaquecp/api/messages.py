"""Speaking to the user: notes, progress, and options named as the caller would write them.

Messages are written with the command's flags. In Python, a flag is shown as its keyword.
"""

import logging
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from plaquecp.errors import InputError
from plaquecp.io.filenames import printable

Item = TypeVar("Item")

log = logging.getLogger("plaquecp")
"""Notes are warnings, and the account of a run is information."""

in_command = ContextVar("in_command", default=False)

_FLAG = re.compile(
    r"(?<![^\s(`])--([a-z]+(?:-[a-z]+)*)(?:[ =](s3vm|paper|whole|nonzero)\b|=| (?='))?"
)
_SWITCHES = ("by-site", "normalized", "pooled", "resume", "same-source", "uncertain")


def spelled(text: str) -> str:
    """A message for whoever called.

    >>> spelled("Add --label-column, or use --method s3vm.")
    "Add label_column=, or use method='s3vm'."
    >>> spelled("Add --same-source.")
    'Add same_source=True.'
    """
    if not in_command.get():
        text = _FLAG.sub(_keyword, text)
    return printable(text)


def _keyword(flag: re.Match[str]) -> str:
    value = True if flag[1] in _SWITCHES else flag[2]
    return f"{flag[1].replace('-', '_')}={repr(value) if value else ''}"


@contextmanager
def public_call() -> Iterator[None]:
    """Decorates a public call, whose errors then name keywords."""
    try:
        yield
    except InputError as error:
        error.args = (spelled(str(error)),)
        raise


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        log.warning("note: %s", spelled(note))


def with_progress(items: Iterable[Item], total: int, what: str) -> Iterator[Item]:
    """Show a progress bar, on a terminal only."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        yield from bar.track(items, total, description=what)
