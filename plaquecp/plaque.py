"""A standardized plaque: what every feature is a function of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plaquecp.errors import InputError
from plaquecp.scan import Region

MAX_SIDE = 4096
MAX_BOX = 5_000_000  # Keeps a worker under 500 MB.


def check_size(height: int, width: int) -> None:
    if max(height, width) > MAX_SIDE or height * width > MAX_BOX:
        raise InputError(
            f"the plaque would be measured at {width} x {height} pixels, past the limit of"
            f" {MAX_SIDE} a side and {MAX_BOX:,} in all; check its outline and its scale"
        )


@dataclass(frozen=True, eq=False)
class Surroundings:
    """8-bit pixels of a box around a plaque, with masks of the same size."""

    pixels: np.ndarray
    px_per_mm: float
    """Assumed, where the scan has no scale."""
    outline: np.ndarray
    shown: np.ndarray
    """What lies in the scanned field and in no other plaque."""
    overlay: np.ndarray | None
    lumen: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Plaque:
    """8-bit pixels under a mask. Both are cropped to the mask, and the outside is blanked."""

    pixels: np.ndarray
    mask: np.ndarray
    px_per_mm: float | None = None
    overlay: np.ndarray | None = None
    """Pixels that color or marks hide. They count for size and shape, but have no gray level."""
    lumen_edge: np.ndarray | None = None
    """The pixels of the rim that face the lumen, where a lumen is marked."""
    surroundings: Callable[[], Surroundings | None] | None = None
    """Looks outside the mask, as only the family `around` may. There is nothing for a cut-out."""

    @classmethod
    def dot(cls) -> "Plaque":
        """The smallest plaque: measuring it gives the names of the features."""
        return cls(np.zeros((1, 1), np.uint8), np.ones((1, 1), bool))

    def __post_init__(self) -> None:
        if self.pixels.dtype != np.uint8 or self.mask.dtype != bool or self.mask.ndim != 2:
            raise InputError("a plaque needs 8-bit pixels and a boolean 2D mask")
        if self.pixels.shape != self.mask.shape:
            raise InputError("a plaque's pixels and mask must have one size")
        region = Region.of(self.mask)
        if region is None:
            raise InputError("the outline holds no pixel")
        check_size(*region.mask.shape)
        object.__setattr__(self, "mask", region.mask)
        for name in ("overlay", "lumen_edge"):
            if (layer := getattr(self, name)) is not None:
                object.__setattr__(self, name, layer[region.box] & region.mask)
        if self.overlay is not None and not self.tissue.any():
            raise InputError("color or marks hide the whole plaque")
        object.__setattr__(
            self,
            "pixels",
            np.multiply(self.pixels[region.box], self.tissue.view(np.uint8), order="C"),
        )

    @cached_property
    def tissue(self) -> np.ndarray:
        """The pixels whose gray levels are measured."""
        return self.mask if self.overlay is None else self.mask & ~self.overlay
