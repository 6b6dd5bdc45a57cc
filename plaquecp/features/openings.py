"""Openings by ever larger diamonds, at a cost of about log2(n) passes for radius n.

A diamond grows by any step up to its radius when it is stamped at the four points that far away.
The image is one flat array, and each pass covers only the stretch that can hold anything.
"""

import cv2
import numpy as np

from plaquecp.compiled import kernel


def gray_volumes(image: np.ndarray, largest: int) -> np.ndarray:
    """The sum of the levels of the openings of radius 0 to `largest`. The outside is 0."""
    return _volumes(image, largest, np.array([0xFF], np.uint8))[0]


def binary_areas(layers: list[np.ndarray], largest: int) -> np.ndarray:
    """The areas of the openings of disjoint boolean `layers`, as `[layer, radius]`.

    Each layer is one bit of a shared image. Disjoint layers stay so, and so a maximum dilates all.
    """
    bits = (1 << np.arange(len(layers))).astype(np.uint8)
    image = np.zeros(layers[0].shape, np.uint8)
    for layer, bit in zip(layers, bits, strict=True):
        image |= layer.view(np.uint8) * bit
    return _volumes(image, largest, bits) // bits[:, None]


def _volumes(image: np.ndarray, largest: int, bits: np.ndarray) -> np.ndarray:
    margin = min(largest, min(image.shape) // 2) // 2 + 2  # The longest step, and then some.
    framed = cv2.copyMakeBorder(image, margin, margin, 0, 1, cv2.BORDER_CONSTANT, value=(0,))
    volumes = np.zeros((len(bits), largest + 1), np.int64)
    spare = np.zeros((2, framed.size), np.uint8)
    _open(framed.ravel(), spare[0], spare[1], framed.shape[1], bits, volumes)
    return volumes


@kernel
def _open(
    eroded: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    width: int,
    bits: np.ndarray,
    volumes: np.ndarray,
) -> None:
    """Fill `volumes`. The buffers `first` and `second` are all 0 at the start of each radius."""
    start, stop = width, len(eroded) - width
    for radius in range(volumes.shape[1]):
        if radius:
            _erode(eroded, first, width, start, stop, len(bits) > 1)
            _clear(eroded[start:stop])
            eroded, first = first, eroded
        while start < stop and not eroded[start]:
            start += 1
        while start < stop and not eroded[stop - 1]:
            stop -= 1
        if start == stop:
            return
        opened, reach = eroded, 0
        while reach < radius:
            step = max(1, min(reach, radius - reach))
            reach += step
            _dilate(opened, first, width, start - reach * width, stop + reach * width, step)
            opened, first, second = first, second, first
        low, high = start - radius * width, stop + radius * width
        for layer in range(len(bits)):
            if radius == 0 or volumes[layer, radius - 1]:
                volumes[layer, radius] = _sum(opened[low:high], bits[layer])
        _clear(first[low:high])
        _clear(second[low:high])


@kernel
def _erode(
    source: np.ndarray, target: np.ndarray, width: int, start: int, stop: int, bitwise: bool
) -> None:
    up, row, down = source[start - width :], source[start - 1 :], source[start + width :]
    result = target[start:stop]
    if bitwise:
        for at in range(len(result)):
            result[at] = up[at] & row[at] & row[at + 1] & row[at + 2] & down[at]
    else:
        for at in range(len(result)):
            result[at] = min(up[at], row[at], row[at + 1], row[at + 2], down[at])


@kernel
def _dilate(
    source: np.ndarray, target: np.ndarray, width: int, start: int, stop: int, step: int
) -> None:
    up, down = source[start - step * width :], source[start + step * width :]
    left, center, right = source[start - step :], source[start:], source[start + step :]
    result = target[start:stop]
    for at in range(len(result)):
        result[at] = max(up[at], left[at], center[at], right[at], down[at])


@kernel
def _sum(image: np.ndarray, bits: int) -> int:
    total = np.uint32(0)  # Holds 255 times the largest plaque, and vectorizes.
    for at in range(len(image)):
        total = np.uint32(total + (image[at] & bits))
    return np.int64(total)  # type: ignore[return-value]


@kernel
def _clear(image: np.ndarray) -> None:
    for at in range(len(image)):
        image[at] = 0
