"""Finding a study's cases, and pairing scans with their outlines."""
