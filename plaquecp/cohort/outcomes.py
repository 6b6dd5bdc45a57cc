"""Outcomes that another tool's table holds among its features."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import chdtrc

from plaquecp.cohort.request import Request
from plaquecp.cohort.table import Table
from plaquecp.columns import ANSWER_MARKS
from plaquecp.errors import InputError
from plaquecp.io.tables.grid import name_key, words
from plaquecp.phrases import listed

_NEARLY = 0.8
"""A column with this AUC for some class nearly gives the label."""

_MOST_GRADES = 12
_TIME = re.compile(r"t ?\d?|(\w+ )?(time|days|weeks|months|years)")
_ANSWER = re.compile(r"confidence|credibility|score( change)?|(probability|risk)( .*)?")


def refuse_answers(table: Table, request: Request) -> None:
    """Stop at a table that `predict` wrote, unless the user has picked its columns."""
    mark = table.sheet.find(*ANSWER_MARKS)
    if mark and not (table.is_ours or request.features or request.ignore):
        raise InputError(
            f"{table.sheet.path} holds a model's answers, such as {mark}, and those are no "
            "features. Give the feature table that they were made from. If this table has the "
            "features too, name them with --features."
        )


def refuse_outcomes(
    table: Table, columns: Mapping[str, np.ndarray], classes: Sequence[str], labels: np.ndarray
) -> None:
    """Stop at a model's answers, and at a flag, grade or serial number that nearly gives the label.

    `labels` gives each row's place in `classes`, or -1.
    """
    answered = table.sheet.find(*ANSWER_MARKS)
    p_values = {name_key(f"{kind} {label}") for kind in ("p", "probability") for label in classes}
    found, kinds = {}, {}
    for name, column in columns.items():
        if name_key(name) in p_values or (answered and _ANSWER.fullmatch(words(name))):
            found[name] = "a model's answer"
        else:
            kinds[name] = list(_readings(name, column[labels >= 0]))
    labels, tests = labels[labels >= 0], sum(map(len, kinds.values())) * len(classes)
    for name, readings in kinds.items():
        for kind, levels in readings:
            for members in (labels == place for place in range(len(classes))):
                area, chance = _telling(levels, members)
                if area >= _NEARLY and chance * tests < 0.01:
                    found.setdefault(name, f"{kind}, with an AUC of {area:.2f} alone")
    if found:
        names = ",".join(found)
        raise InputError(
            f"{table.sheet.path}: the label is nearly given away by "
            f"{listed(f'{name} ({why})' for name, why in found.items())}. Leave out what was not "
            f"known before the outcome: --ignore '{names}'. Name what was, to predict from it: "
            f"--features '*,{names}'."
        )


def _readings(name: str, values: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """The ways in which a column is no measurement, each with a few levels for its rows."""
    missing = np.isnan(values)
    distinct, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) <= min(_MOST_GRADES, len(values) / 3):
        return [("a flag or grade", levels)]
    found = [("filled in for some cases", missing.astype(int))] if missing.any() else []
    common = distinct[counts.argmax()]
    if counts.max() >= len(values) / 5:  # Such as a time to an event, with one for the censored.
        found.append((f"whether it is {common:g}", (values == common).astype(int)))
    is_time = _TIME.fullmatch(words(name))
    if is_time or _is_serial(values[~missing]):
        deciles = np.searchsorted(np.nanquantile(values, np.arange(1, 10) / 10), values)
        found.append(("a time" if is_time else "a serial number", deciles))
    return found


def _is_serial(values: np.ndarray) -> bool:
    """Whole numbers that rise down the table, or that never coincide although they lie close."""
    values = values[np.append(True, np.diff(values) != 0)]  # A patient's rows may share one.
    distinct, counts = np.unique(values, return_counts=True)
    if (values % 1).any() or len(distinct) <= _MOST_GRADES:
        return False
    rising = (np.diff(values) > 0).mean()
    close = (np.diff(distinct) <= 2).sum() >= 10
    long = distinct[0] >= 10_000 and distinct[-1] < 1.5 * distinct[0]
    return bool(abs(rising - 0.5) >= 0.4 or (np.ptp(counts) == 0 and (close or long)))


def _telling(levels: np.ndarray, members: np.ndarray) -> tuple[float, float]:
    """The AUC of levels in the order of their share of members, and its chi-squared p-value."""
    sizes = np.bincount(levels)
    inside, sizes = np.bincount(levels, members)[sizes > 0], sizes[sizes > 0]
    share = members.mean()
    if len(sizes) < 2 or not 0 < share < 1:
        return 0.5, 1.0
    order = np.argsort(inside / sizes)
    outside = (sizes - inside)[order]
    area = inside[order] @ (np.cumsum(outside) - outside / 2) / inside.sum() / outside.sum()
    statistic = ((inside - share * sizes) ** 2 / sizes).sum() / share / (1 - share)
    return float(area), float(chdtrc(len(sizes) - 1, statistic))
