"""Finding the cases under folders, scans and sheets."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from plaquecp.case import UNRELATED, Case, Study, Unlisted
from plaquecp.errors import InputError
from plaquecp.gathering import gathered
from plaquecp.io.filenames import fold, split_ending
from plaquecp.io.studies.listing import File, Listing, describe, is_within, path_id, shown
from plaquecp.io.studies.mask_folders import is_mask_folder
from plaquecp.io.studies.mask_names import scan_core
from plaquecp.io.studies.pairing import Pairing, Search

_SHEET_ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet", ".xlsm", ".xls", ".ods")
CASE_LISTS = ("cases.csv", "cases.xlsx", "cases.tsv")

_ORPHAN = "a mask or outline with no scan of its name"
_UNUSED = "an outline that no case uses"


@dataclass
class _Found:
    """What one source holds."""

    root: str
    cases: list[Case] = field(default_factory=list)
    others: dict[str, str] = field(default_factory=dict)
    """Why each other file is passed over, unless some case turns out to use it."""
    has_sheet: bool = False


def is_sheet(path: str | Path) -> bool:
    """Whether a source is a table, not a folder or a scan."""
    ending = split_ending(os.path.basename(path))[1]
    return ending in _SHEET_ENDINGS and not os.path.isdir(path)


def find_cases(
    sources: Sequence[str | Path], *, masks: Path | None = None, mask_suffix: str | None = None
) -> Study:
    """The cases under `sources`. Finding none is an error.

    With `masks` or `mask_suffix`, only such outlines count, and a scan that has none is a case
    with a `problem`. Without them it is a case with no outlines, since it may be a cut-out.
    """
    if masks is not None and not os.path.isdir(masks):
        raise InputError(f"{masks}: there is no such folder of masks.")
    search = Search(Listing(), None if masks is None else os.path.abspath(masks), mask_suffix)
    study = _merged(list(_search_sources(sources, search)))
    if not study.cases:
        where = ", ".join(map(str, sources[:3])) or "the sources"
        seen = "".join(
            f" Passed over {', '.join(names[:3])}{' and more' if names[3:] else ''}: {reason}."
            for reason, names in study.passed_over.items()
        )
        raise InputError(f"{where}: no scan was found.{seen}")
    return study


def _search_sources(sources: Sequence[str | Path], search: Search) -> Iterator[_Found]:
    # Files from one folder are taken together, as when a shell has expanded *.png.
    steps: dict[tuple[str, bool], list[str]] = {}
    for source in sources:
        path = os.path.abspath(source)
        if not os.path.exists(source):
            raise InputError(f"{source}: there is no such file or folder.")
        if os.path.isdir(path) or is_sheet(path) or _is_text_list(path, sources):
            steps[path, False] = []
        else:
            steps.setdefault((os.path.dirname(path), True), []).append(os.path.basename(path))
    for (path, _), names in steps.items():
        if names:
            yield _from_files(path, names, search)
        elif os.path.isdir(path):
            yield _from_folder(path, search)
        elif (cases := _from_sheet(path, os.path.dirname(path), search)) is not None:
            yield _Found(os.path.dirname(path), cases, has_sheet=True)
        else:
            yield _Found(os.path.dirname(path), others={path: "a table of results, not of cases"})


def _is_text_list(path: str, sources: Sequence[str | Path]) -> bool:
    """Excel saves tab-separated text as .txt. Among other sources, such a file is an outline."""
    return len(sources) == 1 and path.lower().endswith(".txt")


def _from_sheet(path: str, root: str, search: Search) -> list[Case] | None:
    from plaquecp.io.studies.case_list import listed_cases  # It loads NumPy.

    return listed_cases(path, root, search)


def _from_files(folder: str, names: list[str], search: Search) -> _Found:
    given = [describe(folder, name) for name in names]
    near = set(search.listing[folder].files)
    if len(given) == 1 and len(near) > 100:  # One scan of a large study needs only its namesakes.
        core = scan_core(given[0].stem)
        near = {one for one in near if core in fold(one) or split_ending(fold(one))[0] in core}
    files = [describe(folder, name) for name in sorted(near.union(names))]
    found = _Found(folder)
    _add_paired(found, files, search)
    cases = {case.image: [case] for case in found.cases}
    # A scan gives the same numbers alone as with its folder, whose case list may know its scale.
    listed = _Found(folder)
    lists = [name for name in search.listing[folder].files if name.lower() in CASE_LISTS]
    _add_case_list(listed, [describe(folder, name) for name in lists], search)
    cases |= gathered((case.image, case) for case in listed.cases)
    paths = list(dict.fromkeys(file.path for file in given))
    return _Found(
        folder,
        [case for path in paths for case in cases.get(path, ())],
        {path: found.others[path] for path in paths if path not in cases},
    )


def _from_folder(root: str, search: Search) -> _Found:
    listing, found = search.listing, _Found(root)
    if listing[root].error:
        raise InputError(f"{root}: {listing[root].error}.")
    files: list[File] = []
    apart: set[str] = set()  # Folders of masks, with their subfolders.
    listed: dict[str, str] = {}  # The case list that speaks for a folder.
    for folder in listing.walk(root):
        parent = os.path.dirname(folder)
        own = [describe(folder, name) for name in listing[folder].files]
        if error := listing[folder].error:
            name = shown(folder, root)
            problem = f"the folder {name} cannot be read: {error}."
            found.cases.append(Case(f"{name}/", folder, root=root, problem=problem))
        elif folder != root and (
            parent in apart or folder == search.masks or is_mask_folder(folder)
        ):
            apart.add(folder)
            found.others |= {one.path: UNRELATED if one.kind == "other" else _UNUSED for one in own}
        elif sheet := listed.get(parent) or _add_case_list(found, own, search):
            listed[folder] = sheet
            left_out = Unlisted(f"left out of {shown(sheet, root)}")
            found.others |= {
                one.path: UNRELATED if one.kind == "other" else left_out
                for one in own
                if one.path != sheet
            }
        else:
            files += own
    _add_paired(found, files, search)
    return found


def _add_case_list(found: _Found, files: list[File], search: Search) -> str | None:
    """Add the cases of the folder's case list and return its path, if it has one."""
    lists = {
        file.path: cases
        for file in files
        if file.name.lower() in CASE_LISTS
        and (cases := _from_sheet(file.path, found.root, search)) is not None
    }
    if not lists:
        return None
    (path, cases), *others = lists.items()
    for other, rival in others:
        if [replace(c, problem="") for c in rival] != [replace(c, problem="") for c in cases]:
            raise InputError(f"{path} and {other} differ; give the one to use as the source.")
    folder, found.has_sheet = os.path.dirname(path), True
    prefix = "" if folder == found.root else f"{shown(folder, found.root)}/"
    found.cases += [replace(case, id=prefix + case.id) for case in cases]
    return path


def _add_paired(found: _Found, files: list[File], search: Search) -> None:
    """Add the scans among `files`, in the order of their ids, and account for the rest."""
    root = found.root
    pairing = Pairing(search, root, files)
    found.others |= {file.path: UNRELATED for file in files if file.kind == "other"}
    has_scan = pairing.has_scan()
    for file in pairing.outline_files:
        if is_within(file.folder, root) or file not in has_scan:
            stray = file.ending in (".txt", ".json", ".zip")  # Most are notes, reports or models.
            reason = _UNUSED if file in has_scan else UNRELATED if stray else _ORPHAN
            found.others[file.path] = reason
    found.others |= {f.path: why for f, why in pairing.unusable.items() if is_within(f.path, root)}
    scans = [(path_id(scan.path, root), scan) for scan in pairing.scans]
    uses = Counter(name for name, _ in scans)
    for name, scan in sorted(scans):
        outlines, problem = pairing.outlines(scan)
        unique = name if uses[name] == 1 else shown(scan.path, root)
        found.cases.append(Case(unique, scan.path, outlines, root, problem=problem))


def _merged(sources: list[_Found]) -> Study:
    """One study, in which no scan comes twice and no id is shared."""
    outlines = {path for found in sources for case in found.cases for path in case.outlines}
    _drop_repeats(sources, outlines)
    scans = {case.image for found in sources for case in found.cases}
    uses = Counter(case.id for found in sources for case in found.cases)
    top = _common_folder([found.root for found in sources])
    cases: dict[str, Case] = {}
    passed_over: dict[str, dict[str, None]] = {}
    for found in sources:
        clash = found.root != top and any(uses[case.id] > 1 for case in found.cases)
        prefix = f"{shown(found.root, top)}/" if clash else ""
        for case in found.cases:
            name, copy = prefix + case.id, 1
            while name in cases:
                copy += 1
                name = f"{prefix}{case.id} ({copy})"
            cases[name] = case if name == case.id else replace(case, id=name)
        for path, reason in sorted(found.others.items()):
            if path not in scans and path not in outlines:
                passed_over.setdefault(reason, {})[shown(path, top)] = None
    return Study(list(cases.values()), {why: list(names) for why, names in passed_over.items()})


def _drop_repeats(sources: list[_Found], outlines: set[str]) -> None:
    """Where sources overlap, keep a scan once; a sheet's row knows more than a bare file."""
    if len(sources) == 1:
        return
    seen: dict[str, set[Case]] = {}
    for found in sorted(sources, key=lambda found: not found.has_sheet):
        contents = {case: replace(case, id="", root="") for case in found.cases}
        found.cases = [
            case
            for case, content in contents.items()
            if (
                content not in seen.get(case.image, ())
                if found.has_sheet
                else case.image not in seen
            )
            and (case.outlines or case.image not in outlines)
        ]
        for content in contents.values():
            seen.setdefault(content.image, set()).add(content)


def _common_folder(folders: list[str]) -> str:
    try:
        return os.path.commonpath(folders)
    except ValueError:  # There are none, or they are on different drives.
        return os.getcwd()
