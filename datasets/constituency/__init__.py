"""Readers and transforms behind `datasets.trees`."""
