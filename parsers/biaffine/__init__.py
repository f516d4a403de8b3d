"""A biaffine dependency parser, after Dozat and Manning (2017)."""
