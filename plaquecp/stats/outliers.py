"""Whether a row lies far outside known rows, in one column or in all together."""

import numpy as np

_ONE_COLUMN = 8
"""The least number of standard deviations at which one column is far out."""
_CLIP = 6
"""Among all columns together, none counts for more standard deviations than this."""
_FLOOR = 0.2
"""Added to the variance of every direction."""


def quantiles(rows: np.ndarray, shares: list[float]) -> np.ndarray:
    """Of each column, without its missing values. Many times quicker than `np.nanquantile`."""
    places = np.outer(shares, (~np.isnan(rows)).sum(axis=0) - 1)
    return np.take_along_axis(np.sort(rows, axis=0), np.rint(places).astype(int), axis=0)


class Spread:
    """Known rows, as a yardstick. They must be independent; values may be missing."""

    def __init__(self, known: np.ndarray) -> None:
        least, low, third, median, high = quantiles(known, [0, 0.05, 0.3, 0.5, 0.95])
        tied, counts = (known == median).sum(axis=0), (~np.isnan(known)).sum(axis=0)
        self._usable = (high > low) & (tied < counts / 4) & (2 * counts > len(known))
        """Columns with a spread to go by: not those that are mostly one value, or missing."""
        self._ends = np.array([low, median, high])
        self._offset = np.where(least > 0, 0, third)
        self._skewed = (least >= 0) & (least + self._offset > 0)
        self._skewed &= high - median > median - low
        deviations = self.deviations(known)
        # Where known rows already reach far, so may new ones.
        reached = np.quantile(abs(deviations).max(axis=1), 0.98)
        self._reach = max(_ONE_COLUMN, (3 + 80 / len(known)) * reached)
        self._learn_jointly(deviations.clip(-_CLIP, _CLIP))

    def deviations(self, rows: np.ndarray) -> np.ndarray:
        """From the median, in robust standard deviations; of logarithms in a skewed column.

        0 where a value is missing or its column is not usable.
        """

        def standard(values: np.ndarray, ends: np.ndarray) -> np.ndarray:
            return (values - ends[1]) / ((ends[2] - ends[0]) / 3.29)

        with np.errstate(all="ignore"):
            logged = standard(np.log(rows + self._offset), np.log(self._ends + self._offset))
            found = np.where(self._skewed & np.isfinite(logged), logged, standard(rows, self._ends))
        return np.where(self._usable & ~np.isnan(found), found, 0)

    def far_alone(self, deviations: np.ndarray) -> np.ndarray:
        """Which values are far out on their own."""
        return abs(deviations) > self._reach

    def far_together(self, deviations: np.ndarray) -> np.ndarray:
        """Which rows are, by Mahalanobis' distance."""
        rows = deviations.clip(-_CLIP, _CLIP) - self._center
        explained = np.sum((rows @ self._basis.T) ** 2, axis=1)
        return np.sum(rows**2, axis=1) - explained > self._limit**2

    def _learn_jointly(self, rows: np.ndarray) -> None:
        """Set the limit from the known rows' own distances, each with itself left out."""
        count, self._center = len(rows), rows.mean(axis=0)
        rows = rows - self._center
        products = rows @ rows.T + _FLOOR * count * np.eye(count)
        inverse = np.linalg.inv(np.linalg.cholesky(products))
        self._basis = inverse @ rows  # Woodbury's identity, which suits any number of columns.
        leverage = 1 - _FLOOR * count * np.sum(inverse**2, axis=0)
        left_out = leverage.clip(0) / (1 - leverage - 1 / count).clip(1e-9)
        half, most = np.sqrt(_FLOOR * count * np.quantile(left_out, [0.5, 0.9])) + 1e-12
        # The margin grows where there are few rows, or their distances have a long tail.
        margin = max(1.55 + 16 / count, (most / half) ** 1.3)
        self._limit = max(margin * most, _CLIP * np.sqrt(_FLOOR) * 1.5)
