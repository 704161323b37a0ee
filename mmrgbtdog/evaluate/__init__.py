"""Scoring models against labels or simulated truth, and the tables of results that `tools/` prints."""
