"""A record of finished cases beside the output, from which an interrupted run goes on."""

import hashlib
import json
import os
import sqlite3
import time
from array import array
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from plaquecp.case import Case
from plaquecp.columns import LEADING, Row, split_row
from plaquecp.errors import InputError
from plaquecp.pipeline.job import Job
from plaquecp.version import __version__

SAVE_EVERY_SECONDS = 0.25
SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS cases (id BLOB PRIMARY KEY, stamp BLOB, leading TEXT, features BLOB);
CREATE TABLE IF NOT EXISTS columns (job TEXT PRIMARY KEY, names TEXT);
"""

Measure = Callable[[Sequence[Case]], Generator[list[Row], None, None]]


class Journal:
    """The rows of the cases that were measured without error, each with a stamp of its inputs."""

    def __init__(self, output: Path, job: Job) -> None:
        self.path = output.with_name(f".{output.name}.resume")
        self.reused = 0
        self._job = f"{__version__} {job!r}"
        self._names: list[str] = []

    def run(
        self, cases: Sequence[Case], measure: Measure, resume: bool
    ) -> Generator[list[Row], None, None]:
        """Each case's rows: with `resume` from the journal where they hold, else from `measure`."""
        stamps = [self._stamp(case) for case in cases]
        with self._database() as database:
            kept = [
                resume and self._has(database, *pair) for pair in zip(cases, stamps, strict=True)
            ]
            self.reused = sum(kept)
            saved = time.monotonic()
            with closing(
                measure([c for c, old in zip(cases, kept, strict=True) if not old])
            ) as new:
                for case, stamp, old in zip(cases, stamps, kept, strict=True):
                    rows = self._load(database, case) if old else next(new)
                    if not old and not any(row["error"] for row in rows):
                        self._store(database, case, stamp, rows)
                    if time.monotonic() - saved > SAVE_EVERY_SECONDS:
                        database.commit()
                        saved = time.monotonic()
                    yield rows
                next(new, None)  # Lets the workers end in good order.

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        self.path.touch(0o600)  # It holds what the table does, whose readers may be few.
        address = f"{self.path.absolute().as_uri()}?nolock=1"  # Cluster disks may have no locks.
        try:
            with closing(sqlite3.connect(address, uri=True)) as database:
                database.executescript(SCHEMA)
                try:
                    yield database
                finally:
                    database.commit()
        except sqlite3.OperationalError as error:
            raise InputError(f"{self.path}: progress cannot be recorded: {error}") from None
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path}: {error}; delete it to start afresh") from None

    def _stamp(self, case: Case) -> bytes:
        """Changes with the case, the job, the release, and any write to one of the files."""
        facts: list[object] = [self._job, case]
        for path in (case.image, *case.outlines):
            try:
                status = os.stat(path)
                facts += [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
            except (OSError, ValueError):
                facts.append(None)
        return hashlib.blake2b(ascii(facts).encode(), digest_size=16).digest()

    def _has(self, database: sqlite3.Connection, case: Case, stamp: bytes) -> bool:
        query = "SELECT stamp FROM cases WHERE id = ?"
        return database.execute(query, [ascii(case.id)]).fetchone() == (stamp,)

    def _store(
        self, database: sqlite3.Connection, case: Case, stamp: bytes, rows: list[Row]
    ) -> None:
        if not self._names:
            self._names = list(rows[0])
            names = json.dumps(self._names)
            database.execute("REPLACE INTO columns VALUES (?, ?)", [self._job, names])
        leading, features = [], array("d")
        for row in rows:
            cells, values = split_row(row)
            leading.append(cells)
            features.extend(values)
        record = [ascii(case.id), stamp, json.dumps(leading), features.tobytes()]
        database.execute("REPLACE INTO cases VALUES (?, ?, ?, ?)", record)

    def _load(self, database: sqlite3.Connection, case: Case) -> list[Row]:
        if not self._names:
            query = "SELECT names FROM columns WHERE job = ?"
            self._names = json.loads(database.execute(query, [self._job]).fetchone()[0])
        query = "SELECT leading, features FROM cases WHERE id = ?"
        leading, packed = database.execute(query, [ascii(case.id)]).fetchone()
        features, count = iter(array("d", packed)), len(self._names) - len(LEADING)
        return [
            dict(zip(self._names, [*values, *islice(features, count)], strict=True))
            for values in json.loads(leading)
        ]
