"""Finding color that is not tissue."""

import numpy as np

from plaquecp.scan import Region, Scan


def colored_pixels(scan: Scan, region: Region) -> np.ndarray | None:
    """The strongly colored pixels of `region`; None if there are none."""
    if scan.pixels.ndim == 2:
        return None
    colored = (np.ptp(scan.pixels[region.box], axis=2) > 48) & region.mask
    return colored if colored.any() else None
