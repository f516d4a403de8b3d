"""What MLflow is told of a store, and keeping the two the same."""
