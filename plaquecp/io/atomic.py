"""Writing a file whole or not at all."""

import errno
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from plaquecp.errors import InputError


@contextmanager
def replacing(path: str | Path, sync: bool = True) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only if the block ends without an error.

    A link is followed and an earlier file's permissions are kept. A device or a pipe cannot be
    replaced, so it is written to directly. Without `sync`, a power cut may still lose the file.
    """
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file in it.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}; make it first.")
    try:
        with _opened_stream(path) if is_stream(path) else _draft(path, sync) as file:
            yield file
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


def is_stream(path: Path) -> bool:
    """Whether `path` is a device, a pipe or one of this process's open files."""
    return _descriptor(path) is not None or (path.exists() and not path.is_file())


def discard_drafts(path: Path) -> None:
    """Remove the unfinished copies of `path` that killed processes left."""
    target = Path(os.path.realpath(path))
    for draft in target.parent.glob(f"{_draft_prefix(target)}*.tmp"):
        draft.unlink(missing_ok=True)


def _draft_prefix(target: Path) -> str:
    return f".plaquecp-{zlib.crc32(os.fsencode(target.name)):08x}-"


def _descriptor(path: Path) -> int | None:
    if path.parent.as_posix() in ("/dev/fd", "/proc/self/fd") and path.name.isdecimal():
        return int(path.name)
    return {"/dev/stdout": 1, "/dev/stderr": 2}.get(path.as_posix())


def _opened_stream(path: Path) -> BinaryIO:
    # Opening /dev/stdout by name would empty a file that the shell opened with >>.
    descriptor = _descriptor(path)
    return open(path if descriptor is None else os.dup(descriptor), "wb")


@contextmanager
def _draft(path: Path, sync: bool) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    draft = target.with_name(f"{_draft_prefix(target)}{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            with suppress(OSError):  # No earlier file, or a drive that keeps no permissions.
                earlier = target.stat()
                draft.chmod(stat.S_IMODE(earlier.st_mode))
                if hasattr(os, "chown"):
                    os.chown(draft, -1, earlier.st_gid)
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename, error.filename2 = str(path), None
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
