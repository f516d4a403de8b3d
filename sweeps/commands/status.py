"""`status`: how far a store has got with its study, and what that has cost."""

from pathlib import Path

from ...infra.store.contents import Store
from ..analysis.stages import plan_so_far
from ..plan.completion import Status, status_of
from ..plan.plan import Plan


def status(out: str | Path) -> Status:
    store = Store.open(out)
    return status_of(plan_so_far(Plan.load(store), store), store)
