"""The outside world: errors, settings, Ray, the store and MLflow."""
