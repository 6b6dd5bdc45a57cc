"""The folder of case pages: which of its files are ours to replace or remove."""

import html
import re
from collections.abc import Iterable
from pathlib import Path

from plaquecp.errors import InputError
from plaquecp.report.filenames import page_names

_HEAD = re.compile(
    r'<meta name="generator" content="plaquecp .*?<title>Case report(s?): ([^<]*)', re.DOTALL
)


def keep_foreign(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_file() and not _head(path):
            raise InputError(
                f"{path} is not a plaquecp report of a case, and would be replaced; move it, or "
                "give --report another folder."
            )


def stale_pages(folder: Path, names: Iterable[str]) -> list[Path]:
    """The case pages of earlier runs. One that was renamed has become its owner's copy."""
    current = {name.lower(): folder / name for name in names}
    stale = []
    for path in folder.glob("*.html"):
        twin = current.get(path.name.lower())
        if (
            path.is_symlink()
            or not path.is_file()
            or (twin and twin.exists() and twin.samefile(path))
        ):
            continue
        if (head := _head(path)) and not head[1]:
            title = html.unescape(head[2])
            own = (page_names([name])[0] for name in (title, title.removesuffix(" (simulated)")))
            if re.sub(r"~\d+(?=\.html$)", "", path.name) in own:
                stale.append(path)
    return stale


def _head(path: Path) -> re.Match[str] | None:
    with path.open("rb") as file:
        return _HEAD.search(file.read(8192).decode(errors="replace"))
