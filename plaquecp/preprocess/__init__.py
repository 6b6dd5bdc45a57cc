"""From a scan and an outline to a standardized plaque."""
