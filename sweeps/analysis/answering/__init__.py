"""From a topic and its results to an estimate, and from a family of estimates to findings."""
