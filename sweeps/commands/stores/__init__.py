"""Getting things out of a finished store: its best model, a supplement, and free disk."""
