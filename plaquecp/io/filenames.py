"""The parts of a file's name, and when two names are the same to a person."""

import re
import unicodedata

PICTURE_ENDINGS = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".gif", ".tif", ".tiff"}
    | {".dcm", ".dicom", ".ima", ".avi", ".mp4", ".mov"}
)
VOLUME_ENDINGS = frozenset({".nii", ".nii.gz", ".nrrd", ".seg.nrrd"})
OUTLINE_ENDINGS = frozenset({".roi", ".zip", ".json", ".txt"})
KNOWN_ENDINGS = PICTURE_ENDINGS | VOLUME_ENDINGS | OUTLINE_ENDINGS

# Digits after a dot, as in a DICOM UID or in IM.001, belong to the name.
_NAME = re.compile(r"(.+?)(\.nii\.gz|\.seg\.nrrd|\.[a-z][a-z0-9]{0,7})", re.IGNORECASE | re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def split_ending(name: str) -> tuple[str, str]:
    """A name's stem, and its ending in lower case."""
    parts = _NAME.fullmatch(name)
    return (parts[1], parts[2].lower()) if parts else (name, "")


def without_ending(name: str) -> str:
    """A name less the ending of a scan or an outline. Any other, as in `p1.left`, stays."""
    stem, ending = split_ending(name)
    return stem if ending in KNOWN_ENDINGS else name


def printable(text: str) -> str:
    r"""Text that is safe to write as UTF-8 and to show on a terminal.

    A stray byte of a file name becomes, say, `\xe9`, and a control code `\x1b`.
    """
    if not text.isprintable():
        text = _CONTROL.sub(lambda code: f"\\x{ord(code[0]):02x}", text)
    if text.isascii():
        return text
    try:
        return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    except UnicodeEncodeError:
        return text.encode(errors="backslashreplace").decode()


def fold(name: str) -> str:
    """A name without regard to letter case and Unicode form."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFKC", printable(name)).casefold()
