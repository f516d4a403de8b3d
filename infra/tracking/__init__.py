"""MLflow: its records and its UI."""
