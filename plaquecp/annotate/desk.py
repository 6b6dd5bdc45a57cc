"""One scan on the page: opening its work, saving it, and reading it back as `extract` will."""

import json
import os
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from plaquecp.annotate import document
from plaquecp.annotate.document import Json, Stored
from plaquecp.annotate.folder import Entry, Stamp, stamp
from plaquecp.case import Case
from plaquecp.errors import InputError
from plaquecp.io.atomic import replacing
from plaquecp.io.outlines import naming
from plaquecp.io.outlines.polygons import trace
from plaquecp.io.outlines.reading import editable_polygons, marked_frame, read_outlines
from plaquecp.io.outlines.shapes import NotAnOutline
from plaquecp.io.scans.pictures import count_frames, read_scan
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.prepare import Prepared, frame_of, prepare_scan
from plaquecp.preprocess.cutout import find_outline
from plaquecp.scan import Outlines, Scan

ROLES = ("plaque", *naming.REFERENCES)

_saving = threading.Lock()


class Conflict(Exception):
    """The file is no longer the one that the page loaded."""

    def __init__(self, file: Path, revision: str) -> None:
        super().__init__(f"{file.name} was changed in another tab or program.")
        self.revision = revision


@dataclass(frozen=True, eq=False)
class Reading:
    """What `extract` has in hand before it prepares a scan's plaques."""

    case: Case
    scan: Scan
    outlines: Outlines

    def prepared(self, job: Job) -> list[Prepared]:
        return list(prepare_scan(self.case, self.scan, self.outlines, job))


@dataclass(frozen=True)
class Desk:
    """The files of one case, for the time of one request."""

    entry: Entry

    @cached_property
    def stored(self) -> Stored:
        return document.read_stored(self.entry.file)

    def scan(self, frame: int | None) -> Scan:
        return _scan(self.entry.case.image, frame, stamp(self.entry.case.image))

    def scan_on_show(self, frame: int | None) -> Scan:
        """The frame that the case list or else the work names; the first, until there is one."""
        frames = _frames(self.entry.case.image, stamp(self.entry.case.image))
        return self.scan(min(self.entry.case.frame or frame or 1, frames))

    def work(self) -> Json:
        """The file's work, and for each role that it has no shape for, the other files' shapes."""
        entry = self.entry
        work = document.work_of(self.stored.document, entry.file.name)
        if not work["frame"]:
            with suppress(InputError):
                work["frame"] = marked_frame(entry.others, entry.case.image)
        scan = self.scan_on_show(work["frame"])
        document.check_fits(self.stored.document, scan, entry.file.name)
        drawn = {shape["role"] for shape in work["shapes"]}
        work["shapes"] += [shape for shape in self._borrowed(scan) if shape["role"] not in drawn]
        if not entry.case.outlines and not self.stored.revision:
            # Once there is a file, `extract` no longer looks for a cut-out's edge.
            with suppress(InputError):
                work["shapes"] = [document.polygon_shape("plaque", trace(find_outline(scan)))]
        return work

    def save(self, work: Json, revision: str) -> str:
        """Replace the file if it still has `revision`, and give its new one."""
        if obstacle := self.obstacle():
            raise InputError(obstacle)
        with _saving:
            document.work_of(self.stored.document, self.entry.file.name)  # Refuses a newer file.
            content = json.dumps(self._to_store(work), indent=2).encode() + b"\n"
            new, now = document.revision_of(content), self.stored.revision
            if new != now:  # Or else this repeats a save whose answer was lost.
                self.check_revision(revision)
                self.entry.file.parent.mkdir(parents=True, exist_ok=True)
                with replacing(self.entry.file) as file:
                    file.write(content)
        return new

    def check_revision(self, revision: str) -> None:
        if revision != self.stored.revision:
            raise Conflict(self.entry.file, self.stored.revision)

    def obstacle(self) -> str:
        """Why the scan can be looked at but not edited."""
        if not self.entry.shared:
            return ""
        return (
            f"Editing is off: other cases would share {self.entry.file.name} with this one. Give "
            "each its own copy of the scan, or its own LabelMe file in the mask column."
        )

    def reading(self, draft: Json | None = None) -> Reading:
        """What `extract` reads now, or would read if `draft` were saved."""
        if draft is None or self.entry.ignored:
            return self._read(self.entry.case)
        with TemporaryDirectory(prefix="plaquecp-") as folder:
            copy = Path(folder, self.entry.file.name)
            copy.write_text(json.dumps(self._to_store(draft)), "ascii")
            return self._read(replace(self.entry.case, outlines=(str(copy), *self.entry.others)))

    def whole_document(self, work: Json) -> Json:
        """A document with every shape on the page, whichever file it is from."""
        scan, entry = self.scan_on_show(work["frame"]), self.entry
        return document.document_of(work, self.stored.document, scan, entry.case.image, entry.file)

    def lenders(self, role: str, scan: Scan) -> list[str]:
        """The names of the other files that hold a shape of `role`."""
        return [
            os.path.basename(path)
            for path in self.entry.others
            if _of_role(_polygons((path,), scan, (stamp(path),)), role)
        ]

    def _read(self, case: Case) -> Reading:
        scan = self.scan(frame_of(case))
        try:
            return Reading(case, scan, read_outlines(case.outlines, scan))
        except NotAnOutline:
            # A report of the scan's name, which matters only until it has a plaque.
            own = [path for path in case.outlines if path not in self.entry.others]
            return Reading(case, scan, read_outlines(own, scan))

    def _borrowed(self, scan: Scan) -> list[Json]:
        return _polygons(self.entry.others, scan, tuple(map(stamp, self.entry.others)))

    def _to_store(self, work: Json) -> Json:
        """Shapes of other files are copied only once edited, so no stale copy can hide them."""
        borrowed = self._borrowed(self.scan_on_show(work["frame"]))
        same = [r for r in ROLES if _of_role(work["shapes"], r) == _of_role(borrowed, r)]
        own = [shape for shape in work["shapes"] if shape["role"] not in same]
        return self.whole_document(work | {"shapes": own})


def _of_role(shapes: list[Json], role: str) -> list[Json]:
    return [shape for shape in shapes if shape["role"] == role]


@lru_cache(maxsize=6)
def _scan(path: str, frame: int | None, _: Stamp) -> Scan:
    return read_scan(path, frame)


@lru_cache(maxsize=6)
def _frames(path: str, _: Stamp) -> int:
    return count_frames(path)


@lru_cache(maxsize=6)
def _polygons(paths: tuple[str, ...], scan: Scan, _: tuple[Stamp, ...]) -> list[Json]:
    """No shapes where the files cannot be read: measuring says why."""
    try:
        return [document.polygon_shape(*found) for found in editable_polygons(paths, scan)]
    except InputError:
        return []
