"""What the name of a mask says of its scan. All names here are folded."""

import re
from typing import Literal, NamedTuple

from plaquecp.io.filenames import fold, without_ending
from plaquecp.io.outlines.naming import REFERENCES

ONLY_SCAN = "/"
"""Stands for the only scan in a folder, whatever its name."""

Role = Literal["plaque", "reference", "unwanted"]
"""A mask is unwanted if it has a usual suffix and the user asked for another."""

_GAP = r"[ _.-]"
_NUMBER = rf"(?:{_GAP}?\d+)?"
_MASK = r"(?:masks?|seg|segmentation|label|rois?|roiset)"
_REFERENCE = f"(?:{'|'.join(REFERENCES)})"
_IMAGE = r"(?:image|img|scan)"
_SCAN_WORD = re.compile(rf"^{_IMAGE}(?:{_GAP}+|(?=\d)|$)|{_GAP}(?:{_IMAGE}|0000)$")


class MaskName(NamedTuple):
    role: Role
    scans: tuple[str, ...]
    """The names that its scan may have, the likeliest first."""


class MaskNames:
    """Reads a mask's name, given the suffix that the user chose, if any."""

    def __init__(self, suffix: str | None) -> None:
        self._patterns: list[tuple[Role, re.Pattern[str]]] = []
        if suffix:
            own = without_ending(fold(suffix))
            gap = f"{_GAP}?" if own[0].isalnum() else ""
            number = rf"(?:{_GAP}\d+)?" if own[-1].isdigit() else _NUMBER
            self._patterns.append(("plaque", re.compile(f"(.*?){gap}{re.escape(own)}{number}")))
        self._usual: Role = "unwanted" if suffix else "plaque"
        reference = rf"(.+?){_GAP}+(?:{_MASK}{_GAP})?{_REFERENCE}(?:{_GAP}{_MASK})?{_NUMBER}"
        self._patterns += [
            ("reference", re.compile(f"{reference}|{_REFERENCE}")),
            (self._usual, re.compile(rf"(?:(.+?){_GAP}+)?{_MASK}")),
            (self._usual, re.compile(rf"(.+?){_GAP}+{_MASK}{_GAP}?\d+")),
        ]
        self._prefixed = re.compile(rf"(?:mask|seg|roi)(?:{_GAP}+|(?=\d))(.+)")

    def read(self, stem: str) -> list[MaskName]:
        """The ways in which `stem` is a mask's name, by suffix or prefix, the likeliest first."""
        names = [
            MaskName(role, (name[1],) if name[1] else ("", ONLY_SCAN))
            for role, pattern in self._patterns
            if (name := pattern.fullmatch(stem))
        ]
        if name := self._prefixed.fullmatch(stem):
            # mask_2 goes with image_2, or else it is the second mask of image.
            names.append(
                MaskName(self._usual, (name[1], "") if name[1].isdecimal() else (name[1],))
            )
        return names

    def plain(self, stem: str) -> MaskName:
        """The reading of an outline that is named just as its scan is."""
        return MaskName(self._usual, (stem,))


def scan_core(stem: str) -> str:
    """A scan's name without a word that only says that it is one: `image_3` gives `3`."""
    return _SCAN_WORD.sub("", stem)
