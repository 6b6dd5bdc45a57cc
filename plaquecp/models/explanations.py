"""What pushed an answer which way, by groups of predictors that a clinician can name."""

import numpy as np

from plaquecp.cohort.predictors import Predictors
from plaquecp.models.method import Method
from plaquecp.models.scorers import few_groups, scorer
from plaquecp.models.training import Training

_WORDS = {
    "texture": "Texture",
    "spectra": "Pattern of dark and bright patches",
    "shape": "Size and shape",
    "clinical": "Gray level and composition",
    "coarse": "Coarse texture",
    "around": "Rim and surroundings",
}
_SIZES = ("clinical_area", "clinical_length", "clinical_thickness", "clinical_recess")
_BACKGROUND = 200
"""So many training cases stand for the average one."""
_CASES_AT_ONCE = 64


class Explainer:
    """Divides the score of a model's learner among the groups.

    A group's part is the mean of what it adds to a median case and of what the case loses without
    it. That is its Shapley value where groups interact at most in pairs. Any rest is shared.
    """

    def __init__(
        self, method: Method, training: Training, members: np.ndarray, probabilities: np.ndarray
    ) -> None:
        """`members` is groups x columns. The training exams' `probabilities` set the scale."""
        self._members = members
        self._score = scorer(method, training)
        means = training.means
        typical = means[np.unique(np.linspace(0, len(means) - 1, _BACKGROUND).astype(int))]
        self._median = np.ma.median(np.ma.masked_invalid(typical), axis=0).filled(np.nan)
        self._average = self._parts(typical).mean(axis=0)
        # A learner's scores have no unit: give them the spread of the log odds.
        odds = np.log(probabilities.clip(1e-9)) - np.log((1 - probabilities).clip(1e-9))
        spread = self._score(typical).std(axis=0)
        self._scale = odds.std(axis=0) / np.where(spread > 0, spread, np.inf)

    def pushes(self, values: np.ndarray) -> np.ndarray:
        """Cases x groups x classes: roughly the log odds that each adds to an average case's."""
        return (self._parts(values) - self._average) * self._scale

    def _parts(self, values: np.ndarray) -> np.ndarray:
        count, width = self._members.shape
        masks = np.vstack([self._members, ~self._members, np.ones(width, bool)])
        base, parts = self._score(self._median[None]), []
        for block in np.split(values, range(_CASES_AT_ONCE, len(values), _CASES_AT_ONCE)):
            mixed = np.where(masks, block[:, None], self._median).reshape(-1, width)
            scores = (self._score(mixed) - base).reshape(len(block), len(masks), base.size)
            alone, without, whole = np.split(scores, [count, 2 * count], axis=1)
            part = (alone + whole - without) / 2
            parts.append(part + (whole - part.sum(axis=1, keepdims=True)) / count)
        return np.concatenate(parts)


def named_groups(predictors: Predictors, ours: bool) -> dict[str, np.ndarray]:
    """Each group's columns, as Booleans. Each covariate is a group of its own."""
    names = few_groups(predictors, ours)
    if ours:
        names = [
            _WORDS["shape"] if feature.startswith(_SIZES) else _WORDS.get(group, feature)
            for feature, group in zip(predictors.features, predictors.feature_groups, strict=True)
        ]
    names += [each.name for each in predictors.covariates for _ in each.columns]
    return {name: np.array(names) == name for name in dict.fromkeys(names)}
