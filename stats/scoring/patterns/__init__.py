"""Constructions: patterns in a subset of Grew's request language, and the words they find."""
