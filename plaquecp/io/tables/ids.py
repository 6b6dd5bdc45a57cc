"""Matching the ids of two tables."""

import re
from collections.abc import Callable, Sequence

from plaquecp.gathering import gathered
from plaquecp.io.filenames import fold, without_ending
from plaquecp.io.tables.formulas import restore

_DEEPEST = 32

Claims = dict[str, list[str]]
"""For each of their names, the ids of ours that it could mean."""


def match_ids(ours: Sequence[str], theirs: Sequence[str]) -> list[list[int]]:
    """For each of `ours`, the rows of `theirs` that name it.

    Exact matches come first. What is left is matched without regard to letter case, Unicode
    form and slash direction, then to file endings, then to leading folders, and last to the
    leading zeros that a spreadsheet drops from a number. A name that could mean two different
    ids matches neither.

    >>> match_ids(["left/a", "b", "007"], ["B.png", "7", "a"])
    [[2], [0], [1]]
    """
    rows = gathered((name, row) for row, name in enumerate(theirs) if name)
    ids = [name for name in dict.fromkeys(ours) if name]
    names = list(rows)
    found: dict[str, list[int]] = {}
    for claims in (_by(str), _by(_spelling), _by(_stem), _by_folders, _by_number):
        if len(found) == len(ids):
            break
        claimed = claims(ids, names)
        settled = set(found)
        for name, owners in claimed.items():
            if len(owners) == 1 and owners[0] not in settled:
                found.setdefault(owners[0], []).extend(rows[name])
        names = [name for name in names if name not in claimed]
    return [sorted(found.get(name, ())) for name in ours]


def _spelling(name: str) -> str:
    parts = fold(restore(name)).replace("\\", "/").split("/")
    return "/".join(part.strip() for part in parts if part not in ("", "."))


def _stem(name: str) -> str:
    return without_ending(_spelling(name))


def _number(name: str) -> str:
    whole = re.fullmatch(r"(\d+)(\.0)?", stem := _stem(name))
    return (whole[1].lstrip("0") or "0") if whole else stem


def _by(key: Callable[[str], str]) -> Callable[[list[str], list[str]], Claims]:
    """A rule that gives each name the ids that have its `key`."""

    def claims(ids: list[str], names: list[str]) -> Claims:
        owners = gathered((key(name), name) for name in ids)
        return {name: owners[key(name)] for name in names if key(name) in owners}

    return claims


def _tails(path: str) -> list[str]:
    parts = path.rsplit("/", _DEEPEST)
    return ["/".join(parts[start:]) for start in range(1, len(parts))]


def _by_folders(ids: list[str], names: list[str]) -> Claims:
    """Give each name the ids that are it with leading folders added or taken away."""
    whole = gathered((_stem(name), name) for name in ids)
    longer = gathered((tail, name) for name in ids for tail in _tails(_stem(name)))
    claimed = {}
    for name in names:
        shorter = (whole[tail] for tail in _tails(_stem(name)) if tail in whole)
        if owners := longer.get(_stem(name)) or next(shorter, None):
            claimed[name] = owners
    return _unrivaled(claimed)


def _by_number(ids: list[str], names: list[str]) -> Claims:
    return _unrivaled(_by(_number)(ids, names))


def _unrivaled(claimed: Claims) -> Claims:
    """Neither `left/a` nor `right/a` names `a` while the other is there; so too 07 and 007."""
    sole = {name: owners[0] for name, owners in claimed.items() if len(owners) == 1}
    stems = gathered((owner, _stem(name)) for name, owner in sole.items())
    torn = {owner for owner, group in stems.items() if len(set(group)) > 1}
    return claimed | {name: [] for name, owner in sole.items() if owner in torn}
