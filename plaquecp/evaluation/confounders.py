"""Whether something other than the plaque tells the label."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
from scipy.stats import random_table

from plaquecp.cohort.cohort import Cohort

FALSE_ALARM_RATE = 0.01
"""The chance of any alarm in a study that has no confounder."""

_SHUFFLES = 9999
_MOST_LEVELS = 50
_SMALLEST_GAIN = 0.05


@dataclass(frozen=True)
class Confounder:
    """How well one circumstance, on its own, tells the label."""

    name: str
    balanced_accuracy: float
    """Of calling each level by the class that is most over-represented in it."""
    chance: float
    """The same, on average, with the labels shuffled."""
    p_value: float
    """Of a permutation test, multiplied by the number of circumstances tested."""
    suspect: bool
    counts: dict[str, dict[str, int]]
    """Patients by level and class."""


def check(cohort: Cohort) -> tuple[Confounder, ...]:
    """Test every circumstance that varies, on one exam of each patient."""
    chosen = one_exam_each(cohort)
    present, labels = np.unique(cohort.labels[chosen], return_inverse=True)
    tables = {}
    for name, values in cohort.circumstances.items():
        levels, codes = np.unique(levels_of(values[chosen]), return_inverse=True)
        if len(levels) > 1 and len(present) > 1:
            counts = np.zeros((len(levels), len(present)), int)
            np.add.at(counts, (codes, labels), 1)
            tables[name] = levels, counts
    classes = [cohort.classes[place] for place in present]
    found = []
    for name, (levels, counts) in tables.items():
        accuracy, chance, p = _test(counts)
        p = min(1.0, p * len(tables))
        by_level = {
            str(level): dict(zip(classes, row, strict=True))
            for level, row in zip(levels, counts.tolist(), strict=True)
        }
        suspect = p <= FALSE_ALARM_RATE and accuracy >= chance + _SMALLEST_GAIN
        found.append(Confounder(name, accuracy, chance, p, suspect, by_level))
    return tuple(found)


def one_exam_each(cohort: Cohort) -> list[int]:
    """A labeled exam of each patient, picked by a hash of its id."""
    labeled = np.flatnonzero(cohort.labeled).tolist()
    shuffled = sorted(labeled, key=lambda place: crc32(min(cohort.exams[place].ids).encode()))
    return list({cohort.exams[place].patient: place for place in shuffled}.values())


def levels_of(values: np.ndarray) -> np.ndarray:
    """Few enough levels to count. Numbers that seldom recur go into quartiles."""
    if values.dtype == object:
        kinds, codes, sizes = np.unique(values, return_inverse=True, return_counts=True)
        kinds[kinds == ""] = "unknown"
        kinds[np.argsort(-sizes, kind="stable")[_MOST_LEVELS:]] = "others"
        return kinds[codes]
    known = values[~np.isnan(values)]
    if len(np.unique(known)) <= min(max(4, len(known) / 8), _MOST_LEVELS):
        names = [f"{value:.8g}" for value in values]
    else:
        edges = np.quantile(known, [0.25, 0.5, 0.75, 1], method="lower")
        names = [f"up to {edge:.8g}" for edge in edges[np.searchsorted(edges[:3], values)]]
    return np.where(np.isnan(values), "unknown", names)


def _test(counts: np.ndarray) -> tuple[float, float, float]:
    """The balanced accuracy, its mean under shuffled labels, and the p-value of chi-squared."""
    levels, classes = counts.sum(axis=1), counts.sum(axis=0)
    tables = np.concatenate([[counts], random_table(levels, classes, seed=0).rvs(_SHUFFLES)])
    accuracy = (tables / classes).max(axis=2).sum(axis=1) / len(classes)
    spread = np.einsum("sij,sij,ij->s", tables, tables, 1 / np.outer(levels, classes))
    return (
        float(accuracy[0]),
        float(accuracy[1:].mean()),
        float(np.mean(spread >= spread[0] - 1e-12)),
    )
