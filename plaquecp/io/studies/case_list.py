"""Cases from a sheet that lists them."""

import json
import math
import os
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from plaquecp.case import Case
from plaquecp.columns import ANSWER_MARKS, PATIENT_MARK
from plaquecp.errors import InputError
from plaquecp.gathering import gathered
from plaquecp.io.filenames import KNOWN_ENDINGS, fold, split_ending
from plaquecp.io.outlines.naming import REFERENCES
from plaquecp.io.studies.listing import describe, is_within, path_id, shown
from plaquecp.io.studies.mask_folders import is_image_folder, is_mask_folder
from plaquecp.io.studies.pairing import Pairing, Search
from plaquecp.io.tables.clues import comparable, groups_like_patients, tells_apart
from plaquecp.io.tables.numerals import MISSING
from plaquecp.io.tables.roles import ROLES, is_time_to_event, time_unit
from plaquecp.io.tables.sheets import Sheet, read_sheet

_FILE = ("", "_path", "_file", "_filename", "_name")
_HEADINGS = {
    "image": (*(f"image{end}" for end in _FILE), "filename", "file", "path", "scan"),
    "mask": (*(f"mask{end}" for end in _FILE), "masks", "outline"),
    "id": ("id",),  # A `case` column can repeat, and the scan's path is a safe id.
    **{role: ROLES[role] for role in ("patient", "side", "label", "visit", "plaque", "view")},
    "px_per_mm": ("px_per_mm", "px/mm", "pixels_per_mm", "pixels/mm"),
    "blood": ("blood", "blood_level"),
    "adventitia": ("adventitia", "adventitia_level"),
    "frame": ("frame",),
}
_MASK_WORD = re.compile("mask|outline|contour|seg|roi|annot|truth|(?<![a-z])gt", re.IGNORECASE)
_NOT_PLAQUE = re.compile("|".join((*REFERENCES, "other")), re.IGNORECASE)
_RULES = {
    "px_per_mm": (lambda value: value > 0, "must be above 0"),
    "blood": None,
    "adventitia": None,
    "frame": (lambda value: value >= 1 and value.is_integer(), "must be a whole number from 1"),
}


class NoImageColumn(InputError):
    """A sheet that may be no case list at all."""


def listed_cases(path: str, root: str, search: Search) -> list[Case] | None:
    """A case for each row of a sheet. A bad row gives one with a problem.

    None for a table of features or of predictions, which is no list of cases.
    """
    sheet = read_sheet(path, [name for names in _HEADINGS.values() for name in names])
    if sheet.find("table_version", *ANSWER_MARKS):
        return None
    folder = os.path.dirname(path)
    if not sheet.find(*_HEADINGS["image"]):
        raise NoImageColumn(
            f"{sheet.path}: it has no `image` column, only {', '.join(sheet.columns[:8])}; "
            "give that name to the column of scan files."
        )
    if not len(sheet):
        raise InputError(f"{sheet.path}: it lists no case; add a row for each under the header.")
    rows = _Rows(sheet, folder, root, search)
    cases = [rows.case(row) for row in range(len(sheet))]
    cases = _with_clues(cases, sheet, rows.unused)
    cases = _with_follow_up(cases, sheet, rows.unused)
    cases = _with_outlines(cases, folder, search)
    return _told_apart(cases, sheet.lines, rows.texts["id"])


class _Rows:
    def __init__(self, sheet: Sheet, folder: str, root: str, search: Search) -> None:
        self._sheet, self._folder, self._root, self._search = sheet, folder, root, search
        columns = {field: sheet.filled(*names) for field, names in _HEADINGS.items()}
        if not columns["mask"] and not search.directed:
            columns["mask"] = _mask_column(sheet, columns["image"])
        self.unused = [column for column in sheet.columns if column not in columns.values()]
        self.texts = {
            field: sheet.text(column) if column else [""] * len(sheet)
            for field, column in columns.items()
        }
        self._numbers = {
            field: sheet.numbers_and_faults(column)
            for field in _RULES
            if (column := columns[field])
        }
        subfolders = [os.path.join(folder, name) for name in search.listing[folder].folders]
        images = list(filter(is_image_folder, subfolders))
        self._places = {"image": images, "mask": [*filter(is_mask_folder, subfolders), *images]}

    def case(self, row: int) -> Case:
        text = {field: cells[row] for field, cells in self.texts.items()}
        line = f"line {self._sheet.lines[row]}"
        typed = text["image"].replace("\\", "/")
        image = os.path.normpath(os.path.join(self._folder, typed)) if typed else ""
        faults: list[str] = []
        outlines: tuple[str, ...] = ()
        try:
            image = self._locate("image", text["image"])
            outlines = self._masks(text["mask"], image)
        except InputError as error:
            faults.append(f"{line}: {error}")
        numbers: dict[str, float] = {}
        for field, (values, wrong) in self._numbers.items():
            value, rule = float(values[row]), _RULES[field]
            if row in wrong:
                faults.append(wrong[row])
            elif value == value and rule and not rule[0](value):
                faults.append(f"{line}, column {field}: {text[field]!r} {rule[1]}.")
            elif value == value:
                numbers[field] = value
        return Case(
            id=text["id"] or (path_id(image, self._folder) if image else line),
            image=image,
            outlines=outlines,
            root=self._root,
            patient=text["patient"],
            side=text["side"],
            label=text["label"],
            px_per_mm=numbers.get("px_per_mm"),
            blood=numbers.get("blood"),
            adventitia=numbers.get("adventitia"),
            frame=int(numbers["frame"]) if "frame" in numbers else None,
            problem=f"{self._sheet.path.name}, {faults[0]}" if faults else "",
            visit=text["visit"],
            plaque=text["plaque"],
            view=text["view"],
        )

    def _masks(self, cell: str, image: str) -> tuple[str, ...]:
        """The files in a mask cell. An option that says where masks are wins over the cell."""
        listing, masks, suffix = self._search
        if cell.lower() in MISSING or suffix:
            return ()
        if masks:
            found = listing.locate(masks, cell)
            return tuple(path for path in found[:1] if is_within(path, masks))
        whole = listing.locate(self._folder, cell)
        cells = [cell] if whole else [one.strip() for one in re.split(r"[;|&\n]", cell)]
        return tuple(self._locate("mask", one, image) for one in cells if one)

    def _locate(self, field: str, cell: str, scan: str = "") -> str:
        """The file that a cell names: from the sheet's folder, or else in the usual places."""
        if not cell:
            raise InputError("the image cell is empty; name the scan's file there.")
        for base in filter(None, (self._folder, os.path.dirname(scan), *self._places[field])):
            found = self._search.listing.locate(base, _moved(cell, self._folder))
            found = [path for path in found if path != scan]
            if field == "image" and len(found) > 1:
                found = [path for path in found if describe(*os.path.split(path)).kind == "picture"]
            if len(found) > 1:
                names = " or ".join(shown(path, self._folder) for path in found)
                raise InputError(f"{cell} could be {names}; write the name in full.")
            if found:
                return found[0]
        raise InputError(f"there is no {field} file {cell}; paths start at the sheet's folder.")


def _with_follow_up(cases: list[Case], sheet: Sheet, unused: list[str]) -> list[Case]:
    """Keep the follow-up beside the label, which can mislead without it."""
    likely = [name for name in unused if is_time_to_event(name) and sheet.is_numeric(name)]
    column = sheet.filled(*ROLES["follow-up"]) or (likely[0] if len(likely) == 1 else None)
    label, event = sheet.filled(*ROLES["label"]), sheet.filled("stroke", "event", "outcome")
    if not column or (label and event and not _alike(sheet.text(label), sheet.text(event))):
        return cases  # It is the follow-up of that other event, and says nothing of the label.
    spans, unit = sheet.numbers_and_faults(column)[0].tolist(), time_unit(column)
    return [
        case if math.isnan(span) else replace(case, follow_up=span, follow_up_unit=unit)
        for case, span in zip(cases, spans, strict=True)
    ]


def _alike(first: list[str], second: list[str]) -> bool:
    """Whether one column follows from the other."""
    return len(set(zip(first, second, strict=True))) == max(len(set(first)), len(set(second)))


def _mask_column(sheet: Sheet, image: str | None) -> str | None:
    """A column of outline files under a heading of its own, such as `Mask_tumor_filename`."""
    found = [
        column
        for column in sheet.columns
        if column != image and _MASK_WORD.search(column) and not _NOT_PLAQUE.search(column)
        if any(split_ending(cell)[1] in KNOWN_ENDINGS for cell in sheet.text(column))
    ]
    if len(found) > 1:
        raise InputError(
            f"{sheet.path}: the columns {' and '.join(found[:4])} each name outline files; "
            "give the one to measure the name `mask`."
        )
    return found[0] if found else None


def _moved(cell: str, folder: str) -> str:
    """A full path from another machine, as the part of it below the sheet's folder."""
    parts = re.split(r"[\\/]", cell)
    if re.match(r"[\\/]|[A-Za-z]:[\\/]", cell) and not os.path.exists(cell):
        for index in reversed(range(len(parts) - 1)):
            if fold(parts[index]) == fold(os.path.basename(folder)):
                return "/".join(parts[index + 1 :])
    return cell


def _with_clues(cases: list[Case], sheet: Sheet, unused: list[str]) -> list[Case]:
    """Keep the groups that unused columns make, where those may be patients, visits or plaques.

    A value may name a person, so the first scan that has it stands in for it.
    """
    columns = {}
    for name in unused:
        with suppress(InputError):  # Two columns of one name matter only once they are used.
            columns[name] = comparable(sheet.text(name))
    patients = comparable([case.patient for case in cases])
    labels, kept = comparable([case.label for case in cases]), {}
    for name, cells in columns.items():
        unnamed = ["" if patient else cell for patient, cell in zip(patients, cells, strict=True)]
        if groups_like_patients(name, unnamed, labels):
            kept[name] = cells
    marks = dict.fromkeys(kept, PATIENT_MARK)
    for people in [patients, *kept.values()]:
        sides = [who and (who, c.side[:1].lower()) for who, c in zip(people, cases, strict=True)]
        kept |= {name: cells for name, cells in columns.items() if tells_apart(name, cells, sides)}
    if not kept:
        return cases
    firsts: dict[tuple[str, str], str] = {}
    uses: Counter[tuple[str, str]] = Counter()
    marked = []
    for row, case in enumerate(cases):
        clues, scan = {}, shown(case.image or case.root, case.root)
        for name, cells in kept.items():
            if cells[row] and (name, cells[row]) not in firsts:
                uses[name, scan] += 1
                first = f"{scan}#{uses[name, scan]}".removesuffix("#1")
                firsts[name, cells[row]] = marks.get(name, "") + first
            clues[name] = firsts.get((name, cells[row]), "")
        marked.append(replace(case, unexplained=json.dumps(clues, ensure_ascii=False)))
    return marked


def _with_outlines(cases: list[Case], folder: str, search: Search) -> list[Case]:
    """Pair by name where a row names no mask, and add reference masks where it does."""
    scans = {case.image for case in cases if not case.problem}
    named = {path for case in cases for path in case.outlines} - scans
    paths = scans | {
        os.path.join(parent, name)
        for parent in set(map(os.path.dirname, scans))
        for name in search.listing[parent].files
    }
    files = {path: describe(*os.path.split(path)) for path in sorted(paths - named)}
    outlined = all(case.outlines or case.problem for case in cases)
    pairing = Pairing(search, folder, files.values(), scans, outlined)

    def completed(case: Case) -> Case:
        if case.outlines:
            return replace(case, outlines=pairing.with_references(files[case.image], case.outlines))
        outlines, problem = pairing.outlines(files[case.image])
        return replace(case, outlines=outlines, problem=problem)

    return [case if case.problem else completed(case) for case in cases]


def _told_apart(cases: list[Case], lines: list[int], given: list[str]) -> list[Case]:
    """Drop rows that repeat another in full, and make the ids of the rest unique."""
    rows: dict[Case, tuple[int, str]] = {}
    for case, line, own_id in zip(cases, lines, given, strict=True):
        rows.setdefault(case, (line, own_id))
    renamed = {}
    for name, group in gathered((case.id, case) for case in rows).items():
        if len(group) == 1:
            continue
        tags = [] if any(rows[case][1] for case in group) else _differences(group)
        where = " and ".join(str(rows[case][0]) for case in group[:4])
        conflict = f"lines {where} differ but are both for {name}; delete one, or give each an id."
        for index, case in enumerate(group):
            renamed[case] = (
                replace(case, id=name + tags[index])
                if tags
                else replace(case, id=f"{name} (line {rows[case][0]})", problem=conflict)
            )
    return [renamed.get(case, case) for case in rows]


def _differences(cases: list[Case]) -> list[str]:
    """What sets each case apart: its ending, its frame or its mask. Empty if nothing does."""
    facets = [
        [split_ending(os.path.basename(case.image))[1] for case in cases],
        [f"#frame{case.frame}" if case.frame else "" for case in cases],
        [f"#{path_id(case.outlines[0], case.root)}" if case.outlines else "" for case in cases],
    ]
    tags = [""] * len(cases)
    for facet in facets:
        if len(set(facet)) > 1:
            tags = [tag + more for tag, more in zip(tags, facet, strict=True)]
        if max(Counter(tags).values()) == 1:
            return tags
    return []
