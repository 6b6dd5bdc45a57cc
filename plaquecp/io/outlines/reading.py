"""Reading all the outline files of a scan into its plaques and references."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, BinaryIO

import numpy as np

from plaquecp.errors import InputError
from plaquecp.gathering import gathered
from plaquecp.io.decoding import decoding, opened, peek, read_whole
from plaquecp.io.limits import MAX_OUTLINE_BYTES
from plaquecp.io.outlines import naming
from plaquecp.io.outlines.coco import coco_drawing, open_coco
from plaquecp.io.outlines.labelme import parse_labelme, read_labelme
from plaquecp.io.outlines.maskfiles import picture_parts, volume_parts
from plaquecp.io.outlines.polygons import trace
from plaquecp.io.outlines.shapes import Drawing, NotAnOutline, Part, frame_list
from plaquecp.io.outlines.vertices import check_boundaries, read_vertices
from plaquecp.io.outlines.volumes import Volume, check_way_up, read_nifti, read_nrrd
from plaquecp.io.outlines.yolo import is_yolo, read_yolo
from plaquecp.io.scans.pictures import open_picture, picture_format
from plaquecp.io.scans.volumes import volume_format
from plaquecp.scan import Outlines, Region, Scan


class _Rank(IntEnum):
    """Of two files that outline the same thing, the lower rank is used."""

    EDITED = -1
    MASK = 0
    LABELME = 1
    IMAGEJ = 2
    COCO = 3
    YOLO = 4
    VERTICES = 5
    IN_SCAN = 6


@dataclass(frozen=True, eq=False)
class _File:
    path: str
    rank: _Rank
    parts: list[Part]
    suffix: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()

    @property
    def name(self) -> str:
        return os.path.basename(self.path)

    def parts_of(self, reference: str | None) -> list[Part]:
        """The parts that are `reference`; for None, the plaques."""
        whole = naming.suffix_reference(self.suffix)
        parts = (part for part in self.parts if not naming.is_background(part.name))
        return [p for p in parts if (whole or naming.reference_named(p.name)) == reference]


def read_outlines(paths: Sequence[str], scan: Scan) -> Outlines:
    """What the files say together. `plaques` is empty where they outline none."""
    return _combined(_read_files(paths, scan))


def outlines_from_labelme(document: Any, scan: Scan, name: str = "outline") -> Outlines:
    """What `read_outlines` would give for `document` saved under `name`."""
    with decoding(name):
        return _combined([_placed(name, _Rank.LABELME, parse_labelme(document), scan)])


def editable_polygons(paths: Sequence[str], scan: Scan) -> list[tuple[str, np.ndarray]]:
    """A name and an (n, 2) polygon of x, y for each plaque and reference sample in the files.

    Saved as LabelMe polygons, they give the pixels that `read_outlines` gives for the files.
    """
    files = _read_files(paths, scan)
    parts = [(name or "plaque", part) for name, (part, _) in _plaques(files).items()]
    parts += [(kind, part) for kind in naming.REFERENCES for part in _samples(files, kind)]
    return [(name, trace(p.region) if p.polygon is None else p.polygon) for name, p in parts]


def marked_frame(paths: Sequence[str], scan: str = "") -> int | None:
    """The frame of a loop that the files name, counted from 1. `scan` may be among them."""
    frames: set[int] = set()
    for path in paths:
        try:
            if not open_coco(str(path)):
                with opened(path) as file:
                    if path == scan or not picture_format(peek(file)):
                        frames |= _parsed(file)[1].frames
        except InputError:
            continue  # Reading the outlines reports it, if it matters.
        if len(frames) > 1:
            raise InputError(
                f"{os.path.basename(path)}: frames {frame_list(frames)} are outlined; give the one "
                "to measure in the `frame` column of a case list, with a row for each"
            )
    return frames.pop() if frames else None


def _read_files(paths: Sequence[str], scan: Scan) -> list[_File]:
    files, strangers = [], []
    for path in map(str, paths):
        try:
            files.append(_read_file(path, scan))
        except NotAnOutline as error:
            strangers.append(error)
            note = f"{os.path.basename(path)} is not an outline and was passed over"
            files.append(_File(path, _Rank.VERTICES, [], notes=[note]))
    if strangers and not any(file.parts_of(None) for file in files):
        raise strangers[0]
    return sorted(files, key=lambda file: (file.rank, len(file.suffix), file.suffix, file.name))


def _read_file(path: str, scan: Scan) -> _File:
    suffix = naming.file_suffix(os.path.basename(path), scan.name)
    if coco := open_coco(path):
        with decoding(os.path.basename(path)):
            return _placed(path, _Rank.COCO, coco_drawing(coco, scan), scan, suffix)
    if path.lower().endswith(".txt") and os.path.isfile(path) and not os.path.getsize(path):
        return _File(path, _Rank.YOLO, [])  # The labels of a picture that shows nothing.
    with opened(path) as file:
        head = peek(file)
        kind = picture_format(head)
        is_in_scan = path == scan.path and kind == "TIFF"
        if kind and not is_in_scan:
            check_way_up(scan)
            return _File(path, _Rank.MASK, picture_parts(open_picture(file), scan, path), suffix)
        if is_yolo(head.decode("utf-8-sig", "replace")):
            drawing = read_yolo(_text(file), path, scan)
            return _placed(path, _Rank.YOLO, drawing, scan, suffix)
        rank, content = _parsed(file)
        if isinstance(content, Volume):
            return _File(path, rank, volume_parts(content, scan), suffix)
        return _placed(path, rank, content, scan, suffix)


def _placed(path: str, rank: _Rank, drawing: Drawing, scan: Scan, suffix: str = "") -> _File:
    if drawing.shapes and not drawing.edited:
        check_way_up(scan)
    if rank == _Rank.VERTICES:
        check_boundaries([shape.polygon for shape in drawing.shapes], scan.shape)
    parts, notes = drawing.place(scan)
    _check_background(parts)
    return _File(path, rank, parts, suffix, drawing.details, notes)


def _check_background(parts: list[Part]) -> None:
    """Only LabelMe says which of two shapes lies on top."""
    backgrounds = [part for part in parts if naming.is_background(part.name)]
    if not backgrounds:
        return
    background = Region.union([part.region for part in backgrounds])
    for part in parts:
        if 0.02 < background.within(part.region.box)[part.region.mask].mean() < 1:
            raise InputError(
                f"the shape {backgrounds[0].name!r} covers part of another, and the file does not "
                "say whether it erases it; delete the shape, or export the outline as a mask"
            )


def _parsed(file: BinaryIO) -> tuple[_Rank, Drawing | Volume]:
    """Parse an outline that needs no scan to be read, by its content."""
    head = peek(file)
    if picture_format(head):  # The scan itself.
        from plaquecp.io.outlines import imagej

        return _Rank.IN_SCAN, imagej.read_tiff_rois(file)
    if kind := volume_format(head):
        return _Rank.MASK, read_nrrd(file) if kind == "NRRD" else read_nifti(file)
    if head.startswith((b"Iout", b"PK")):
        from plaquecp.io.outlines import imagej

        if head.startswith(b"PK"):
            return _Rank.IMAGEJ, imagej.read_roi_set(file)
        return _Rank.IMAGEJ, imagej.read_roi(read_whole(file, MAX_OUTLINE_BYTES))
    text = _text(file)
    if re.match(r"\s*(\[\s*)?\{", text):
        drawing = read_labelme(text)
        return _Rank.EDITED if drawing.edited else _Rank.LABELME, drawing
    if "\0" in text:
        raise InputError(
            "is not a mask picture, an ImageJ ROI, LabelMe or COCO JSON, YOLO labels, a vertex "
            "list, NIfTI or NRRD; save the outline as one of those"
        )
    return _Rank.VERTICES, read_vertices(text)


def _text(file: BinaryIO) -> str:
    data = read_whole(file, MAX_OUTLINE_BYTES)
    return data.decode(json.detect_encoding(data), "replace")


def _combined(files: list[_File]) -> Outlines:
    plaques = _plaques(files)
    used = {file for _, file in plaques.values()}
    notes = [note for file in files for note in file.notes]
    notes += [part.note for file in files for part in file.parts if part.note]
    notes += [
        f"the plaque outline in {file.name} was not used"
        for file in files
        if file not in used and file.parts_of(None)
    ]
    fields = {key: value for file in reversed(files) for key, value in file.details.items()}
    for kind in naming.REFERENCES:
        if samples := _samples(files, kind):
            fields[kind] = Region.union([part.region for part in samples])
    return Outlines(
        {name: part.region for name, (part, _) in plaques.items()},
        {name: file.path for name, (_, file) in plaques.items()},
        notes=tuple(dict.fromkeys(notes)),
        **fields,
    )


def _samples(files: list[_File], kind: str) -> list[Part]:
    """The parts of a reference, from the best kind of file that has any."""
    having = [file for file in files if file.parts_of(kind)]
    return [part for file in having if file.rank == having[0].rank for part in file.parts_of(kind)]


def _plaques(files: list[_File]) -> dict[str, tuple[Part, _File]]:
    """Every plaque by its name, with its file."""
    chosen = _plaque_files(files)
    prefixes = [naming.suffix_number(file.suffix) for file in chosen]
    if len(chosen) > 1:
        is_numbered = len(set(prefixes)) == len(prefixes)
        prefixes = [
            (number if is_numbered else "") or file.suffix or "plaque"
            for number, file in zip(prefixes, chosen, strict=True)
        ]
    found = []
    for file, prefix in zip(chosen, prefixes, strict=True):
        parts = _grouped(file.parts_of(None))
        names = naming.told_apart([part.name for part in parts]) if len(parts) > 1 else [""]
        for name, part in zip(names, parts, strict=True):
            found.append(("_".join(filter(None, (prefix, name))), (part, file)))
    names = naming.told_apart([name for name, _ in found])
    return dict(zip(names, (plaque for _, plaque in found), strict=True))


def _plaque_files(files: list[_File]) -> list[_File]:
    """Edits, else masks, else outline files; one of those with one name or one outline."""
    having = [file for file in files if file.parts_of(None)]
    chosen: dict[str, _File] = {}
    for file in having:
        if having[0].rank <= _Rank.MASK and file.rank > having[0].rank:
            break
        if any(_agree(other, file) for other in chosen.values()):
            continue
        first = chosen.setdefault(file.suffix, file)
        if first is not file and first.rank == file.rank:
            top = os.path.commonpath([first.path, file.path]) if file.name == first.name else ""
            one, other = (os.path.relpath(f.path, top) if top else f.name for f in (file, first))
            raise InputError(f"{one}: outlines other pixels than {other}; keep one")
    return list(chosen.values())


def _agree(one: _File, other: _File) -> bool:
    first, second = (Region.union([p.region for p in f.parts_of(None)]) for f in (one, other))
    return first.same_as(second)


def _grouped(parts: list[Part]) -> list[Part]:
    groups = gathered((p if p.group is None else (p.name, p.group), p) for p in parts)
    return [
        Part(group[0].name, Region.union([p.region for p in group])) if group[1:] else group[0]
        for group in groups.values()
    ]
