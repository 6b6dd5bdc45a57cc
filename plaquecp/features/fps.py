"""Ring and wedge sums of the Fourier power spectrum (Weszka, Dyer and Rosenfeld, 1976)."""

from functools import lru_cache

import cv2
import numpy as np

from plaquecp.compiled import kernel
from plaquecp.features.bridging import bridged
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings

ANGLES = (0, 45, 90, 135)


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """Split the variance by frequency and by direction."""
    pixels, area = bridged(plaque), np.count_nonzero(plaque.mask)
    rows, columns = (
        1 << (max(side, settings.fps_min_size) - 1).bit_length() for side in pixels.shape
    )
    padded = np.zeros((rows, columns))
    _center(pixels, plaque.mask, cv2.sumElems(pixels)[0] / area, padded)
    parts = cv2.dft(padded, padded, nonzeroRows=len(pixels)).ravel()
    starts, weights = _bins(rows, columns, settings.fps_ring_edges)
    sums = np.empty(len(starts) - 1)
    _sum_squares(parts, starts, sums)
    power = weights @ sums / (area * rows * columns)
    names = [f"ring_{ring + 1}" for ring in range(len(settings.fps_ring_edges) + 1)]
    return dict(zip(names + [f"wedge_{angle}" for angle in ANGLES], power.tolist(), strict=True))


@kernel
def _center(pixels: np.ndarray, mask: np.ndarray, mean: float, padded: np.ndarray) -> None:
    for row in range(pixels.shape[0]):
        for column in range(pixels.shape[1]):
            padded[row, column] = (pixels[row, column] - mean) * mask[row, column]


@kernel
def _sum_squares(parts: np.ndarray, starts: np.ndarray, sums: np.ndarray) -> None:
    for stretch in range(len(sums)):
        total = 0.0
        for at in range(np.uint64(starts[stretch]), np.uint64(starts[stretch + 1])):
            total += parts[at] * parts[at]
        sums[stretch] = total


@lru_cache(maxsize=32)
def _bins(rows: int, columns: int, edges: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Cut OpenCV's packed spectrum into stretches that lie in one ring and one wedge.

    Returns where each starts and the last ends, and its weight in each sum. A row holds a real and
    an imaginary part for each frequency across, but one number for the first and the last. Those
    two columns hold their parts in the same way downward.
    """
    across = np.fft.rfftfreq(columns)
    is_end = (across == 0) | (across == 0.5)
    starts, kinds = [], []
    band = 256  # Rows at a time, to bound memory.
    for top in range(0, rows, band):
        row = np.arange(top, min(top + band, rows))[:, None]
        down = np.where(is_end, (row + 1) // 2 / rows, np.fft.fftfreq(rows)[row])
        mirrored = ~is_end | ((down > 0) & (down < 0.5))  # These stand for the other half too.
        squared = across**2 + down**2
        ring = np.searchsorted(np.square([0, *edges]), squared)
        wedge = np.rint(np.arctan2(down, across) * (4 / np.pi)).astype(int) % 4 + 1
        wedge *= (ring > 1) & (squared < 0.25)
        kind = ((ring * 5 + wedge) * 2 + mirrored).ravel()
        changes = np.flatnonzero(np.diff(kind, prepend=-1))
        line, frequency = np.divmod(changes, len(across))
        starts.append((top + line) * columns + np.maximum(2 * frequency - 1, 0))
        kinds.append(kind[changes])
    kind = np.concatenate(kinds)
    in_ring = kind // 10 == np.arange(1, len(edges) + 2)[:, None]
    in_wedge = kind // 2 % 5 == np.arange(1, 5)[:, None]
    weights = np.vstack([in_ring, in_wedge]) * (1.0 + kind % 2)
    return np.concatenate([*starts, [rows * columns]]), weights
