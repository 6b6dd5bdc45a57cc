"""The level of full white."""

from plaquecp.scan import Scan


def white_level(scan: Scan) -> float:
    """The level that stands for 255."""
    return scan.white or 255.0
