"""Moved to `plaquecp.api.measures`."""

from plaquecp.api.measures import MEASURES, measure_of

__all__ = ["MEASURES", "measure_of"]
