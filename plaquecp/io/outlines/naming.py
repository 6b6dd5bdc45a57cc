"""What the names of outline files and of their shapes mean."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

REFERENCES = ("blood", "adventitia", "lumen")

_KINDS = "|".join(REFERENCES)
_BACKGROUNDS = r"back[ _-]?ground|bg|ignored?|void|unlabell?ed|excluded?"
_FILLER = r"(?:[\W\d_]|mask|seg|roi|ref(?:erence)?|sample)*"
_ENDING = re.compile(r"(\.seg)?\.[a-z][a-z0-9]{0,4}(\.gz)?$")


@lru_cache(maxsize=256)
def reference_named(name: str) -> str | None:
    """The reference that a shape's name stands for: "Blood 2" does, "blood clot" does not."""
    match = re.fullmatch(f"{_FILLER}({_KINDS}){_FILLER}", name.casefold())
    return match[1] if match else None


@lru_cache(maxsize=256)
def is_background(name: str) -> bool:
    """Whether a shape's or a label's name says that it is no region at all."""
    return bool(re.fullmatch(rf"[\W\d_]*(?:{_BACKGROUNDS})[\W\d_]*", name.casefold()))


def file_suffix(outline: str, scan: str) -> str:
    """What an outline file's name adds to its scan's: `mask_1` for X_mask_1.png beside X.png.

    Of a name that does not start with the scan's, only a telling end counts.
    """
    outline, scan = (unicodedata.normalize("NFC", name).casefold() for name in (outline, scan))
    stem = _ENDING.sub("", outline)
    for start in (scan, _ENDING.sub("", scan)):
        if start and stem.startswith(start) and not stem[len(start) : len(start) + 1].isalnum():
            return stem.removeprefix(start).strip(" _-.")
    telling = re.search(rf"(?<![a-z])(({_KINDS}){_FILLER}|(mask|seg|roi)[\W_]*\d+)$", stem)
    return telling[0] if telling else ""


@lru_cache(maxsize=256)
def suffix_reference(suffix: str) -> str | None:
    """The reference that a whole file stands for, by its `file_suffix`."""
    return reference_named(suffix) or reference_named(re.split(r"[\W_]", suffix)[-1])


def suffix_number(suffix: str) -> str:
    """The number of a numbered file, by its `file_suffix`, or ""."""
    match = re.search(r"(\d+)\)?$", suffix)
    return match[1] if match else ""


def told_apart(names: list[str]) -> list[str]:
    """Number the names that occur more than once."""
    counts, taken, result = Counter(names), set(names), []
    numbers: Counter[str] = Counter()
    for name in names:
        unique = name
        while counts[name] > 1 and unique in taken:
            numbers[name] += 1
            unique = f"{name}_{numbers[name]}".removeprefix("_")
        taken.add(unique)
        result.append(unique)
    return result
