"""Content hashes, which stand in for chance wherever rows are ordered, picked or split.

Saved models are refitted on loading, so a change here changes their p-values.
"""

import numpy as np


def mix(keys: np.ndarray) -> np.ndarray:
    """Scramble 64-bit keys into others that look unrelated (the SplitMix64 step)."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys ^= keys >> np.uint64(shift)
        keys *= np.uint64(factor)
    keys ^= keys >> np.uint64(31)
    return keys


def row_keys(X: np.ndarray) -> np.ndarray:
    """A key per row. Rows with the same values, missing ones included, get the same key."""
    bits = np.where(np.isnan(X), np.inf, X + 0.0).view(np.uint64)  # One NaN, one zero.
    bits ^= mix(np.arange(X.shape[1], dtype=np.uint64))
    return mix(bits).sum(axis=1)


def steady_keys(X: np.ndarray) -> np.ndarray:
    """As `row_keys`, but noise in the last digits all but never changes a key.

    Each row is summed up in one smooth number, whose cell on a fine grid is hashed. Different
    rows that share a cell are told apart by their order within it.
    """
    _, first, kind = np.unique(row_keys(X), return_index=True, return_inverse=True)
    weights = 0.5 + mix(np.arange(X.shape[1], dtype=np.uint64)) / 2.0**64
    levels = np.arcsinh(np.nan_to_num(X[first], nan=-777.0)) @ weights / np.sqrt(X.shape[1])
    cells = np.rint(levels * 2**18).astype(np.int64)
    return mix(mix(cells.view(np.uint64)) + places(cells, levels).astype(np.uint64))[kind]


def deal(keys: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shuffle each owner's items by content; give each item's place, and a key per owner.

    The shuffle depends on all of an owner's items, so a common item is not always first or last.
    """
    owner_keys = np.zeros(owners.max() + 1, np.uint64)
    np.add.at(owner_keys, owners, mix(keys))
    return places(owners, mix(keys + owner_keys[owners])), owner_keys


def places(owners: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each item's place, from 0, among its owner's items in the order of `keys`."""
    order = np.lexsort((keys, owners))
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    return place
