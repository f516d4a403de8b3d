"""Tables and figures as data, and the one writer of each."""
