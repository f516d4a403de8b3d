"""One module a command, and what the terminal shows."""
