"""How well two readers' tables of the same cases agree, feature by feature."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plaquecp.cohort.cells import refuse
from plaquecp.cohort.exams import Identities
from plaquecp.cohort.names import folded
from plaquecp.cohort.pairing import pair_rows
from plaquecp.cohort.predictors import candidates, drop_infinities, family_of
from plaquecp.cohort.recipe import recipes
from plaquecp.cohort.request import Request
from plaquecp.cohort.table import Table, TableSource, read_columns
from plaquecp.errors import InputError
from plaquecp.gathering import gathered
from plaquecp.phrases import counted, listed
from plaquecp.stats.intervals import Estimate
from plaquecp.stats.reliability import FEWEST, GRADES, Limits, grades, icc, limits_of_agreement

MARKS = (0.75, 0.9)
"""Features are counted by whether their ICC reaches these."""


@dataclass(frozen=True)
class Feature:
    name: str
    family: str
    cases: int
    """Those that have a value in both tables."""
    icc: Estimate
    """Absolute agreement, ICC(2,1)."""
    consistency: Estimate
    limits: Limits
    """Of the second table less the first."""

    @property
    def grade(self) -> str:
        """As `good`, or `moderate to good`; empty without an ICC."""
        return " to ".join(grades(self.icc))


@dataclass(frozen=True)
class Family:
    name: str
    features: int
    rated: int
    """The features that have an ICC. The others do not vary, or have too few values."""
    median: float
    reaching: tuple[int, ...]
    """How many reach each of `MARKS`."""
    graded: dict[str, int]
    """How many have each grade at the lower end of their interval."""


@dataclass(frozen=True, eq=False)
class Agreement:
    tables: tuple[str, str]
    ids: tuple[str, ...]
    values: np.ndarray
    """As `[feature, case, reader]`."""
    features: tuple[Feature, ...]
    simulated: bool
    notes: tuple[str, ...]

    @property
    def families(self) -> list[Family]:
        """A summary of each family, and last of all features."""
        groups = gathered((feature.family, feature) for feature in self.features)
        parts = [*groups.items()] if len(groups) > 1 else []
        return [_family(name, members) for name, members in [*parts, ("all", self.features)]]


def compare(
    first: TableSource,
    second: TableSource,
    features: Sequence[str] = (),
    id_column: str | None = None,
) -> Agreement:
    """Pair the rows of two feature tables, and compare the features that both have."""
    named, notes = {"id": id_column} if id_column else {}, list[str]()
    sheets = (
        read_columns(first, named, "the first table"),
        read_columns(second, named, "the second table"),
    )
    a, b = tables = [Table(sheet, None, named) for sheet in sheets]
    one, other = a.sheet.path, b.sheet.path
    titles = (str(one), str(other)) if one.name == other.name else (one.name, other.name)
    patients = Identities(a).patients
    rows = _paired(a, b, titles, notes)
    columns = _shared_columns(a, b, Request(features=tuple(features)), notes)
    values = np.stack(list(map(_values, tables, columns, rows)), axis=-1)
    notes += _differences(tables, titles, rows)
    people = Counter(folded(patients[row]) for row in rows[0] if patients[row])
    if len(people) < people.total():
        notes.append(
            "Some patients have several cases. The intervals take cases as independent, so they "
            "may be too narrow."
        )
    if np.array_equal(values[..., 0], values[..., 1], equal_nan=True):
        notes.append("The two tables hold the very same values. Is one a copy of the other?")
    families = family_of(columns[0], a.is_ours)
    return Agreement(
        tables=titles,
        ids=tuple(a.ids[row] for row in rows[0]),
        values=values,
        features=tuple(map(_feature, columns[0], families, values)),
        simulated=a.is_simulated,
        notes=tuple(dict.fromkeys(notes)),
    )


def _paired(a: Table, b: Table, titles: Sequence[str], notes: list[str]) -> list[list[int]]:
    """Each table's rows for the cases that both have measured."""
    for table in (a, b):
        if table.ids == [f"line {line}" for line in table.sheet.lines]:
            raise InputError(
                f"{table.sheet.path}: no column names the cases, so they cannot be paired. "
                "Add an id column, or name one with --id-column."
            )
        if repeated := [name for name, count in Counter(table.ids).items() if count > 1]:
            raise InputError(
                f"{table.sheet.path}: several rows have the id {listed(repeated, 3)}, so they "
                "cannot be paired. Keep one row of each, or name another column with --id-column."
            )
    pairs, unsure = pair_rows(a, b)
    if unsure:
        notes.append(
            f"Left out, as the tables do not say which of a scan's plaques is which: "
            f"{_cases([a.ids[row] for row in unsure])}. `extract` records where each lies."
        )
    unpaired = {a.ids[row] for row in unsure}
    for table, title, matched in zip((a, b), titles, (pairs, set(pairs.values())), strict=True):
        unmatched = (name for row, name in enumerate(table.ids) if row not in matched)
        if alone := [name for name in unmatched if name not in unpaired]:
            notes.append(f"Left out, only in {title}: {_cases(alone)}.")
    failed = [row for row, other in pairs.items() if a.errors[row] or b.errors[other]]
    if failed:
        notes.append(f"Left out, not measured in both: {_cases([a.ids[row] for row in failed])}.")
    kept = sorted(pairs.keys() - failed, key=a.ids.__getitem__)
    if len(kept) < FEWEST:
        raise InputError(
            f"{' and '.join(titles)} share {counted(len(kept), 'measured case')}, and agreement "
            f"needs {FEWEST}. Cases are paired by id. {' '.join(notes)}".strip()
        )
    return [kept, [pairs[row] for row in kept]]


def _cases(ids: list[str]) -> str:
    return f"{counted(len(ids), 'case')} ({listed(ids, 5)})"


def _shared_columns(a: Table, b: Table, request: Request, notes: list[str]) -> list[list[str]]:
    """The features that both tables have, as each spells them."""
    ours, theirs = (candidates(table, request, notes) for table in (a, b))
    usable = set(theirs)
    shared = {x: y for x, y in zip(ours, b.spellings(ours), strict=True) if y in usable}
    if not shared:
        raise InputError(
            f"{a.sheet.path} and {b.sheet.path} have no feature column in common. Measure both "
            "with the same tool and families."
        )
    paired = {*shared, *shared.values()}
    if alone := [name for name in dict.fromkeys(ours + theirs) if name not in paired]:
        notes.append(f"Features that only one table has: {listed(alone, 5)}.")
    return [list(shared), list(shared.values())]


def _values(table: Table, columns: list[str], rows: list[int]) -> np.ndarray:
    values, faults = table.matrix(columns)
    refuse({row: faults[row] for row in rows if row in faults})
    drop_infinities(values)
    return values[rows].T


def _differences(tables: list[Table], titles: Sequence[str], rows: list[list[int]]) -> list[str]:
    """Where more than the reader differs between the tables."""
    if not all(table.is_ours for table in tables):
        return []
    made = [
        [own[row] for row in kept] for own, kept in zip(map(recipes, tables), rows, strict=True)
    ]
    kinds = Counter(
        (first.describe(aspect), second.describe(aspect))
        for first, second in zip(*made, strict=True)
        for aspect in vars(first)
    )
    return [
        f"In {titles[0]}, {counted(count, 'case')} {'is' if count == 1 else 'are'} {first}; in "
        f"{titles[1]}, {second}. The figures include the effect of that."
        for (first, second), count in kinds.items()
        if first != second
    ]


def _feature(name: str, family: str, values: np.ndarray) -> Feature:
    pairs = values[~np.isnan(values).any(axis=1)]
    limits = limits_of_agreement(pairs[:, 1] - pairs[:, 0])
    return Feature(name, family, len(pairs), *icc(pairs), limits)


def _family(name: str, members: Sequence[Feature]) -> Family:
    found = np.array([feature.icc.value for feature in members])
    found = found[~np.isnan(found)]
    median = float(np.median(found)) if len(found) else np.nan
    reaching = tuple(int((found >= mark).sum()) for mark in MARKS)
    lowest = Counter(grade for feature in members for grade in grades(feature.icc)[:1])
    graded = {grade: lowest[grade] for grade in GRADES}
    return Family(name, len(members), len(found), median, reaching, graded)
