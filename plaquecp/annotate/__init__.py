"""The page on which scans are outlined, and its local server."""
