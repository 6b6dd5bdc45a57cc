"""Patients that a table does not name. Split between training and testing, they would leak."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from plaquecp.cohort.copies import Likeness
from plaquecp.cohort.exams import Exam, averaged, pictures
from plaquecp.cohort.table import Table
from plaquecp.cohort.unexplained import Unexplained, unexplained
from plaquecp.columns import PATIENT_MARK
from plaquecp.errors import InputError
from plaquecp.gathering import gathered
from plaquecp.io.tables.clues import comparable, groups_like_patients
from plaquecp.io.tables.grid import name_key
from plaquecp.phrases import counted, listed

_MOST_NAMED = 3
"""More named patients than this that look alike are a common kind of case, and no copies."""


def refuse_lost_patients(table: Table, exams: Sequence[Exam], explained: Collection[str]) -> None:
    """Stop at a column that groups the rows with no patient as a patient column would."""
    each = list({exam.patient: exam for exam in exams if not exam.named}.values())
    if not each:
        return
    columns = list(unexplained(table, explained))
    plaque = table.role("plaque")
    if (
        plaque
        and "plaque" not in table.named
        and name_key(plaque.name) not in map(name_key, explained)
    ):
        columns.append(Unexplained(plaque.name, comparable(plaque.text()), "other"))
    labels, found = [exam.label for exam in each], dict[str, tuple[Unexplained, list[str]]]()
    for column in columns:
        cells = [column.cells[exam.rows[0]] for exam in each]
        filled = list(filter(None, cells))
        if column.kind == "carried":
            suspect = len(set(filled)) < len(filled) and filled[0].startswith(PATIENT_MARK)
        else:
            suspect = groups_like_patients(column.name, cells, labels)
        if suspect:
            found.setdefault(name_key(column.name), (column, filled))
    if not found:
        return
    # Of several, a patient column makes the most groups.
    (column, filled), *others = sorted(found.values(), key=lambda each: -len(set(each[1])))
    name = column.name
    where = "the case list's column" if column.kind == "carried" else "the column"
    remedies = [f"If it names patients, add --patient-column '{name}'."]
    if others:
        remedies.insert(0, f"The same goes for {listed(other.name for other, _ in others)}.")
    if column.kind == "feature":
        remedies.append(f"If it is a feature, name it: --features '*,{name}'.")
    raise InputError(
        f"{table.sheet.path}: {where} {name} puts {counted(len(filled), 'row')} into "
        f"{counted(len(set(filled)), 'group')}, as a patient column would. A patient who is in "
        f"both training and testing makes results too good. {' '.join(remedies)} "
        f"Otherwise add --ignore '{name}'."
    )


def link_patients(exams: list[Exam], values: np.ndarray) -> list[Exam]:
    """Give one patient to near-copies, and to unnamed rows that begin alike and look alike.

    `values` holds the features of every row of the table.
    """
    rows, owners = pictures(exams)
    likeness = Likeness(averaged(values[rows], owners))
    exams = _joined(exams, _by_id(exams, likeness), "id")
    patients, labels = np.array([exam.patient for exam in exams]), [exam.label for exam in exams]
    copies = [
        group
        for group in likeness.near_copies(patients, labels)
        if len({exams[place].patient for place in group if exams[place].named}) <= _MOST_NAMED
    ]
    return _joined(exams, copies, "copy")


def _joined(exams: list[Exam], groups: list[list[int]], why: Literal["id", "copy"]) -> list[Exam]:
    """The exams, with one patient for all patients that a group has."""
    if not groups:
        return exams
    links = [(exams[group[0]].patient, exams[place].patient) for group in groups for place in group]
    graph = coo_array((np.ones(len(links)), np.transpose(links)), shape=(len(exams), len(exams)))
    joined = connected_components(graph, directed=False)[1].tolist()
    linked = set(chain.from_iterable(groups))
    return [
        replace(e, patient=joined[e.patient], linked_by=why if place in linked else e.linked_by)
        for place, e in enumerate(exams)
    ]


def _by_id(exams: Sequence[Exam], likeness: Likeness) -> list[list[int]]:
    """Groups such as `P07_1` and `P07_2`, if they are of a patient's size and look alike."""
    parts = [[] if exam.named else re.split(r"[\s_/\\.#-]+", exam.ids[0]) for exam in exams]
    for length in range(1, min(max(map(len, parts)), 12)):
        stems = comparable(["_".join(own[:length]) if own[length:] else "" for own in parts])
        groups = gathered((stem or place, place) for place, stem in enumerate(stems))
        numbers = np.empty(len(exams), int)
        for number, group in enumerate(groups.values()):
            numbers[group] = number
        if groups_like_patients("id", stems, [""] * len(exams)) and likeness.resemble(numbers):
            return [g for g in groups.values() if len({exams[place].patient for place in g}) > 1]
    return []
