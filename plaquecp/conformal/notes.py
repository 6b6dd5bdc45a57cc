"""What a user should be told about the training data."""

import numpy as np

from plaquecp.conformal.preparation import varying_columns
from plaquecp.conformal.procedure import Procedure
from plaquecp.grouping import Cases

NEEDED = 19
"""With fewer peers, no p-value can be as low as 0.05."""


class FilledIn(str):
    """The note on missing values, which a caller who knows the columns' names can word better."""


def training_notes(predictor: Procedure, classes: np.ndarray) -> list[str]:
    cases, peers = predictor.cases, predictor.peers
    notes = _row_notes(cases)
    if predictor.name == "inductive":
        ranked = len(np.unique(cases.patient[predictor.ranked]))
        notes.append(
            f"With {cases.n_patients} patients, prediction is inductive: a new case is ranked "
            f"among {ranked} of them, by a measure learned from others."
        )
    names = ["The study"] if predictor.pooled else [f"Class '{label}'" for label in classes]
    excluded = "a class can be excluded" if predictor.pooled else "it can be excluded"
    for name, size, least in zip(names, peers.patients, peers.smallest_p, strict=False):
        if size < NEEDED:
            notes.append(
                f"{name} has {size} of the {NEEDED} patients to rank against that it needs "
                f"before {excluded} at 95% confidence."
            )
        elif least > 1 / (NEEDED + 1):
            notes.append(
                f"{name} has so many of its cases from a few patients that {excluded} at "
                f"{np.floor(100 * (1 - least)):.0f}% confidence at most. More patients would help."
            )
    return notes


def _row_notes(cases: Cases) -> list[str]:
    copies = cases.copy_of != np.arange(len(cases.X))
    y = cases.y[cases.of_row]
    varying = varying_columns(cases.X)
    counts = {
        "Rows that are copies of another row, and count once": copies.sum(),
        "Copies whose label differs from their original's": (y != y[cases.copy_of]).sum(),
        "Plaques with several pictures, which are averaged": (cases.pictures > 1).sum(),
        "Patients with several plaques or rows, all of which are learned from": (
            cases.place == 1
        ).sum(),
        "Columns that are constant or empty, and tell nothing": (~varying).sum(),
    }
    notes = [f"{what}: {count}." for what, count in counts.items() if count]
    if gaps := np.isnan(cases.X).sum(axis=0)[varying].sum():
        what = "Missing or infinite values, which take their column's median"
        notes.append(FilledIn(f"{what}: {gaps}."))
    return notes
