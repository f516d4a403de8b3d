"""The words of a report: names, claims, and the methods."""
