"""Scoring the files that any parser wrote, for `score` and `compare`."""
