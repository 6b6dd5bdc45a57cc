"""The files of a study, with each folder read from disk once."""

import os
import sys
from bisect import bisect_left
from collections import deque
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from plaquecp.gathering import gathered
from plaquecp.io.filenames import (
    OUTLINE_ENDINGS,
    PICTURE_ENDINGS,
    VOLUME_ENDINGS,
    fold,
    printable,
    split_ending,
    without_ending,
)

Kind = Literal["picture", "outline", "other"]

_CLUTTER = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r"})
_DOCUMENTS = frozenset(
    {".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".html", ".pdf", ".md", ".toml", ".xml", ".py"}
)

_LONGEST_PATH = 4096


class File(NamedTuple):
    folder: str
    name: str
    stem: str
    """The name less its ending, folded."""
    ending: str
    kind: Kind

    @property
    def path(self) -> str:
        return os.path.join(self.folder, self.name)


@dataclass(slots=True)
class Folder:
    """The names in a folder, sorted, without hidden files and what operating systems leave."""

    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    error: str = ""

    def has_file(self, name: str) -> bool:
        place = bisect_left(self.files, name)
        return self.files[place : place + 1] == [name]


def describe(folder: str, name: str) -> File:
    """Tell what a file is. It is opened only if its ending leaves that open."""
    stem, ending = split_ending(fold(name))
    kind: Kind = "other"
    if ending in OUTLINE_ENDINGS or ending in VOLUME_ENDINGS:
        kind = "outline"
    elif stem != "dicomdir" and ending not in _DOCUMENTS:
        known = ending in PICTURE_ENDINGS
        kind = "picture" if known or _starts_as_picture(os.path.join(folder, name)) else "other"
    return File(sys.intern(folder), name, stem, sys.intern(ending), kind)


def _starts_as_picture(path: str) -> bool:
    from plaquecp.io.scans.pictures import picture_format

    try:
        with open(path, "rb", buffering=0) as file:
            return bool(picture_format(file.read(132)))
    except OSError:
        return True  # It may be a scan, so let it fail as one and be seen.


class Listing:
    """Folders by their absolute paths."""

    def __init__(self) -> None:
        self._folders: dict[str, Folder] = {}
        self._spellings: dict[str, dict[str, list[str]]] = {}

    def __getitem__(self, path: str) -> Folder:
        if path not in self._folders:
            self._folders[path] = _read_folder(path)
        return self._folders[path]

    def walk(self, top: str) -> list[str]:
        """`top` and the folders under it, each once, and by its real name if it has one there."""
        found, seen = [], set()
        waiting, links = deque([top]), deque[str]()
        while waiting or links:
            path = (waiting or links).popleft()
            try:
                identity = os.stat(path)
            except OSError:
                found.append(path)
                continue
            # Some network drives number no file.
            key = (identity.st_dev, identity.st_ino or os.path.realpath(path))
            if key in seen:
                continue
            seen.add(key)
            found.append(path)
            for name in self[path].folders:
                child = os.path.join(path, name)
                if not os.path.islink(child):
                    waiting.append(child)
                elif not is_within(os.path.realpath(path), os.path.realpath(child)):
                    links.append(child)
        return found

    def locate(self, folder: str, typed: str) -> list[str]:
        """The files that a path typed on any system can mean, from `folder`.

        Letter case and Unicode form count only among rivals, and the ending may be left out.
        """
        typed = os.path.expanduser(typed.replace("\\", "/"))
        path = os.path.normpath(os.path.join(folder, typed))
        parent, name = os.path.split(path)
        if not os.path.isdir(parent):
            parents = self._folders_like(parent)
        elif self[parent].has_file(name):
            return [path]
        elif name in self[parent].folders:
            return []
        else:
            parents = [parent]
        paths = [os.path.join(one, alike) for one in parents for alike in self._like(one, name)]
        return [one for one in paths or [path] if os.path.isfile(one)]

    def _folders_like(self, path: str) -> list[str]:
        if len(path) > _LONGEST_PATH:
            return []
        parents, names = [path], []
        while not os.path.isdir(parents[0]) and os.path.basename(parents[0]):
            parents[0], name = os.path.split(parents[0])
            names.append(name)
        for name in reversed(names):
            parents = [os.path.join(one, like) for one in parents for like in self._like(one, name)]
        return parents

    def _like(self, folder: str, name: str) -> list[str]:
        if folder not in self._spellings:
            names = self[folder].files + self[folder].folders
            self._spellings[folder] = gathered(
                (key, one) for one in names for key in {fold(one), without_ending(fold(one))}
            )
        return self._spellings[folder].get(fold(name), [])


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def shown(path: str, root: str) -> str:
    """A path as ids and messages give it."""
    if is_within(path, root):
        path = path[len(os.path.join(root, "")) :]
    elif os.path.splitdrive(path)[0] == os.path.splitdrive(root)[0]:
        path = os.path.relpath(path, root)
    return printable(path.replace(os.sep, "/"))


def path_id(path: str, root: str) -> str:
    """A scan's path under `root`, less its ending."""
    folder, slash, name = shown(path, root).rpartition("/")
    return folder + slash + split_ending(name)[0]


def _read_folder(path: str) -> Folder:
    folder = Folder()
    try:
        with os.scandir(path) as entries:
            for entry in entries:
                if entry.name.startswith((".", "~$")) or entry.name.lower() in _CLUTTER:
                    continue
                if entry.is_symlink() and not os.path.exists(entry):
                    folder.files.append(entry.name)  # A scan that is gone must not go unseen.
                elif entry.is_dir():
                    folder.folders.append(entry.name)
                elif entry.is_file():
                    folder.files.append(entry.name)
    except OSError as error:
        folder.error = error.strerror or str(error)
    folder.files.sort()
    folder.folders.sort()
    return folder
