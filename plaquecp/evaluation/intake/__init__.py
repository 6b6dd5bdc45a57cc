"""Making sense of a feature table and its label sheet: who, when, which label, which columns."""
