"""`report`: the report again, from what a store holds."""

from pathlib import Path

from ...infra.store.contents import Store
from ..plan.plan import Plan
from ..report.build import Report, write_store_report


def report(out: str | Path) -> Report:
    """Rebuilds the report from whatever is finished, also while a sweep runs."""
    store = Store.open(out)
    return write_store_report(Plan.load(store), store)
