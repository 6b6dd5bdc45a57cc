"""From labels as people type them to classes."""

import re
from collections import Counter
from collections.abc import Sequence

from plaquecp.cohort.cells import Column
from plaquecp.cohort.names import LABEL_LIKE, UNKNOWN, folded
from plaquecp.cohort.request import Request
from plaquecp.cohort.table import Table
from plaquecp.errors import InputError
from plaquecp.io.tables.grid import words
from plaquecp.phrases import listed

_POSITIVE = {
    *("1", "yes", "y", "true", "positive", "symptomatic", "event", "stroke", "unstable"),
    *("vulnerable", "malignant", "case", "disease", "patient", "high risk"),
}
_NEGATIVE = {
    *("0", "-1", "no", "n", "false", "negative", "asymptomatic", "no event", "event-free", "none"),
    *("stable", "benign", "control", "healthy", "normal", "low risk"),
}


def find_labels(table: Table, notes: list[str]) -> Column:
    """The label column: the one named, else `label`, else the only one that looks like it."""
    sheet = table.extra or table.sheet
    if "label" in table.named:
        return table.require(table.named["label"], "--label-column")
    if column := table.column_of(sheet, "label"):
        return column
    likely = [
        name
        for name in sheet.columns
        if words(name) in LABEL_LIKE and 2 <= len(set(map(folded, sheet.text(name))) - {""}) <= 5
    ]
    if len(likely) == 1 and (column := table.column_of(sheet, *likely)):
        notes.append(f"Labels come from the column {column.name} of {sheet.path.name}.")
        return column
    if likely:
        raise InputError(
            f"{sheet.path}: any of {listed(likely)} could hold the labels; "
            "name one with --label-column."
        )
    raise InputError(
        f"{sheet.path}: no labels were found. Fill a column named label, name another with "
        f"--label-column{'' if table.extra else ', or give a sheet with --labels'}. "
        f"Its columns are {listed(sheet.columns, 25)}."
    )


def spell(labels: Sequence[str], request: Request) -> list[str]:
    """Merge labels as asked, and give each class its most common spelling."""
    counts = Counter(labels)
    spelling: dict[str, str] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label.swapcase())):
        plain = folded(label)
        spelling.setdefault(plain, plain if re.fullmatch(r"-?\d+", plain) else label)
    merged: dict[str, str] = {}
    for new, olds in (*request.merge.items(), ("", request.unlabeled)):
        for old in map(folded, (new, *olds)):
            if merged.setdefault(old, new) != new:
                raise InputError(f"The label {old} is merged in two ways; keep one of them.")
    spelling |= merged
    final = {label: spelling[folded(label)] for label in counts}
    return [final[label] for label in labels]


def remarks(written: Sequence[str], classes: Sequence[str], request: Request) -> list[str]:
    """What may be a slip in the labels, or in the options that name them."""
    present = set(map(folded, written))
    asked = [*request.unlabeled, *(old for olds in request.merge.values() for old in olds)]
    absent = [label for label in asked if folded(label) not in present]
    notes = [f"No case has the label {listed(absent)}."] if absent else []
    return notes + [
        f"{label} is taken for a class. If it means no label, add --unlabeled '{label}'."
        for label in classes
        if folded(label) in UNKNOWN
    ]


def find_positive(classes: Sequence[str], asked: str | None) -> str | None:
    """The class that means disease, where it is named or its name leaves no doubt."""
    by_key = {folded(label): label for label in classes}
    if asked is not None:
        if folded(asked) not in by_key:
            raise InputError(f"--positive {asked} is none of the classes {listed(classes)}.")
        return by_key[folded(asked)]
    if len(classes) != 2 or set(by_key) == {"1", "2"}:  # There 1 may as well mean no.
        return None
    first, second = ((name in _POSITIVE) - (name in _NEGATIVE) for name in by_key)
    return None if first == second else classes[second > first]


def find_event_free(labels: Sequence[str], event: str | None) -> str:
    """Were these labels the outcomes of a follow-up, the one that would mean no event."""
    sizes = Counter(label for label in labels if label)
    return max(sorted(sizes), key=lambda c: (c != event, folded(c) in _NEGATIVE, sizes[c]))


def as_class(value: str, classes: Sequence[str], positive: str | None) -> str | None:
    """The class that a later outcome names. Yes and no stand for the two classes."""
    plain = folded(value)
    if plain in (by_key := {folded(label): label for label in classes}):
        return by_key[plain]
    if plain in UNKNOWN:
        return ""
    if len(classes) == 2 and positive and plain in _POSITIVE | _NEGATIVE:
        return next(c for c in classes if (c == positive) == (plain in _POSITIVE))
    return None
