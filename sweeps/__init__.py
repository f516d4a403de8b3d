"""What to run, and the way in: studies, plans, trials, reports and commands."""
