"""Estimators for any number of groups, under repeated halves or splits, and their power."""
