"""The answer: the first screen, and the tables and figures that a paper would print."""
