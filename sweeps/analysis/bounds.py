"""The least and the most that a study in stages may still have to run, for `--dry-run`."""

import dataclasses
from collections.abc import Callable
from typing import Any

from ..plan.axes import Cell
from ..plan.estimate import seconds_of
from ..plan.plan import Plan
from ..plan.results import planned_points, point_of
from ..plan.scores import Scores
from ..plan.trial import Trial
from .stages import Results, draws_so_far, stage_of, stops_draws
from .tuning import Tuning


def bounds(plan: Plan, results: Results) -> tuple[Plan, Plan]:
    """As if the cheapest candidates won and this stage were the last; and the opposite."""
    stage = stage_of(plan, results)
    if not (pending := stage.pending(results)):
        return stage.plan, stage.plan
    tuning = Tuning(plan, Scores.of(planned_points(plan)))
    searching = {tuning.system_of(point_of(trial)) for trial in pending if trial.is_candidate}
    won = {(tuning.system_of(p), tuning.values_of(p)) for p in map(point_of, stage.plan.tested)}
    options: dict[Cell, dict[Cell, list[Trial]]] = {}
    for trial in plan.tested:
        system, values = tuning.system_of(point := point_of(trial)), tuning.values_of(point)
        if system in searching or (system, values) in won:
            options.setdefault(system, {}).setdefault(values, []).append(trial)

    def with_winners(end: Callable[..., Any]) -> Plan:
        winners = (end(own.values(), key=_seconds) for own in options.values())
        trials = [*plan.candidates, *(trial for own in winners for trial in own)]
        return dataclasses.replace(plan, trials=trials, last_draws=stage.plan.last_draws)

    least = with_winners(min)
    if plan.staged:
        least = least.with_runs(stage.plan.runs, look=0)
    if stops_draws(plan):
        least = dataclasses.replace(least, last_draws=least.last_draws | draws_so_far(pending))
    return least, with_winners(max)


def _seconds(trials: list[Trial]) -> float:
    return sum(seconds_of(trial) or 0.0 for trial in trials)
