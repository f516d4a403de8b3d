"""`sync`: MLflow brought up to date with the store."""

from pathlib import Path

from ...infra.store.contents import Store
from ...infra.tracking.client import mirroring
from ..execution.mirroring.mirror import Mirror
from ..plan.plan import Plan
from ..report.build import fetch_report


def sync(out: str | Path) -> str | None:
    """Makes MLflow agree with the store; if that fails, returns the cause and its remedy."""
    store = Store.open(out)
    with mirroring(store):
        plan = Plan.load(store)
        if store.is_remote:
            fetch_report(store)
        return Mirror(plan, store).finish()
