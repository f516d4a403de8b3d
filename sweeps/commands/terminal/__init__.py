"""What the terminal shows: plans, tables, and a report's answer."""

from .plan import show_data, show_plan
from .report import show_constructions, show_report, show_status, status_line
from .tables import plain_console, show_tables

__all__ = [
    "plain_console",
    "show_constructions",
    "show_data",
    "show_plan",
    "show_report",
    "show_status",
    "show_tables",
    "status_line",
]
