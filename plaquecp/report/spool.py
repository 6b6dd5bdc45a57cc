"""A list that waits on disk, since the pictures of thousands of cases would fill memory."""

import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._starts = file, list[int]()

    def append(self, item: object) -> None:
        self._starts.append(self._file.seek(0, os.SEEK_END))
        pickle.dump(item, self._file)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, place: int) -> Any:
        self._file.seek(self._starts[place])
        return pickle.load(self._file)


@contextmanager
def spooling() -> Iterator[Spool]:
    """The file has no name, so nothing of a scan is left behind however the run ends."""
    with TemporaryFile() as file:
        yield Spool(file)
