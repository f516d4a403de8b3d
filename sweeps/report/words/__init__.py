"""The sentences of a report: names, claims, headlines and the methods."""
