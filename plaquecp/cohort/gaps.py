"""Naming the missing values that a model fills in."""

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.predictors import Predictors
from plaquecp.phrases import listed


def filled_in_note(predictors: Predictors, values: np.ndarray) -> str:
    """What one case lacks; empty if nothing."""
    if not np.isnan(values).any():
        return ""
    return f"missing, and filled in: {_listed(predictors, values[None], counts=False)}"


def filled_in(cohort: Cohort) -> str:
    """How many labeled cases lack a value, and in which columns; empty if none does."""
    values = cohort.means[cohort.labeled]
    if not (lacking := np.isnan(values).any(axis=1).sum()):
        return ""
    columns = _listed(cohort.predictors, values, counts=True)
    return f"for {lacking:,} of {len(values):,} labeled cases: {columns}"


def filled_in_notes(cohort: Cohort) -> list[str]:
    gaps = filled_in(cohort)
    return [f"Missing values are filled in with their column's median, {gaps}."] if gaps else []


def _listed(predictors: Predictors, values: np.ndarray, counts: bool) -> str:
    """Every covariate with a gap, then the features with the most."""
    gaps = dict(zip(predictors.columns, np.isnan(values).sum(axis=0).tolist(), strict=True))
    covariates = [(each.name, gaps[each.columns[0]]) for each in predictors.covariates]
    features = sorted(((name, gaps[name]) for name in predictors.features), key=lambda f: -f[1])
    names = [f"{name} ({n:,})" if counts else name for name, n in covariates + features if n]
    return listed(names, len(covariates) + 8)
