"""What differs between dependency and constituency trees, and the one way to fit a model."""
