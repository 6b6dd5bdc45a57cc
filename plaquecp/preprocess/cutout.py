"""The outline of a plaque that has no outline file."""

import numpy as np

from plaquecp.errors import InputError
from plaquecp.scan import Region, Scan


def find_outline(scan: Scan, mode: str = "auto") -> Region:
    """Find the plaque on a blank background."""
    if mode == "whole":
        return Region(0, 0, np.ones(scan.shape, bool))
    region = Region.of(scan.gray() > 0) if mode == "nonzero" else None
    if region is None:
        raise InputError("no outline")
    return region
