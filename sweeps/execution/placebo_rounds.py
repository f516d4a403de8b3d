"""Runs placebo draws a few at a time, and stops them once no verdict can change."""

from collections.abc import Iterator

from ...infra.store.contents import Store
from ..analysis.placebos import settled
from ..analysis.study_results import read_study_results
from ..designs.table import DESIGNS
from ..plan.completion import missing_trials
from ..plan.plan import Plan
from ..plan.trial import Trial

DRAWS_PER_ROUND = 4


def rounds_of(plan: Plan, store: Store) -> Iterator[list[Trial]]:
    """The missing trials, in batches that must each end before the next is asked for.

    A plan that cannot stop early is one batch. A trial that failed is not offered again.
    """
    offered: set[str] = set()
    while missing := [t for t in missing_trials(plan, store) if t.key not in offered]:
        if _may_stop(plan):
            first = _first_rounds(missing)
            missing = [t for t in missing if _round(t) == first[t.axes["treebank"]]]
        offered |= {trial.key for trial in missing}
        yield missing
        stop_settled_draws(plan, store)


def stop_settled_draws(plan: Plan, store: Store) -> None:
    """Enters in the plan, and saves, the last draw of each treebank that needs no more.

    Only between rounds, so that an interrupted sweep stops where an undisturbed one does.
    """
    if not _may_stop(plan):
        return
    missing = missing_trials(plan, store)
    first, keys = _first_rounds(missing), {trial.key for trial in missing}
    begun = {(t.axes["treebank"], _round(t)) for t in plan.trials if t.key not in keys}
    between = {name: n for name, n in first.items() if n > 1 and (name, n) not in begun}
    if between:
        for name, is_settled in settled(read_study_results(plan, store)).items():
            if is_settled and name in between:
                plan.last_draws[name] = (between[name] - 1) * DRAWS_PER_ROUND
        plan.save(store)


def _may_stop(plan: Plan) -> bool:
    drawn = any(trial.axes.get("placebo") for trial in plan.trials)
    return drawn and DESIGNS[plan.design].stops_placebos_early


def _round(trial: Trial) -> int:
    """Counted from 1. The real labels run in the first."""
    return max(1, -(-trial.axes.get("placebo", 0) // DRAWS_PER_ROUND))


def _first_rounds(trials: list[Trial]) -> dict[str, int]:
    latest_first = sorted(trials, key=_round, reverse=True)
    return {trial.axes["treebank"]: _round(trial) for trial in latest_first}
