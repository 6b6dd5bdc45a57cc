"""A record of finished cases beside the output, from which an interrupted run goes on."""

import base64
import hashlib
import json
import os
import sys
from array import array
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Self

from plaquecp.case import Case
from plaquecp.columns import LEADING, Row, split_row
from plaquecp.errors import InputError
from plaquecp.io.atomic import discard_drafts
from plaquecp.io.outlines.legends import classes_of, object_mask
from plaquecp.pipeline.job import Job
from plaquecp.version import __version__

Measure = Callable[[Sequence[Case]], Generator[list[Row], None, None]]

_DIGITS = 32


class Journal:
    """The rows of the cases that were measured without error. Only one run at a time may enter.

    Each line is an entry: a checksum of the rest, a key, and the content. A case's key is a stamp
    of its inputs, and the job's own entry names the columns. So damage costs the lines it touches.
    """

    def __init__(self, output: Path, job: Job, resume: bool) -> None:
        self._output = output
        target = Path(os.path.realpath(output))  # Two names for one output share one lock.
        self.path = target.with_name(f".{target.name}.resume")
        self.reused = 0
        self._resume = resume
        self._job = _digest(ascii([__version__, job]).encode())
        self._names: list[str] = []

    def __enter__(self) -> Self:
        try:  # It holds what the table does, whose readers may be few.
            self._file = open(
                self.path, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)
            )
        except FileNotFoundError:
            folder = self._output.parent
            raise InputError(
                f"{self._output}: there is no folder {folder}; make it first."
            ) from None
        except OSError as error:
            raise InputError(f"{self._output}: cannot be written: {error.strerror}") from None
        self._file.seek(0)
        if _is_held(self._file.fileno()):
            self._file.close()
            raise InputError(
                f"another run is writing {self._output}; wait for it, or choose another file"
            )
        discard_drafts(self._output)
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with suppress(OSError):  # A full disk has been reported already.
            self._file.close()
        with suppress(OSError):
            if not (error or self._resume) or not self.path.stat().st_size:
                self.path.unlink()

    def run(self, cases: Sequence[Case], measure: Measure) -> Generator[list[Row], None, None]:
        """Each case's rows: on resuming from the record where they hold, else from `measure`."""
        stamps = [self._stamp(case) for case in cases]
        places = self._sound_entries() if self._resume else {}
        if self._job in places:
            self._names = json.loads(self._read(places[self._job]))
        else:
            places = {}
        missing = [case for case, stamp in zip(cases, stamps, strict=True) if stamp not in places]
        self.reused = len(cases) - len(missing)
        with closing(measure(missing)) as new:
            for stamp in stamps:
                if stamp in places:
                    yield self._load(places[stamp])
                    continue
                rows = next(new)
                if not any(row["error"] for row in rows):
                    self._store(stamp, rows)
                yield rows
            next(new, None)  # Lets the workers end in good order.

    def _stamp(self, case: Case) -> bytes:
        """Changes with the case, the job, the release, class names, and any write to a file."""
        facts: list[object] = [self._job, case, *map(classes_of, case.outlines)]
        for path in dict.fromkeys((case.image, *case.outlines, *map(object_mask, case.outlines))):
            try:
                status = os.stat(path)
                facts += [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
            except (OSError, ValueError):
                facts.append(None)
        return _digest(ascii(facts).encode())

    def _sound_entries(self) -> dict[bytes, int]:
        """Where each entry that passes its checksum starts, by its key."""
        places, at = {}, self._file.seek(0)
        for line in self._file:
            if line[:_DIGITS] == _digest(line[_DIGITS:].removesuffix(b"\n")):
                places[line[_DIGITS : 2 * _DIGITS]] = at
            at += len(line)
        return places

    def _read(self, place: int) -> bytes:
        self._file.seek(place + 2 * _DIGITS)
        return self._file.readline()

    def _write(self, key: bytes, content: object) -> None:
        entry = key + json.dumps(content).encode()
        try:
            self._file.seek(0, os.SEEK_END)
            # The line break comes first, to part this entry from one that was cut short.
            self._file.write(b"\n" + _digest(entry) + entry)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"{self.path}: progress cannot be recorded: {error.strerror}"
            ) from None

    def _store(self, stamp: bytes, rows: list[Row]) -> None:
        if not self._names:
            self._names = list(rows[0])
            self._write(self._job, self._names)
        leading, features = [], array("d")
        for row in rows:
            cells, values = split_row(row)
            leading.append(cells)
            features.extend(values)
        self._write(stamp, [leading, base64.b64encode(features).decode()])

    def _load(self, place: int) -> list[Row]:
        leading, packed = json.loads(self._read(place))
        features = iter(array("d", base64.b64decode(packed)))
        count = len(self._names) - len(LEADING)
        return [
            dict(zip(self._names, [*cells, *islice(features, count)], strict=True))
            for cells in leading
        ]


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=_DIGITS // 2).hexdigest().encode()


def _is_held(descriptor: int) -> bool:
    """Lock the file unless another process has. The system frees it however this one ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # Any other error means a disk without locks, as clusters have.
        return isinstance(error, BlockingIOError | PermissionError)
    return False
