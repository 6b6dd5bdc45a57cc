"""What a user should be told about the training data."""

import numpy as np

from plaquecp.conformal.full import Full
from plaquecp.conformal.inductive import Inductive
from plaquecp.conformal.preparation import varying_columns
from plaquecp.grouping import Cases

_NEEDED = 19
"""With fewer peers, no p-value can be as low as 0.05."""


def training_notes(predictor: Full | Inductive, classes: np.ndarray) -> list[str]:
    cases = predictor.cases
    notes = _row_notes(cases)
    if isinstance(predictor, Inductive):
        notes.append(
            f"With {len(cases.chosen)} patients, prediction is inductive: a new case is ranked "
            f"among {len(predictor.ranked)} of them, by a measure learned from others."
        )
    sizes = np.bincount(cases.y[predictor.ranked], minlength=len(classes))
    if not predictor.pooled:
        notes += [
            f"Class '{label}' has {size} of the {_NEEDED} cases to rank against that it needs "
            "before it can be excluded at 95% confidence."
            for label, size in zip(classes, sizes, strict=True)
            if size < _NEEDED
        ]
    elif sizes.sum() < _NEEDED:
        notes.append(
            f"There are {sizes.sum()} of the {_NEEDED} cases to rank against that are needed "
            "before a class can be excluded at 95% confidence."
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
        "Patients with several plaques or rows, of which one stands for the patient in training": (
            cases.place == 1
        ).sum(),
        "Missing or infinite values, which take their column's median": (
            np.isnan(cases.X).sum(axis=0)[varying].sum()
        ),
        "Columns that are constant or empty, and tell nothing": (~varying).sum(),
    }
    return [f"{what}: {count}." for what, count in counts.items() if count]
