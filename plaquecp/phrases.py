"""Counts and lists as messages word them."""

from collections.abc import Iterable


def listed(items: Iterable[str], most: int = 8) -> str:
    """The first few items, for a message."""
    items = [item or "(unnamed)" for item in items]
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def counted(count: int, noun: str) -> str:
    """`1 row`, `2 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
