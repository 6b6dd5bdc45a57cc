"""Keeping decoders quiet, and turning whatever they raise into an error that names the file."""

import logging
import os
import stat
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from plaquecp.errors import InputError
from plaquecp.io.limits import check_count

DAMAGED = "is damaged or cut short; copy or export it again"
_LOGGERS = [
    logging.getLogger(name)
    for name in ("imagecodecs", "nibabel.global", "pydicom", "roifile", "tifffile")
]


def unsupported(what: str) -> InputError:
    """The error for a valid file that is not read."""
    return InputError(f"holds {what}, which is unsupported; export it as PNG or uncompressed DICOM")


class _Quiet:
    """Mutes warnings and decoders' logs while any thread decodes.

    Python's warning filters are shared, so the first thread in mutes and the last out restores.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._undo = ExitStack()
        self._muted: list[logging.Logger] = []

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._undo.enter_context(warnings.catch_warnings(action="ignore"))
                self._muted = [logger for logger in _LOGGERS if not logger.disabled]
                for logger in self._muted:
                    logger.disabled = True

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()
                for logger in self._muted:
                    logger.disabled = False


_quiet = _Quiet()


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Put `name` before any InputError, and turn any other error into one.

    A library's own words are left out: they may quote a path or a patient's tags.
    """
    try:
        with _quiet:
            yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error
    except MemoryError as error:
        raise InputError(f"{name}: needs more memory than is free, or {DAMAGED}") from error
    except ImportError:
        raise
    except Exception as error:
        cause = "cannot be decoded: it is of an unsupported kind, or"
        raise InputError(f"{name}: {cause} {DAMAGED}") from error


@contextmanager
def opened(path: str | Path) -> Iterator[BinaryIO]:
    """Open a file for `decoding`."""
    with decoding(os.path.basename(path)), ExitStack() as stack:
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                raise InputError("is not a file; give the path of one")
            file = stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise InputError(f"cannot be opened ({error.strerror}); check its path") from error
        if not status.st_size:
            raise InputError("is empty (0 bytes); copy or export it again")
        yield file


def peek(file: BinaryIO, count: int = 512) -> bytes:
    """The first bytes of `file`, which is left at its start."""
    file.seek(0)
    head = file.read(count)
    file.seek(0)
    return head


def read_whole(file: BinaryIO, limit: int) -> bytes:
    check_count(size := size_of(file), limit, "bytes")
    return peek(file, size)


def size_of(file: BinaryIO) -> int:
    """The length of `file`, which is left where it was."""
    position = file.tell()
    size = file.seek(0, os.SEEK_END)
    file.seek(position)
    return size
