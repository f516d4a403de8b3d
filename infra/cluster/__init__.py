"""Ray: starting it, joining it and checking its nodes."""
