"""Running trials through Ray Tune, and mirroring them to MLflow."""
