"""From p-values to probabilities, by a logistic fit on held-out cases.

The evidence for a class is the normal quantile of its p-value. Where the scores of the classes are
normal with one spread, the log odds are a straight line in it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, log_softmax, ndtri, softmax

from plaquecp.errors import InputError
from plaquecp.hashing import deal, row_keys

_PRIOR_SPREAD = 2.5
"""Of the coefficients. It keeps them finite where the classes do not overlap."""
_CHANCE = 4
"""The chi-squared of a slope that is no evidence. Held-out noise gives about 2 on average."""
_FITTED_ROWS = 30_000
"""How many rows the refits of `held_out_probabilities` take together."""


class Probabilities(NamedTuple):
    """Three tables of cases x classes."""

    value: np.ndarray
    low: np.ndarray
    """With `high`, a 95% interval for two classes. NaN for more."""
    high: np.ndarray


@dataclass(frozen=True, eq=False)
class Calibrator:
    """Likelihood ratios of the classes, which any prevalence turns into probabilities."""

    coefficients: np.ndarray
    """The slope, never negative, and an intercept for each class but the first."""
    covariance: np.ndarray
    prevalence: np.ndarray
    """Each class's share of the cases that were fitted."""

    @classmethod
    def fit(cls, p: np.ndarray, labels: np.ndarray, patients: np.ndarray) -> "Calibrator":
        """`p` holds held-out p-values, or NaN for a case that does not count.

        The slope shrinks to 0 as its chi-squared falls to what chance could give, so noise mostly
        leaves everyone at the prevalence.
        """
        known = ~np.isnan(p[:, 0])
        design, labels, patients = _design(p[known]), labels[known], patients[known]
        prevalence = np.bincount(labels, minlength=p.shape[1]).clip(0.5) / len(labels)
        base = np.broadcast_to(np.log(prevalence), design.shape[:2])
        best = _most_likely(design, base, labels)
        gain = _likelihood(base + design @ best, labels) - _likelihood(base, labels)
        pulls = _derivatives(design, base + design @ best, labels)[0]
        repeats = _design_effect(pulls[:, 0], patients)
        kept = max(1 - (_CHANCE * repeats / max(2 * gain, 1e-9)) ** 2, 0)
        coefficients = np.zeros(len(best))
        if slope := max(kept * best[0], 0):
            intercepts = _most_likely(design[..., 1:], base + slope * design[..., 0], labels)
            coefficients = np.append(slope, intercepts)
        pulls, information = _derivatives(design, base + design @ coefficients, labels)
        spread = np.sqrt([_design_effect(pull, patients) for pull in pulls.T])
        return cls(coefficients, np.linalg.inv(information) * np.outer(spread, spread), prevalence)

    def probabilities(self, p: np.ndarray, prevalence: np.ndarray | None = None) -> Probabilities:
        """For cases among whom the classes have these shares; by default, the fitted ones."""
        design = _design(p)
        logits = (design * self.coefficients).sum(axis=2)
        logits += np.log(self.prevalence if prevalence is None else prevalence)
        low, high = np.full((2, *p.shape), np.nan)
        if p.shape[1] == 2:
            change, odds = design[:, 1] - design[:, 0], logits - logits[:, ::-1]
            variance = np.einsum("ni,ij,nj->n", change, self.covariance, change)[:, None]
            reach = ndtri(0.975) * np.sqrt(variance)
            low, high = expit(odds - reach), expit(odds + reach)
        return Probabilities(softmax(logits, axis=1), low, high)


def held_out_probabilities(
    p: np.ndarray, labels: np.ndarray, patients: np.ndarray, prevalence: np.ndarray
) -> Probabilities:
    """Each case's probabilities from a calibration without its patient.

    All get the same `prevalence`: that of the others would be lowest for a case's own class, and
    turn noise into a perfectly wrong predictor. In a large study, several patients are left out
    at once.
    """
    codes, keys = np.unique(patients, return_inverse=True)[1], row_keys(np.c_[p, labels])
    owners = deal(keys, codes)[1]
    # Folds go by content, and identical patients share an answer, so the rows' order is moot.
    ranks, count = np.argsort(np.argsort(owners))[codes], max(_FITTED_ROWS // len(p), 10)
    folds, order = (
        np.searchsorted(np.sort(owners), owners)[codes] % count,
        np.lexsort((keys, ranks)),
    )
    tables = np.empty((3, *p.shape))
    for fold in np.unique(folds):
        others = order[ranks[order] % count != fold]
        calibrator = Calibrator.fit(p[others], labels[others], ranks[others])
        tables[:, folds == fold] = calibrator.probabilities(p[folds == fold], prevalence)
    return Probabilities(*tables)


def class_shares(given: Mapping[Any, float], classes: Sequence[Any], own: np.ndarray) -> np.ndarray:
    """Each class's prevalence. Those not `given` divide the rest as they divide `own`."""
    if unknown := [str(label) for label in given if label not in classes]:
        known = ", ".join(map(str, classes))
        raise InputError(f"The prevalence names {unknown[0]}, and the classes are {known}.")
    shares = np.array([given.get(label, 0) for label in classes], float)
    rest = own * [label not in given for label in classes]
    if rest.any():
        shares += (1 - shares.sum()) * rest / rest.sum()
    if not (np.all(shares > 0) and abs(shares.sum() - 1) < 0.011):  # Thirds may be rounded.
        raise InputError(
            "The prevalence takes shares between 0 and 1, like 0.1, which add up to 1 over all "
            f"classes; not {', '.join(f'{share:g}' for share in given.values())}."
        )
    return shares / shares.sum()


def _design(p: np.ndarray) -> np.ndarray:
    """Cases x classes x coefficients."""
    evidence = ndtri(0.99 * p)  # A p-value can be 1.
    indicators = np.broadcast_to(np.eye(p.shape[1])[:, 1:], (*p.shape, p.shape[1] - 1))
    return np.dstack([evidence, indicators])


def _most_likely(design: np.ndarray, base: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Newton's method, with steps short enough not to overshoot."""
    coefficients = np.zeros(design.shape[-1])
    for _ in range(100):
        pulls, information = _derivatives(design, base + design @ coefficients, labels)
        step = np.linalg.solve(information, pulls.sum(axis=0) - coefficients / _PRIOR_SPREAD**2)
        length = np.abs(step).max()
        coefficients += step / max(length, 1)
        if length < 1e-6:
            break
    return coefficients


def _likelihood(logits: np.ndarray, labels: np.ndarray) -> float:
    return float(log_softmax(logits, axis=1)[np.arange(len(labels)), labels].sum())


def _derivatives(
    design: np.ndarray, logits: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each case's pull on the coefficients, and the information of all cases and the prior."""
    shares, size = softmax(logits, axis=1), design.shape[-1]
    centered = design - np.einsum("nk,nkm->nm", shares, design)[:, None]
    flat = (centered * np.sqrt(shares)[..., None]).reshape(-1, size)
    return centered[np.arange(len(labels)), labels], flat.T @ flat + np.eye(size) / _PRIOR_SPREAD**2


def _design_effect(pulls: np.ndarray, patients: np.ndarray) -> float:
    """How many cases are worth one independent case."""
    return max(float((np.bincount(patients, pulls) ** 2).sum() / (pulls @ pulls + 1e-12)), 1)
