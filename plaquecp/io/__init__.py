"""File formats, and finding a study's files."""
