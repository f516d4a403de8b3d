"""Exact search over scores of word pairs, on arrays."""
