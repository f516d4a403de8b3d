"""The formats of constituency trees, and the transforms behind `readers.trees`."""
