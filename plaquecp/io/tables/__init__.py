"""Reading sheets and writing tables."""
