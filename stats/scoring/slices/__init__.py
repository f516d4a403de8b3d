"""Slices of a test set: its words or brackets by kind, and what each model made of each."""
