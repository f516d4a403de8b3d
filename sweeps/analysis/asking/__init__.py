"""Which questions a plan asks, and of which scores. Nothing here needs a result."""
