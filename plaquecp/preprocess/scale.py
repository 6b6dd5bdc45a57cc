"""The scale that applies to a plaque."""

import numpy as np

from plaquecp.scan import Region, Scale, Scan

_HELD = 0.75


def scale_of(scan: Scan, region: Region, given: float | None = None) -> Scale | None:
    """`given` pixels per mm across, with the pixels' own shape, or else the scan's own scale."""
    own = _own_scale(scan, region)
    if given is None:
        return own
    aspect = own[0] / own[1] if own and scan.aspect == 1 else scan.aspect
    return float(given), given / aspect


def _own_scale(scan: Scan, region: Region) -> Scale | None:
    """The first scale whose parts of `scan` hold three quarters of `region`."""
    held: dict[Scale, np.ndarray] = {}
    for (rows, columns), scale in scan.scales:
        size = rows.stop - rows.start, columns.stop - columns.start
        part = Region(rows.start, columns.start, np.broadcast_to(True, size)).within(region.box)
        held[scale] = part | held.get(scale, False)
        if held[scale][region.mask].mean() >= _HELD:
            return scale
    return None
