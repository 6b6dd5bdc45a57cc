"""Resampling a plaque on a grid that starts at the corner of its bounding box."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from plaquecp.plaque import check_size
from plaquecp.preprocess.nearest import nearest_inside
from plaquecp.scan import Scale


@dataclass(frozen=True)
class Grid:
    """New pixels over a box of `shape`, `zoom` times as dense (down, across)."""

    shape: tuple[int, ...]
    zoom: tuple[float, ...]

    @classmethod
    def between(cls, shape: tuple[int, ...], scale: Scale, px_per_mm: float) -> "Grid":
        # A scale that a file stores to six digits still counts as the same.
        zoom = [
            1.0 if math.isclose(px_per_mm, own, rel_tol=1e-6) else px_per_mm / own for own in scale
        ]
        grid = cls(shape, (zoom[1], zoom[0]))
        check_size(*grid.size)
        return grid

    @property
    def size(self) -> list[int]:
        return [
            math.ceil(round(n * zoom, 6)) for n, zoom in zip(self.shape, self.zoom, strict=True)
        ]

    def levels(self, pixels: np.ndarray, tissue: np.ndarray) -> np.ndarray:
        """Bicubic, with every pixel outside `tissue` replaced by the nearest one inside."""
        if self.zoom == (1, 1):
            return pixels
        if tissue.all():
            filled = np.pad(pixels, self._margin, "edge")
        else:
            filled = pixels[tissue].take(nearest_inside(self._padded(tissue))[1])
        smooth = self._resized(filled, Image.Resampling.BICUBIC)
        return np.clip(smooth + 0.5, 0, 255).astype(np.uint8)

    def mask(self, mask: np.ndarray, at_least: float = 0.5) -> np.ndarray:
        """The new pixels that `mask` covers by `at_least` that much."""
        if self.zoom == (1, 1):
            return mask
        return self._resized(self._padded(mask), Image.Resampling.BILINEAR) >= at_least

    def sampled(self, mask: np.ndarray) -> np.ndarray:
        """`mask` interpolated at each new pixel's center: quick, but thin parts may vanish."""
        (height, width), (down, across), margin = self.size, self.zoom, self._margin
        padded = cv2.copyMakeBorder(mask.view(np.uint8), 0, margin, 0, margin, cv2.BORDER_REPLICATE)
        resized = cv2.resize(padded, None, None, across, down, cv2.INTER_LINEAR_EXACT)
        return resized[:height, :width] > 0

    @property
    def _margin(self) -> int:
        """Room for the bicubic kernel, which widens when it shrinks, and for the last pixel."""
        return math.ceil(3 / min(1, *self.zoom))

    def _padded(self, mask: np.ndarray) -> np.ndarray:
        margin = self._margin
        padded = np.zeros([side + 2 * margin for side in mask.shape], bool)
        padded[margin:-margin, margin:-margin] = mask
        return padded

    def _resized(self, padded: np.ndarray, method: Image.Resampling) -> np.ndarray:
        (height, width), margin = self.size, self._margin
        box = margin, margin, margin + width / self.zoom[1], margin + height / self.zoom[0]
        picture = Image.fromarray(padded.astype(np.float32))
        return np.asarray(picture.resize((width, height), method, box))
