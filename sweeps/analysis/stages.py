"""Which trials come next: a search's winners, a round of placebo draws, or more runs.

A saved plan lists every trial that its study could need, and never changes. How far the study has
come follows from the results alone, so a killed sweep goes on just where an undisturbed one would.
"""

import dataclasses
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ...infra.store.contents import Store
from ..designs.table import DESIGNS
from ..plan.completion import is_done
from ..plan.plan import Plan
from ..plan.results import Result, planned_points, point_of, read_results
from ..plan.scores import Scores
from ..plan.trial import Part, Trial
from .aims import Aims, aims_of
from .hypotheses import primary_hypotheses
from .measure import measure
from .outlook import outlooks
from .placebos import settled
from .primary import primary_findings
from .shared_text import SharedText
from .tuning import Tuning

DRAWS_PER_ROUND = 4


class Results:
    """What a store holds, read when a stage asks for it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._ended: set[tuple[str, ...]] = set()

    def pending(self, trials: Iterable[Trial]) -> list[Trial]:
        """Those that are neither done nor failed. A failure holds up no stage."""
        unknown = [trial for trial in trials if _work_of(trial) not in self._ended]
        for trial, ended in zip(unknown, self._store.each(self._has_ended, unknown), strict=True):
            if ended:
                self._ended.add(_work_of(trial))
        return [trial for trial in unknown if _work_of(trial) not in self._ended]

    def read(self, plan: Plan, part: Part) -> list[Result]:
        return read_results(plan, self._store, part)

    def _has_ended(self, trial: Trial) -> bool:
        return is_done(trial, self._store) or self._store.trial(trial.key).failure() is not None


def _work_of(trial: Trial) -> tuple[str, ...]:
    return trial.key, *(evaluation.key for evaluation in trial.evaluations)


@dataclass(frozen=True)
class Stage:
    plan: Plan
    """The study as far as it has come: with one candidate of each search, and no later runs."""
    waiting: Collection[str] = ()
    """The keys of its trials that must wait for other trials' results."""
    lost: Collection[str] = ()
    """The keys of those that will never run, as all candidates of their search have failed."""

    def pending(self, results: Results, plan: Plan | None = None) -> list[Trial]:
        trials = (plan or self.plan).distinct_trials()
        return results.pending(trial for trial in trials if trial.key not in self.lost)


def next_trials(plan: Plan, results: Results) -> list[Trial]:
    """All that can run now. Ask again when some have ended; none at all ends the study."""
    stage = stage_of(plan, results)
    return [trial for trial in stage.pending(results) if trial.key not in stage.waiting]


def stage_of(plan: Plan, results: Results) -> Stage:
    stage = _winners(plan, results) if plan.candidates else Stage(plan)
    if stops_draws(plan):
        return _placebo_rounds(stage, results)
    return _looks(stage, results) if plan.staged and plan.look is None else stage


def plan_so_far(plan: Plan, store: Store) -> Plan:
    """What `status`, the report and MLflow speak of."""
    return stage_of(plan, Results(store)).plan


def has_stages(plan: Plan) -> bool:
    return bool(plan.candidates or plan.staged) or stops_draws(plan)


def stops_draws(plan: Plan) -> bool:
    drawn = any(trial.axes.get("placebo") for trial in plan.trials)
    return drawn and DESIGNS[plan.design].stops_placebos_early


def _winners(plan: Plan, results: Results) -> Stage:
    """A system's winner can start as soon as its own candidates have ended."""
    tuning = Tuning(plan, Scores.of(planned_points(plan)), results.read(plan, "dev"))
    searching = {tuning.system_of(point_of(trial)) for trial in results.pending(plan.candidates)}
    trials, waiting, lost = [], set(), set()
    for trial in plan.trials:
        points = [point_of(trial, evaluation) for evaluation in trial.evaluations]
        if trial.is_candidate:
            trials.append(trial)
        elif any(map(tuning.is_chosen, points)):
            trials.append(trial)
            if tuning.system_of(points[0]) in searching:
                waiting.add(trial.key)
            elif (choice := tuning.choice_for(points[0])) and choice.score is None:
                lost.add(trial.key)
    return Stage(dataclasses.replace(plan, trials=trials), waiting, lost)


def _looks(stage: Stage, results: Results) -> Stage:
    """The runs of one look after another, until no finding asks for more."""
    reached = 0
    for runs in stage.plan.looks:
        plan = stage.plan.with_runs(runs, look=reached)
        if stage.pending(results, plan):
            break
        plan, reached = dataclasses.replace(plan, look=runs), runs
        if runs == plan.looks[-1] or not _asks_for_more(_aims(plan, results)):
            break
    return dataclasses.replace(stage, plan=plan)


def _asks_for_more(aims: Aims) -> bool:
    plan, shared = aims.plan, SharedText(aims.scores.finished(), aims.plan.treebanks)
    findings = primary_findings(list(map(measure, primary_hypotheses(aims))), shared, plan.margin)
    return not all(outlook.is_hopeless for outlook in outlooks(plan, findings, shared))


def _placebo_rounds(stage: Stage, results: Results) -> Stage:
    """Each treebank makes one round at a time, and stops between two if its verdicts are in."""
    plan, pending = stage.plan, stage.pending(results)
    due, keys = draws_so_far(pending), {trial.key for trial in pending} | {*stage.lost}
    begun = {(t.axes["treebank"], _round(t)) for t in plan.distinct_trials() if t.key not in keys}
    between = [name for name, n in due.items() if n > DRAWS_PER_ROUND and (name, n) not in begun]
    is_settled = settled(_aims(plan, results)) if between else {}
    last = {name: due[name] - DRAWS_PER_ROUND for name in between if is_settled.get(name)}
    later = {trial.key for trial in pending if _round(trial) > due[trial.axes["treebank"]]}
    plan = dataclasses.replace(plan, last_draws=plan.last_draws | last)
    return Stage(plan, {*stage.waiting, *later}, stage.lost)


def draws_so_far(pending: Iterable[Trial]) -> dict[str, int]:
    """By treebank: the last placebo draw of the round that it is in."""
    latest_first = sorted(pending, key=_round, reverse=True)
    return {trial.axes["treebank"]: _round(trial) for trial in latest_first}


def _round(trial: Trial) -> int:
    """Named by its last draw. The real labels run in the first."""
    return max(1, -(-trial.axes.get("placebo", 0) // DRAWS_PER_ROUND)) * DRAWS_PER_ROUND


def _aims(plan: Plan, results: Results) -> Aims:
    """Each search has one candidate left in this plan, so no dev score is needed."""
    scores = Scores.of(planned_points(plan), results.read(plan, "test"))
    return aims_of(plan, Tuning(plan, scores).chosen(scores))
