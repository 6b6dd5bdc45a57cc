"""A study in, a feature table out."""
