"""The regions that a mask holds."""

import numpy as np

from plaquecp.scan import Region


def mask_regions(mask: np.ndarray) -> dict[str, Region]:
    """The regions of a mask."""
    region = Region.of((mask if mask.ndim == 2 else mask[..., 0]) > 0)
    return {"": region} if region else {}
