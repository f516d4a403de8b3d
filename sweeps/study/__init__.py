"""From a study file to its plan."""
