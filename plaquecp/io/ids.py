"""Matching the ids of two tables."""

from collections.abc import Sequence


def match_ids(ours: Sequence[str], theirs: Sequence[str]) -> list[list[int]]:
    """For each of `ours`, the rows of `theirs` that name it."""
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(theirs):
        rows.setdefault(name.casefold().removesuffix(".png"), []).append(row)
    return [rows.get(name.casefold().removesuffix(".png"), []) for name in ours]
