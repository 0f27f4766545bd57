"""Statistics for model cards."""
