"""A model whose guarantee holds at another site, because it ranks cases among that site's own."""

from dataclasses import replace

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.conformal.notes import NEEDED
from plaquecp.errors import InputError
from plaquecp.models.model import TrainedModel
from plaquecp.models.risk import outcomes_of
from plaquecp.models.source import among
from plaquecp.phrases import listed


def calibrated(model: TrainedModel, cohort: Cohort) -> TrainedModel:
    """The local cases become the training cases, and the model's own may be borrowed from."""
    if scarce := cohort.scarce_classes:
        raise InputError(
            f"{cohort.source}: fewer than two patients are {listed(scarce)}. Calibration needs "
            f"local cases of every class, and {NEEDED} patients of each for 95% confidence."
        )
    local = TrainedModel.train(cohort, model.method)
    local = replace(local, simulated=local.simulated or model.simulated)
    earlier = model.training.with_borrowed()
    again = earlier.patients[among(earlier.values, local.training.values)]
    others = earlier.rows(~np.isin(earlier.patients, again))
    if not model.risk:
        return replace(local, training=local.training.borrowing(others))
    means = cohort.means[cohort.labeled]
    risk = model.risk.calibrated(means, cohort.predictors, outcomes_of(cohort))
    # The effects were learned from the others, so `validate` must go on knowing them.
    training = replace(local.training, borrowed=others if others.has_every_class else None)
    return replace(local, training=training, risk=risk)
