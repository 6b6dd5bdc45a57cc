"""The semi-supervised SVM's parameters, and the problem that they pose on a set of rows."""

import warnings
from dataclasses import dataclass
from numbers import Real

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel

from plaquecp.errors import InputError
from plaquecp.learners.s3vm_hinge import Machine
from plaquecp.learners.s3vm_solver import transduce

UNLABELED, ABSENT = -1, -2  # Codes beside those of the classes. An absent row costs nothing.
MAX_RBF_ROWS = 8_000  # Their Gram matrix takes 512 MB.
COSTS = {"linear": 100.0, "rbf": 1.0}  # The default C, times the variance.
UNLABELED_COST = 0.5


class Parameters(BaseEstimator):
    """What `SemiSupervisedSVM` and its conformal measure have in common."""

    def __init__(
        self,
        kernel: str = "linear",
        *,
        C: float | None = None,
        C_unlabeled: float | None = None,
        gamma: float | None = None,
        positive_share: float | None = None,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.C_unlabeled = C_unlabeled
        self.gamma = gamma
        self.positive_share = positive_share

    def _check_ranges(self) -> None:
        if self.kernel not in list(COSTS):
            raise InputError(f"`kernel` must be 'linear' or 'rbf', not {self.kernel!r}.")
        for name, needed, holds in (
            ("C", "above 0", lambda value: 0 < value < np.inf),
            ("C_unlabeled", "from 0 up", lambda value: 0 <= value < np.inf),
            ("gamma", "above 0", lambda value: 0 < value < np.inf),
            ("positive_share", "between 0 and 1", lambda value: 0 < value < 1),
        ):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and holds(value)):
                raise InputError(f"`{name}` must be None or a number {needed}, not {value!r}.")


@dataclass(frozen=True, eq=False)
class Boundary:
    """Decision functions: one for two classes, else one for each class against the rest."""

    weights: np.ndarray
    """Of the features or, with `gamma`, of the similarities to `rows`."""
    intercept: np.ndarray
    gamma: float | None = None
    rows: np.ndarray | None = None
    center: np.ndarray | None = None
    """What was subtracted from `rows`, to keep their distances exact."""

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """The decision values (rows x functions)."""
        if self.gamma is None:
            return X @ self.weights.T + self.intercept
        parts = [
            rbf_kernel(part - self.center, self.rows, self.gamma) @ self.weights.T
            for part in np.array_split(X, len(X) // 500 + 1)
            if len(part)
        ]
        return np.vstack(parts) + self.intercept


class Problem:
    """The rows of `X`, set up once to be solved under any number of labelings.

    They are sorted by content, and identical ones by `ties`, so their given order has no effect.
    """

    def __init__(
        self, parameters: Parameters, X: np.ndarray, n_classes: int, ties: np.ndarray
    ) -> None:
        _check_fit(parameters, len(X), n_classes)
        self.n_classes, self.share = n_classes, parameters.positive_share
        self.targets = np.arange(n_classes)[1 if n_classes == 2 else 0 :]
        self._order = _content_order(X, ties)
        self._rows = rows = X[self._order]
        self._center = _center(rows)
        rows -= self._center
        self.gamma: float | None = None
        if parameters.kernel == "rbf":
            self.gamma = float(parameters.gamma or _local_gamma(rows))
            gram = rbf_kernel(rows, gamma=self.gamma)
            self._kernel_means = gram.mean(axis=0)
            gram -= self._kernel_means
            gram -= gram.mean(axis=1, keepdims=True)
            self._machine = Machine(gram, gram=True)
        elif len(X) <= 2 * X.shape[1]:
            self._machine = Machine(rows @ rows.T, gram=True)
        else:
            self._machine = Machine(rows, gram=False)
        cost = COSTS[parameters.kernel]
        self.C = float(parameters.C or cost / self._machine.variance)
        given = parameters.C_unlabeled
        self.C_unlabeled = float(self.C * UNLABELED_COST / cost if given is None else given)
        self.solves = 0

    def solve(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows' decision values and their pulls, dual · variance (both rows x functions)."""
        scores, duals = self._solve(codes)
        back = self._order.argsort()
        return scores.T[back], (duals * self._machine.variance).T[back]

    def boundary(self, codes: np.ndarray) -> Boundary:
        """The decision functions, for new rows."""
        scores, duals = self._solve(codes)
        # The machine's kernel is centered; centering the coefficients instead comes to the same.
        duals -= duals.mean(axis=1, keepdims=True)
        if self.gamma is None:
            weights = duals @ self._rows
            return Boundary(weights, scores.mean(axis=1) - weights @ self._center)
        intercept = scores.mean(axis=1) - duals @ self._kernel_means
        return Boundary(duals, intercept, self.gamma, self._rows, self._center)

    def _solve(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        codes, machine = codes[self._order], self._machine
        labeled, pool = codes >= 0, np.flatnonzero(codes == UNLABELED)
        scores, duals = np.empty((2, len(self.targets), len(codes)))
        for i, target in enumerate(self.targets):
            # Laplace's rule, since a handful of labels gives a poor estimate of the share.
            share = self.share or (np.sum(codes == target) + 1) / (labeled.sum() + self.n_classes)
            positives = round(share * len(pool))
            known = np.where(codes == target, 1.0, -1.0) * labeled
            scores[i] = transduce(machine, known, pool, positives, self.C, self.C_unlabeled)
            duals[i] = machine.dual
            self.solves += machine.solves
            if self.share and len(pool):
                scores[i] -= _threshold(scores[i, pool], positives)
            if not machine.converged:
                message = "The semi-supervised SVM did not converge. Standardize X, or lower C."
                warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return scores, duals


def _check_fit(parameters: Parameters, rows: int, n_classes: int) -> None:
    if parameters.positive_share and n_classes > 2:
        raise InputError(f"`positive_share` needs two classes, not {n_classes}. Leave it unset.")
    if parameters.kernel == "rbf" and rows > MAX_RBF_ROWS:
        raise InputError(
            f"The RBF kernel takes at most {MAX_RBF_ROWS:,} rows, and X has {rows:,}. "
            "Use the linear kernel, or fewer rows."
        )


def _center(X: np.ndarray) -> np.ndarray:
    low, high = X.min(axis=0), X.max(axis=0)
    if max(high.max(), -low.min()) > 1e100:
        raise InputError("X has values beyond 1e100, too large to square. Standardize its columns.")
    return X.mean(axis=0).clip(low, high)  # Rounding must not give a constant column a variance.


def _content_order(X: np.ndarray, ties: np.ndarray) -> np.ndarray:
    """Sort rows by their bytes, leading bytes first, so that rounding hardly moves a row."""
    keys = np.empty((len(X), X.shape[1] + 1), ">f8")
    np.add(X, 0.0, out=keys[:, :-1])  # The sum makes -0 into 0.
    keys[:, -1] = ties
    return keys.view(f"V{8 * keys.shape[1]}").ravel().argsort(kind="stable")


def _local_gamma(rows: np.ndarray) -> float:
    """Make the kernel reach a twentieth of the rows, so that it can follow a gap among them."""
    distances = pdist(rows[:: len(rows) // 400 + 1], "sqeuclidean")
    distances = distances[distances > 0]
    return 1 / np.quantile(distances, 0.05) if len(distances) else 1.0


def _threshold(scores: np.ndarray, positives: int) -> float:
    """A value near 0 that just `positives` of the scores exceed, ties aside."""
    descending = np.sort(np.append(scores, [scores.min() - 1, scores.max() + 1]))[::-1]
    above, below = descending[positives : positives + 2]
    clearance = (above - below) / 100
    least = below + clearance if positives < len(scores) else -np.inf
    return np.clip(0, least, above - clearance if positives else np.inf)
