"""A constituency parser that scores spans, then labels the chosen ones."""
