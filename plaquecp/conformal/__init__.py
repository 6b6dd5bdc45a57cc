"""Conformal prediction: p-values once, then one file per nonconformity measure."""
