"""What the two neural dependency parsers share."""
