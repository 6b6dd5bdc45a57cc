"""Learning algorithms that know nothing of p-values or plaques."""
