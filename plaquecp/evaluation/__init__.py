"""From feature tables to cohorts, models, protocols and metrics."""
