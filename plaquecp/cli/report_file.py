"""The file that a command writes its report to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from plaquecp.errors import InputError


@contextmanager
def report_file(path: Path | None) -> Iterator[BinaryIO | None]:
    """Open a report before the work on it starts. Its ending keeps it off scans and masks."""
    from plaquecp.io.atomic import is_stream, replacing

    if path is None:
        yield None
        return
    if path.suffix.lower() not in (".html", ".htm") and not is_stream(path):
        raise InputError(f"{path}: a report is a web page, so end its name in .html.")
    with replacing(path) as file:
        yield file
