"""Distances by plain subtraction, so that identical rows are exactly 0 apart."""

from collections.abc import Iterator

import numpy as np

from plaquecp.compiled import kernel

_CACHED_VALUES = 65_536


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """The squared distance from each row of `A` to each row of `B`."""
    A = np.ascontiguousarray(A)
    blocks = [_all_pairs(A, columns) for _, columns in _blocks(B)]
    return blocks[0] if len(blocks) == 1 else np.hstack(blocks)


def nearest_by_class(
    X: np.ndarray, y: np.ndarray, shape: tuple[int, int], far: float, rows: np.ndarray | None = None
) -> np.ndarray:
    """The shortest distances from `rows` to each class of `X`, ascending and at most `far`.

    `shape` is the number of classes and of neighbors; the result has a third axis for the rows.
    Without `rows`, they are the cases of `X`, and none is its own neighbor.
    """
    X, blocks = np.ascontiguousarray(X), []
    for start, columns in _blocks(X if rows is None else rows):
        blocks.append(np.full((*shape, columns.shape[1]), far**2))
        _insert_all(X, y, columns, start if rows is None else len(X), blocks[-1])
    return np.sqrt(np.concatenate(blocks, axis=2))


def _blocks(rows: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Runs of rows that fit in the cache, transposed, each with the index of its first."""
    step = min(max(_CACHED_VALUES // rows.shape[1], 64), 512)
    for start in range(0, len(rows), step):
        yield start, np.ascontiguousarray(rows[start : start + step].T)


@kernel
def _from_point(x: np.ndarray, columns: np.ndarray, out: np.ndarray) -> None:
    """Squared distances from `x` to many points at once, four features to a pass."""
    for j in range(len(out)):
        out[j] = 0.0
    for quad in range(len(x) // 4):
        f = 4 * quad
        a, b, c, d = x[f], x[f + 1], x[f + 2], x[f + 3]
        for j in range(len(out)):
            first = (a - columns[f, j]) ** 2 + (b - columns[f + 1, j]) ** 2
            out[j] += first + (c - columns[f + 2, j]) ** 2 + (d - columns[f + 3, j]) ** 2
    for f in range(len(x) // 4 * 4, len(x)):
        a = x[f]
        for j in range(len(out)):
            out[j] += (a - columns[f, j]) ** 2


@kernel
def _all_pairs(A: np.ndarray, columns: np.ndarray) -> np.ndarray:
    out = np.empty((len(A), columns.shape[1]))
    for i in range(len(A)):
        _from_point(A[i], columns, out[i])
    return out


@kernel
def _insert_all(
    X: np.ndarray, y: np.ndarray, columns: np.ndarray, first: int, lists: np.ndarray
) -> None:
    """Sift each case into every point's sorted list for its class, without a branch.

    Case `first + j` is point j itself, and is kept out of that point's lists.
    """
    squares = np.empty(columns.shape[1])
    for i in range(len(X)):
        _from_point(X[i], columns, squares)
        if 0 <= i - first < len(squares):
            squares[i - first] = np.inf
        label = y[i]
        for place in range(lists.shape[1]):
            for j in range(len(squares)):
                held, new = lists[label, place, j], squares[j]
                lists[label, place, j] = new if new < held else held
                squares[j] = held if held > new else new
