"""Giving each scan its outline files."""

import os
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from plaquecp.case import NoOutline
from plaquecp.errors import InputError
from plaquecp.gathering import gathered
from plaquecp.io.filenames import OUTLINE_ENDINGS, VOLUME_ENDINGS, fold, printable, split_ending
from plaquecp.io.studies.listing import File, Listing, describe, shown
from plaquecp.io.studies.mask_folders import (
    Route,
    find_mask_folders,
    folders_around,
    likenesses,
    names_a_reference,
)
from plaquecp.io.studies.mask_names import (
    ONLY_SCAN,
    MaskName,
    MaskNames,
    Role,
    scan_core,
)
from plaquecp.io.studies.mask_sniffing import judge, own_suffixes

_DRAWINGS = (".json", ".zip")
"""The endings of files that can hold a plaque and its references together."""


class Search(NamedTuple):
    """Where and how the user asked outlines to be looked for."""

    listing: Listing
    masks: str | None
    suffix: str | None

    @property
    def directed(self) -> bool:
        return bool(self.masks or self.suffix)


class _Claim(NamedTuple):
    file: File
    role: Role
    distance: int
    """How many of the scan's folders the outline's path leaves out."""
    beside: bool
    rival: File | None
    """A scan in another folder that fits the outline as well."""


class Pairing:
    """The scans among `files`, with their outlines, which may also lie in folders of masks.

    The paths in `known_scans` are scans, whatever their names. If they are all `outlined`
    already, only references are sought, which spares opening any file.
    """

    def __init__(
        self,
        search: Search,
        root: str,
        files: Iterable[File],
        known_scans: Collection[str] = (),
        outlined: bool = False,
    ) -> None:
        self._search, self._root = search, root
        self._names = MaskNames(search.suffix)
        self._claims: dict[File, list[_Claim]] = {}
        self._scans: dict[str, list[File]] = {}
        self.outline_files: list[File] = []
        """Every mask and outline that was seen, paired or not."""
        self.unusable: dict[File, str] = {}
        """Masks that only their pixels gave away and COCO files, with why each is not paired."""
        for folder, outlines in self._sort(files, known_scans).items():
            self._pair(outlines, [(0, folder)], beside=True)
        self._pair_mask_folders()
        if outlined:
            return
        if not search.suffix:
            self._pair_coco_files()
        self._pair_masks_by_pixels(known_scans)
        if not search.directed:
            self._pair_tiffs_with_themselves()

    @property
    def scans(self) -> list[File]:
        return [scan for scans in self._scans.values() for scan in scans]

    def has_scan(self) -> set[File]:
        """The outline files whose scan was found, whether or not it uses them."""
        return {claim.file for claims in self._claims.values() for claim in claims}

    def outlines(self, scan: File) -> tuple[tuple[str, ...], str]:
        """A scan's outline files, and what is wrong if it should have one and has none."""
        claims = self._claims.get(scan, [])
        # Another reader's folder stands alone, or the two would seem to agree where it has a gap.
        usable = [c for c in claims if c.role == "plaque" and not (self._search.masks and c.beside)]
        if not usable:
            return self.with_references(scan, ()), self._missing(scan)
        nearest = min((claim.distance, bool(claim.rival)) for claim in usable)
        usable = [claim for claim in usable if (claim.distance, bool(claim.rival)) == nearest]
        if rival := usable[0].rival:
            return (), (
                f"{self._shown(usable[0].file)} could belong to {self._shown(scan)} or to "
                f"{self._shown(rival)}; give the masks the same subfolders as the scans."
            )
        return self.with_references(scan, tuple(claim.file.path for claim in usable)), ""

    def with_references(self, scan: File, plaques: tuple[str, ...]) -> tuple[str, ...]:
        """`plaques`, and the scan's files that may mark blood, adventitia and lumen."""
        claims = [claim for claim in self._claims.get(scan, []) if not claim.rival]
        references = [claim for claim in claims if claim.role == "reference"]
        drawn = any(split_ending(os.path.basename(path))[1] in _DRAWINGS for path in plaques)
        if self._search.masks:
            # What lies beside the scan must not override what the other reader marked.
            apart = {claim.file.stem for claim in references if not claim.beside}
            references = [
                c for c in references if not (c.beside and (drawn or c.file.stem in apart))
            ]
        if plaques and not any(path.lower().endswith(tuple(OUTLINE_ENDINGS)) for path in plaques):
            # A mask wins over a drawing's plaque, so a drawing adds only its references.
            references += [
                c for c in claims if c.file.ending in _DRAWINGS and c.file.stem == scan.stem
            ]
        return tuple(dict.fromkeys((*plaques, *(claim.file.path for claim in references))))

    def _missing(self, scan: File) -> str:
        if not self._search.directed:
            return ""
        where = " in the --masks folder" if self._search.masks else ""
        which = f" with the suffix {self._search.suffix}" if self._search.suffix else ""
        return NoOutline(
            f"{printable(scan.name)} has no outline{which}{where}; "
            "add one, or leave the scan out if it shows no plaque."
        )

    def _shown(self, file: File) -> str:
        return shown(file.path, self._root)

    def _sort(
        self, files: Iterable[File], known_scans: Collection[str]
    ) -> dict[str, dict[File, bool]]:
        """Set the scans aside. Gives each folder's outlines, and whether each may lack a suffix."""
        outlines = {}
        for file in files:
            plain_picture = file.kind == "picture" and not self._names.read(file.stem)
            if plain_picture or (known_scans and file.path in known_scans):
                self._scans.setdefault(file.folder, []).append(file)
            elif file.kind != "other":
                outlines[file] = file.kind == "outline"
        # Pixels decide for an X_roi or an X.nrrd that has no X, and between X.jpg and X.png.
        for file in self._scans_named_as_masks(outlines):
            self._scans.setdefault(file.folder, []).append(file)
            del outlines[file]
        for file in self._masks_named_as_scans(known_scans):
            outlines[file] = True
        for scans in self._scans.values():
            scans[:] = [scan for scan in scans if scan not in outlines]
        folders: dict[str, dict[File, bool]] = {}
        for file, plain in outlines.items():
            folders.setdefault(file.folder, {})[file] = plain
        return folders

    def _scans_named_as_masks(self, outlines: dict[File, bool]) -> list[File]:
        keys = {
            folder: {key for scan in scans for key in _keys(scan, alone=len(scans) == 1)}
            for folder, scans in self._scans.items()
        }
        orphans = {
            file: file.name.lower().replace(readings[0].scans[0], "", 1)
            for file, plain in outlines.items()
            if (file.kind == "picture" or file.ending in VOLUME_ENDINGS)
            and (readings := self._readings(file, plain))
            and not any(key in keys.get(file.folder, ()) for name in readings for key in name.scans)
        }
        return [file for file, mask in judge(orphans, orphans.__getitem__).items() if mask is False]

    def _masks_named_as_scans(self, known_scans: Collection[str]) -> list[File]:
        namesakes = gathered(((scan.folder, scan.stem), scan) for scan in self.scans)
        groups = [group for group in namesakes.values() if len(group) > 1]
        is_mask = judge((file for group in groups for file in group), lambda file: file.ending)
        return [
            file
            for group in groups
            for file in group
            if is_mask[file] and file.path not in known_scans and not all(map(is_mask.get, group))
        ]

    def _readings(self, file: File, plain: bool) -> list[MaskName]:
        named = self._names.read(file.stem)
        return [self._names.plain(file.stem), *named] if plain else named

    def _pair(
        self,
        outlines: dict[File, bool],
        folders: list[tuple[int, str]],
        beside: bool = False,
    ) -> None:
        """Give each outline to the scans that fit it best in `folders`, each with its distance."""
        best: dict[str, tuple[tuple[int, int], list[File]]] = {}
        for distance, folder in folders:
            scans = self._scans.get(folder, [])
            for scan in scans:
                for order, key in enumerate(_keys(scan, alone=len(scans) == 1)):
                    rank = order, distance
                    if key not in best or rank < best[key][0]:
                        best[key] = rank, [scan]
                    elif rank == best[key][0]:
                        best[key][1].append(scan)
        for file, plain in outlines.items():
            self.outline_files.append(file)
            readings = self._readings(file, plain)
            fits = (
                (name.role, best[key]) for name in readings for key in name.scans if key in best
            )
            for role, ((_, distance), scans) in fits:
                # Letter case counts only where it alone tells two scans apart.
                if len(scans) > 1:
                    scans = [
                        s for s in scans if file.name.startswith(s.name[: len(s.stem)])
                    ] or scans
                for scan in scans:
                    claim = _Claim(file, role, distance, beside, _rival(scan, scans))
                    self._claims.setdefault(scan, []).append(claim)
                break

    def _pair_mask_folders(self) -> None:
        listing, masks, _ = self._search
        for folder, reach in find_mask_folders(listing, self._root, self._scans, masks):
            if not reach and not masks:
                continue
            files = (describe(folder, name) for name in listing[folder].files)
            scans = set(self._scans.get(folder, ()))
            outlines = {file: True for file in files if file.kind != "other" and file not in scans}
            self._pair(outlines, reach)

    def _pair_coco_files(self) -> None:
        listing, masks, _ = self._search
        if masks:
            around = dict.fromkeys(listing.walk(masks), self._root)
        elif any(map(self._lacks_outline, self.scans)):
            around = folders_around(listing, self._root, self._scans)
        else:
            return
        from plaquecp.io.outlines.coco import open_coco
        from plaquecp.io.studies.coco_pairing import json_files, listed_scans, scans_by_tail

        claims: dict[File, dict[tuple[int, ...], list[_Claim]]] = {}
        paired = self.has_scan()
        by_tail = cache(lambda: scans_by_tail(self.scans))
        for file in (file for folder in around for file in json_files(listing, folder)):
            try:
                coco = None if file in paired else open_coco(file.path)
            except InputError as error:
                self.unusable[file] = str(error).removeprefix(f"{file.name}: ")
                continue
            if coco:
                self.unusable[file] = "COCO outlines that no scan here uses"
                for fit, scans in listed_scans(file, coco, around[file.folder], by_tail()):
                    for scan in scans:
                        claim = _Claim(file, "plaque", 0, not masks, _rival(scan, scans))
                        claims.setdefault(scan, {}).setdefault(fit, []).append(claim)
        for scan, by_fit in claims.items():
            self._claims.setdefault(scan, []).extend(by_fit[max(by_fit)])

    def _pair_masks_by_pixels(self, known_scans: Collection[str]) -> None:
        """Set aside the masks that pass for scans by name, and pair any folder of only masks."""
        suffixes = own_suffixes(self._scans.values(), self._claims)
        uses = Counter(scan.stem for scan in self.scans)
        # Any other mask is refused when it is measured, which spares opening every picture here.
        suspects = {
            scan: suffixes.get(scan) or os.path.join(scan.folder, scan.ending)
            for scan in self.scans
            if scan not in self._claims and scan.path not in known_scans
            if scan in suffixes or uses[scan.stem] > 1
        }
        verdicts = judge(suspects, suspects.__getitem__)
        folders = {scan.folder for scan in suspects if verdicts[scan] and scan not in suffixes}
        others = [
            scan for folder in folders for scan in self._scans[folder] if scan not in verdicts
        ]
        others = [one for one in others if one not in self._claims and one.path not in known_scans]
        verdicts |= judge(others, lambda file: file.folder)
        masks = {scan: suffixes.get(scan, "") for scan, is_mask in verdicts.items() if is_mask}
        for scans in self._scans.values():
            scans[:] = [scan for scan in scans if scan not in masks]
        for mask, suffix in masks.items():
            option = printable(suffix.rstrip("0123456789 _-") or suffix)
            way = f"--mask-suffix={option}" if suffix else "--masks with its folder"
            self.unusable[mask] = f"a mask, not a scan; to measure it, use {way}"
        if not self._search.directed:
            self._pair_folders_of(masks)

    def _pair_folders_of(self, masks: Iterable[File]) -> None:
        """Pair the folders that hold only masks with those that hold only scans."""
        apart: dict[str, dict[File, bool]] = {}
        for mask in masks:
            if not self._scans[mask.folder]:
                apart.setdefault(mask.folder, {})[mask] = True
        # Scans with outlines of their own take none from elsewhere, lest two readers be mixed.
        waiting: dict[Route, list[str]] = {}
        for folder, scans in self._scans.items() if apart else ():
            claims = (claim for scan in scans for claim in self._claims.get(scan, ()))
            if all(claim.role != "plaque" or _is_our_drawing(claim.file) for claim in claims):
                for likeness in likenesses(folder):
                    waiting.setdefault(likeness, []).append(folder)
        for folder, files in apart.items():
            near = {one for likeness in likenesses(folder) for one in waiting.get(likeness, ())}
            reach = [(0, one) for one in sorted(near) if not names_a_reference(folder, one)]
            self._pair(files, reach)

    def _pair_tiffs_with_themselves(self) -> None:
        for scan in self.scans:
            if scan.ending in (".tif", ".tiff") and self._lacks_outline(scan):
                from plaquecp.io.outlines.imagej import holds_rois

                if holds_rois(scan.path):
                    self._claims.setdefault(scan, []).append(_Claim(scan, "plaque", 0, True, None))

    def _lacks_outline(self, scan: File) -> bool:
        """X.json does not count: the outlining page may have saved only references in it."""
        claims = (claim for claim in self._claims.get(scan, ()) if claim.role == "plaque")
        return all(claim.beside and claim.file.ending == ".json" for claim in claims)


def _rival(scan: File, scans: list[File]) -> File | None:
    return next((one for one in (scans[0], scans[-1]) if one.folder != scan.folder), None)


def _is_our_drawing(file: File) -> bool:
    """Whether the outlining page saved a file, which then wins only where it was drawn in."""
    with suppress(OSError):
        return file.ending == ".json" and b'"plaquecp"' in Path(file.path).read_bytes()
    return False


def _keys(scan: File, alone: bool) -> list[str]:
    """The names by which an outline may call a scan, the surest first."""
    keys = [fold(scan.name), scan.stem, scan_core(scan.stem)]
    return [*keys, fold(os.path.basename(scan.folder)), ONLY_SCAN] if alone else keys
