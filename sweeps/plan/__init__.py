"""A study's trials, and what a store holds of them."""
