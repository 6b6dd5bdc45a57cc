"""The scale that applies to a plaque."""

from plaquecp.scan import Region, Scale, Scan


def scale_of(scan: Scan, region: Region) -> Scale | None:
    """The scale of the calibrated part of `scan` that holds `region`."""
    return next((scale for box, scale in scan.scales if region.within(box).any()), None)
