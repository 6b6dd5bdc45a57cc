"""A file name for each case's page, whatever its id holds."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256

INDEX = "index.html"

_LONGEST = 80
_RESERVED = re.compile(r"index|con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def page_names(ids: Iterable[str]) -> list[str]:
    """Names that are safe on every system, and distinct even where letter case is ignored.

    A plain id is its own name. Any other gets a digest, so that it keeps its name in every run.

    >>> page_names(["P7-left", "site/../7"])
    ['P7-left.html', 'site_7.99516a6e.html']
    """
    names, taken = [], dict[str, int]()
    for name in ids:
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = re.sub(r"[^A-Za-z0-9_-]+", "_", letters)[:_LONGEST].strip("_-") or "case"
        if _RESERVED.fullmatch(stem):
            stem += "_"
        if stem != name:
            stem += "." + sha256(name.encode(errors="backslashreplace")).hexdigest()[:8]
        count = taken[stem.lower()] = taken.get(stem.lower(), 0) + 1
        names.append(f"{stem}~{count}.html" if count > 1 else f"{stem}.html")
    return names
