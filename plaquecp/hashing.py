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
