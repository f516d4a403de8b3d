"""From counts to estimates, tests and verdicts."""
