"""What fills the sections of a report: results in, tables and figures out."""
