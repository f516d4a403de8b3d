"""The report: tables and figures from results, for the terminal, a page and a paper."""
