"""`biaffine` and `span` beside their peers."""
