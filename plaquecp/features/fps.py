"""Ring and wedge sums of the Fourier power spectrum (Weszka, Dyer and Rosenfeld, 1976)."""

from functools import lru_cache

import cv2
import numpy as np

from plaquecp.features.bridging import bridged
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings

ANGLES = (0, 45, 90, 135)


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """Split the variance by frequency and by direction."""
    pixels, area = bridged(plaque), np.count_nonzero(plaque.mask)
    height, width = pixels.shape
    rows, columns = (
        1 << (max(side, settings.fps_min_size) - 1).bit_length() for side in (height, width)
    )
    centered = pixels - cv2.sumElems(pixels)[0] / area
    centered *= plaque.mask
    spectrum = np.zeros((rows, columns // 2 + 1), complex)
    np.fft.rfft(centered, columns, out=spectrum[:height])
    np.fft.fft(spectrum, axis=0, out=spectrum)
    parts = spectrum.view(float).ravel()
    starts, weights = _bins(rows, columns, settings.fps_ring_edges)
    power = weights @ np.add.reduceat(np.square(parts, out=parts), starts) / (area * rows * columns)
    names = [f"ring_{ring + 1}" for ring in range(len(settings.fps_ring_edges) + 1)]
    return dict(zip(names + [f"wedge_{angle}" for angle in ANGLES], power, strict=True))


@lru_cache(maxsize=32)
def _bins(rows: int, columns: int, edges: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Cut half a spectrum into stretches that lie in one ring and one wedge.

    Returns where each starts, among real and imaginary parts, and its weight in each sum.
    """
    across = np.fft.rfftfreq(columns)
    mirrored = (across > 0) & (across < 0.5)  # These stand for the other half too.
    starts, kinds = [], []
    band = 256  # Rows at a time, to bound memory.
    for top in range(0, rows, band):
        down = np.fft.fftfreq(rows)[top : top + band, None]
        squared = across**2 + down**2
        ring = np.searchsorted(np.square([0, *edges]), squared)
        wedge = np.rint(np.arctan2(down, across) * (4 / np.pi)).astype(int) % 4 + 1
        wedge *= (ring > 1) & (squared < 0.25)
        kind = ((ring * 5 + wedge) * 2 + mirrored).ravel()
        changes = np.flatnonzero(np.diff(kind, prepend=-1))
        starts.append(2 * (changes + top * len(across)))
        kinds.append(kind[changes])
    kind = np.concatenate(kinds)
    in_ring = kind // 10 == np.arange(1, len(edges) + 2)[:, None]
    in_wedge = kind // 2 % 5 == np.arange(1, 5)[:, None]
    return np.concatenate(starts), np.vstack([in_ring, in_wedge]) * (1.0 + kind % 2)
