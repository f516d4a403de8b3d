"""Dated places for `run --fresh`, and the baseline that a rerun is held against."""

import re
from datetime import UTC, datetime
from pathlib import Path

from ...infra.errors import InputError
from ...infra.store.contents import PLAN, Store
from ...infra.store.places import below
from ..analysis.stages import plan_so_far
from ..plan.completion import missing_trials
from ..plan.plan import Plan

_DATED = re.compile(r"\d{4}-\d\d-\d\dT\d{6}Z")


def dated_store(parent: Store) -> Store:
    store = Store(below(parent.location, f"{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}"))
    if store.exists():
        raise InputError("another fresh run began this second", "Try again.", store.location)
    return store


def baseline_store(baseline: str | Path, out: Store, fresh: bool) -> Store | None:
    """A store, or the newest finished one among its dated places.

    None for a schedule's first run, where the baseline is the place that is about to be filled.
    """
    given = Store(baseline)
    if given.exists():
        if given.location == out.location and not fresh:
            raise InputError("the baseline is the output itself", "Add --fresh.", given.location)
        Plan.load(Store.open(given.location))  # refused now, not after all the training
        return given
    for name in sorted(filter(_DATED.fullmatch, given.place.listing()), reverse=True):
        store = Store(below(given.location, name))
        # A resumed place is no baseline for itself, nor is one cut off before it had a plan.
        if (store.location == out.location and not fresh) or store.get_json(PLAN) is None:
            continue
        if not missing_trials(plan_so_far(Plan.load(Store.open(store.location)), store), store):
            return store
    if fresh and given.location == out.location:
        return None
    remedy = "Give the --out of an earlier run."
    raise InputError("holds no finished run to be the baseline", remedy, given.location)
