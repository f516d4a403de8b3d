"""A grammar as arrays, and the compiled search over it."""
