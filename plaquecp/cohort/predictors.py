"""Which columns a model predicts from, and how they become numbers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from plaquecp.cohort.cells import Column, known_text
from plaquecp.cohort.names import UNKNOWN, folded, suspicion
from plaquecp.cohort.request import Request
from plaquecp.cohort.stable import stable_features
from plaquecp.cohort.table import Table
from plaquecp.columns import FAMILIES, LEADING, PROVENANCE, TEXTURE, feature_groups
from plaquecp.errors import InputError
from plaquecp.gathering import gathered
from plaquecp.io.tables.grid import name_key
from plaquecp.io.tables.sheets import Sheet
from plaquecp.phrases import listed

MAX_LEVELS = 20

_GRADE_OR_DATE = re.compile(r"\d ?[a-dA-D]|\d\d?\.\d\d?\.(\d\d){1,2}")


@dataclass(frozen=True)
class Covariate:
    """A clinical column: numeric, or categorical with a 0/1 column for each level."""

    name: str
    levels: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels] or [self.name]

    @classmethod
    def of(cls, column: Column, rows: Sequence[int]) -> "Covariate":
        cells = column.text()
        levels = sorted({folded(cells[row]) for row in rows} - UNKNOWN)
        if not levels:
            raise InputError(f"{column.sheet.path}: {column.name} is empty for the labeled cases.")
        if column.is_numeric():
            column.numbers()  # Refuses a typo.
            return cls(column.name)
        if len(levels) > MAX_LEVELS:
            raise InputError(
                f"{column.sheet.path}: the covariate {column.name} is text with {len(levels)} "
                f"values ({listed(levels, 3)}). Make it a number, or group it into at most "
                f"{MAX_LEVELS}."
            )
        return cls(column.name, tuple(levels))

    def encode(self, column: Column) -> tuple[np.ndarray, dict[int, str]]:
        """A row of numbers for each cell, and what is wrong with each cell that cannot be used."""
        if not self.levels:
            numbers, faults = column.numbers_and_faults()
            return np.where(np.isinf(numbers), np.nan, numbers)[:, None], faults
        cells = np.array(list(map(folded, column.text())), object)
        values = (cells[:, None] == np.array(self.levels, object)).astype(float)
        other = np.flatnonzero(~values.any(axis=1)).tolist()
        values[other] = np.nan
        return values, {
            row: f"Its {self.name} is {cells[row]}, and the model knows {listed(self.levels)}."
            for row in other
            if cells[row] not in UNKNOWN
        }

    def text(self, encoded: np.ndarray) -> str:
        """A row from `encode` as a cell again; empty where it is not known."""
        if np.isnan(encoded[0]):
            return ""
        return self.levels[encoded.argmax()] if self.levels else f"{encoded[0]:g}"


@dataclass(frozen=True)
class Predictors:
    """The columns of a cohort's matrix: features, then covariates."""

    features: tuple[str, ...]
    covariates: tuple[Covariate, ...] = ()
    feature_groups: tuple[str, ...] = ()
    """By default, as the features' names say."""

    def __post_init__(self) -> None:
        if not self.feature_groups:
            object.__setattr__(self, "feature_groups", tuple(feature_groups(self.features)))

    @property
    def columns(self) -> list[str]:
        return [*self.features, *(name for each in self.covariates for name in each.columns)]

    @property
    def groups(self) -> list[str]:
        """Each column's group. The default measure gives every group the same weight."""
        extra = len(self.columns) - len(self.features)
        return [*self.feature_groups, *["covariates"] * extra]

    def subset(
        self,
        values: np.ndarray,
        others: Mapping[str, np.ndarray],
        features: Sequence[str],
        covariates: bool | Sequence[str],
    ) -> "tuple[Predictors, np.ndarray]":
        """Other predictors and their matrix, from the columns of `values` and `others`.

        `covariates` are all, none, or those named.
        """
        if isinstance(covariates, bool):
            covariates = [each.name for each in self.covariates if covariates]
        held = dict(others) | dict(zip(self.features, values.T, strict=False))
        chosen = Predictors(
            tuple(pick(list(dict.fromkeys([*self.features, *held])), features)),
            tuple(each for each in self.covariates if each.name in covariates),
        )
        columns = [held[name] for name in chosen.features]
        places = {name: place for place, name in enumerate(self.columns)}
        columns += [values[:, places[name]] for name in chosen.columns[len(columns) :]]
        if not columns:
            raise InputError("No feature and no covariate is left to predict from.")
        return chosen, np.column_stack(columns)


def family_of(columns: Sequence[str], ours: bool) -> list[str]:
    """Each column's family: `sgldm` or `morph_l`; from another tool, all but its last word."""
    if not ours:
        return [name.rpartition("_")[0] or "other" for name in columns]
    return ["_".join(name.split("_")[: 2 if name.startswith("morph_") else 1]) for name in columns]


def pick(columns: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The columns that some names select: a column, a family such as `morph_l`, or a pattern."""
    chosen: set[str] = set()
    exact = gathered((column.lower(), column) for column in columns)
    for name in wanted:
        patterns = [f"{part}_*" for part in TEXTURE] if name.lower() == "texture" else []
        patterns += [name.lower(), f"{name.lower()}_*"]
        found = exact.get(name.lower()) or [
            c for c in columns if any(fnmatchcase(c.lower(), pattern) for pattern in patterns)
        ]
        if not found:
            families = dict.fromkeys(column.split("_")[0] for column in columns)
            raise InputError(
                f"No feature matches {name}. Their names begin {listed(families, 15)}."
            )
        chosen.update(found)
    return [column for column in columns if column in chosen]


def candidates(table: Table, request: Request, notes: list[str]) -> list[str]:
    """The table's feature columns, as far as their names and types tell."""
    if [name.lower() for name in request.features] == ["none"]:
        return []
    sheet, leading = table.sheet, set(map(name_key, LEADING))
    free = [c for c in sheet.columns if c not in table.taken and name_key(c) not in leading]
    dropped = [c for c in sheet.columns if name_key(c) in map(name_key, PROVENANCE)]
    if not table.is_ours and (dropped := list(filter(sheet.is_numeric, dropped))):
        keep(dict.fromkeys(dropped, "named like a provenance column"), notes)
    if request.ignore:
        ignored = set(pick(table.names, request.ignore))
        free = [column for column in free if column not in ignored]
    named = set(map(str.lower, request.features))
    reasons = {}
    for column in pick(free, request.features) if request.features else free:
        reasons[column] = "" if column.lower() in named else objection(table, column)
    return stable_features(keep(reasons, notes), request, notes)


def objection(table: Table, column: str) -> str:
    """Why a column is no feature unless it is asked for by name; empty if it may be one."""
    if reason := suspicion(column):
        return reason
    if table.is_ours and column.lower().partition("_")[0] not in FAMILIES:
        return "not written by extract"
    if not table.is_ours and _only_looks_numeric(table.sheet, column):
        return "text"
    is_text = not table.sheet.is_numeric(column) and any(known_text(table.sheet, column))
    return "text" if is_text else ""


def _only_looks_numeric(sheet: Sheet, column: str) -> bool:
    """Grades such as 3, 4a and 4b, or dates with dots. Only one such cell is a typo."""
    faults = sheet.numbers_and_faults(column, allow_infinite=True)[1]
    cells = sheet.text(column) if len(faults) > 1 else []
    return bool(cells) and all(_GRADE_OR_DATE.fullmatch(cells[row]) for row in faults)


def keep(reasons: dict[str, str], notes: list[str]) -> list[str]:
    """The columns with no reason against them. The others are noted."""
    by_reason = gathered((reason, column) for column, reason in reasons.items())
    kept = by_reason.pop("", [])
    notes += [f"Not used as features ({why}): {listed(c)}." for why, c in by_reason.items()]
    return kept


def drop_infinities(values: np.ndarray) -> np.ndarray:
    """Make infinite values missing, in place. Returns the columns that held some."""
    infinite = np.isinf(values)
    values[infinite] = np.nan
    return np.flatnonzero(infinite.any(axis=0))


def giveaway(values: np.ndarray, classes: np.ndarray) -> str:
    """Why a foreign column should be no feature, going by its values; empty if it may be.

    `classes` numbers each row's class from 0, and is -1 where there is no label.
    """
    whole = len(values) >= 8 and (values == values.round()).all()
    if whole and ((np.diff(values) > 0).all() or (np.diff(np.sort(values)) == 1).all()):
        return "numbers the rows"
    values, classes = values[classes >= 0], classes[classes >= 0]
    filled = ~np.isnan(values)

    def tells_the_class(levels: np.ndarray, classes: np.ndarray) -> bool:
        kinds, codes = np.unique(levels, return_inverse=True)
        few = 1 < len(kinds) <= min(5, len(levels) / 4)
        return few and len(np.unique(classes * len(kinds) + codes)) == len(kinds)

    if tells_the_class(values[filled], classes[filled]):
        return "repeats the label"
    return "filled for one class only" if tells_the_class(filled, classes) else ""
