"""The scans of a folder as `extract` finds them, and the file that each one's work is saved in."""

import hashlib
import os
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from plaquecp.annotate.document import is_foreign
from plaquecp.case import Case, NoOutline, Unlisted
from plaquecp.errors import InputError
from plaquecp.io.filenames import fold, split_ending
from plaquecp.io.outlines import naming
from plaquecp.io.studies.finding import find_cases, is_sheet
from plaquecp.io.studies.listing import is_within, shown
from plaquecp.io.studies.mask_folders import is_mask_folder

Stamp = tuple[int, int] | None


def stamp(path: str | Path) -> Stamp:
    """What changes when a file does."""
    with suppress(OSError):
        status = os.stat(path)
        return status.st_mtime_ns, status.st_size
    return None


@dataclass(frozen=True)
class Entry:
    case: Case
    file: Path
    """The LabelMe file that the page edits. It may not exist yet."""
    others: tuple[str, ...]
    """This reader's other outline files, which are never changed."""
    sheet: Path | None
    shared: bool
    """Whether another case would be saved in the same file."""
    ignored: bool
    """Whether the file exists and `extract` does not read it."""


class Folder:
    """A study as one reader sees it: the first, or one who saves to a folder of their own."""

    def __init__(self, root: Path, save_to: Path | None = None) -> None:
        if not root.is_dir():
            raise InputError(f"{root}: there is no such folder; give the folder of the scans.")
        self.root = Path(os.path.abspath(root))
        self.save_to = Path(os.path.abspath(save_to)) if save_to else None
        self.key = hashlib.sha256(ascii((self.root, self.save_to)).encode()).hexdigest()
        """The same in every run for one reader of one study."""
        self._lock = threading.Lock()
        if self.save_to:
            _check_apart(self.save_to, self.root)
            self.save_to.mkdir(parents=True, exist_ok=True)
        self._find()
        if self.save_to and any(is_within(scan, str(self.save_to)) for scan in self._scans):
            raise InputError(f"{save_to} holds scans; give the second reader a new folder.")

    def ids(self) -> list[str]:
        self._refresh(list(self._contents))
        return list(self._cases)

    def entry(self, name: str, fresh: bool = False) -> Entry:
        """The case with the id `name`; if `fresh`, after a look for changes around its files."""
        if fresh and name in self._cases:
            self._refresh(self._folders_of(self._cases[name]))
        if not (case := self._cases.get(name)):
            raise InputError(f"{name} is not among the folder's scans; reload the page.")
        if self.save_to and isinstance(case.problem, NoOutline):
            case = replace(case, problem="")
        if case.problem:
            raise InputError(case.problem)
        own = [p for p in case.outlines if not self.save_to or is_within(p, str(self.save_to))]
        self._check_inside(case.image)
        drawings = [path for path in own if _is_drawing(path, case.image)]
        file = Path(drawings[0]) if drawings else self._new_file(case)
        for path in (*case.outlines, str(file)):
            self._check_inside(path)
        shared = self._outlines[str(file)] > 1 or (
            self._scans[case.image] > 1 and (not drawings or file == self._new_file(case))
        )
        others = tuple(path for path in own if path != str(file))
        ignored = str(file) not in case.outlines and file.exists()
        if ignored and self._refresh(self._folders_of(case)):  # The file is new.
            return self.entry(name)
        return Entry(case, file, others, self._sheet(case), shared, ignored)

    def _find(self) -> None:
        study = find_cases([self.root], masks=self.save_to)
        # For a second reader, these would be all the first reader's outlines.
        unlisted = {} if self.save_to else study.passed_over
        self.left_out = {why: names for why, names in unlisted.items() if isinstance(why, Unlisted)}
        self._scans = Counter(case.image for case in study.cases)
        self._stems = Counter(fold(split_ending(scan)[0]) for scan in self._scans)
        self._outlines = Counter(path for case in study.cases for path in case.outlines)
        # One case stands for all those whose files lie in the same folders.
        kinds = {tuple(map(os.path.dirname, (c.image, *c.outlines))): c for c in study.cases}
        folders = {folder for case in kinds.values() for folder in self._folders_of(case)}
        self._contents = {folder: _contents(folder) for folder in folders}
        self._cases: dict[str, Case] = {case.id: case for case in study.cases}

    def _refresh(self, folders: list[str]) -> bool:
        """Find the cases again if one of `folders` has changed. Whether they are new."""
        earlier = self._cases
        with self._lock:
            if any(_contents(folder) != self._contents.get(folder) for folder in set(folders)):
                self._find()
        return self._cases is not earlier

    def _folders_of(self, case: Case) -> list[str]:
        """Where a change could alter the case, from the root down."""
        above = [str(p) for p in reversed(Path(case.image).parents) if p.is_relative_to(self.root)]
        return [str(self.root), *above, *map(os.path.dirname, case.outlines), self._home(case)]

    def _home(self, case: Case) -> str:
        folder = Path(case.image).parent
        if self.save_to and folder.is_relative_to(self.root):
            return str(self.save_to / folder.relative_to(self.root))
        return str(folder)

    def _new_file(self, case: Case) -> Path:
        """X.json; or X.png.json where there is also an X.bmp, or X.json is something else."""
        name = os.path.basename(case.image)
        file = Path(self._home(case), f"{split_ending(name)[0]}.json")
        taken = self._stems[fold(split_ending(case.image)[0])] > 1 or is_foreign(file)
        return file.with_name(f"{name}.json") if taken else file

    def _sheet(self, case: Case) -> Path | None:
        for folder in self._folders_of(case):
            for name in sorted(self._contents.get(folder, ((), {}))[1]):
                return Path(folder, name)
        return None

    def _check_inside(self, path: str) -> None:
        tops = [os.path.realpath(top) for top in (self.root, self.save_to) if top]
        if not any(is_within(os.path.realpath(path), top) for top in tops):
            raise InputError(
                f"{shown(path, str(self.root))} lies outside {self.root.name}, or links to a file "
                "that does; run plaquecp annotate on a folder that holds it."
            )


def _is_drawing(path: str, scan: str) -> bool:
    """Whether a file is LabelMe JSON for plaques, unlike X_lumen.json or a scanner's X.json."""
    suffix = naming.file_suffix(os.path.basename(path), os.path.basename(scan))
    is_json = path.lower().endswith(".json")
    return is_json and not naming.suffix_reference(suffix) and not is_foreign(Path(path))


def _contents(folder: str) -> tuple[set[str], dict[str, Stamp]]:
    """The names in a folder, and the stamps of its case lists."""
    try:
        names = {name for name in os.listdir(folder) if name[0] != "."}
    except OSError:
        names = set()
    lists = (os.path.join(folder, name) for name in names if name[:6].lower() == "cases.")
    return names, {os.path.basename(path): stamp(path) for path in lists if is_sheet(path)}


def _check_apart(save_to: Path, root: Path) -> None:
    """Refuse a folder whose files `extract` would take for the first reader's."""
    if root.resolve().is_relative_to(save_to.resolve()):
        raise InputError(f"{save_to} holds the scans; give the second reader a new folder.")
    for part in (save_to, *save_to.parents):
        near = part.parent.is_relative_to(root) or part.parent in root.parents[:2]
        if near and not root.is_relative_to(part) and is_mask_folder(str(part)):
            raise InputError(
                f"{save_to}: extract takes a folder called {part.name} for the first reader's "
                "outlines; choose a name such as reader2."
            )
