"""From results to tests, findings and rankings. Nothing here knows how a report looks."""
