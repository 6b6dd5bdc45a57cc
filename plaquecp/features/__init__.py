"""The feature families: one file each, listed in `registry`."""
