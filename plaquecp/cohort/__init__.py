"""From tables and sheets to patients, plaques, predictors and outcomes."""
