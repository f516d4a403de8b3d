"""What differs between the kinds of tree when a score is taken apart into slices."""
