"""`report`: the report again, from what a store holds."""

import errno
from collections.abc import Mapping
from pathlib import Path

from ...datasets.text import user_path
from ...infra.errors import InputError
from ...infra.store.contents import Store
from ..analysis.study_results import read_study_results
from ..plan.plan import Plan
from ..plan.stored_items import StoredItems
from ..report.build import LISTING, Report, write_report, write_store_report


def report(
    out: str | Path,
    to: str | Path | None = None,
    all_figures: bool = False,
    *,
    constructions: Mapping[str, str] | None = None,
    examples: bool = True,
    slices: bool = True,
) -> Report:
    """Rebuilds the report from whatever is finished, also while a sweep runs.

    With `to`, it goes into that folder, and the store is only read. `constructions` are
    patterns by name, which add slices. Without `examples`, no sentence of the corpus is shown.
    """
    store = Store.open(out)
    plan = Plan.load(store)
    items = StoredItems(plan, store, constructions, examples=examples, writes=to is None)
    records = items if slices else None
    if to is not None:
        folder = user_path(to).resolve()
        if "://" in str(to) or (any(folder.glob("*")) and not (folder / LISTING).exists()):
            remedy = "Give --to a new or empty folder, or one that holds a report."
            raise InputError("cannot take the report", remedy, to)
        return write_report(read_study_results(plan, store, records), folder, all_figures)
    try:
        return write_store_report(plan, store, records, all_figures)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        cause = f"cannot be used for the report ({error.strerror})"
        remedy = "Write the report elsewhere, with --to FOLDER."
        raise InputError(cause, remedy, error.filename or out) from None
