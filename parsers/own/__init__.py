"""A user's own parser as an architecture: a Python class, or a pair of command lines."""
