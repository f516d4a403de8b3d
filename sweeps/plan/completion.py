"""How far a store has got with its plan."""

from dataclasses import dataclass, field

from ...infra.store.contents import Store
from .cost import Cost, costs_of
from .plan import Plan
from .trial import Trial


@dataclass(frozen=True)
class Failure:
    trial: str
    name: str
    cause: str


@dataclass(frozen=True)
class Status:
    planned: int
    done: int
    failed: int
    failures: list[Failure]
    cpu_seconds: float = 0.0
    gpu_seconds: float = 0.0
    costs: list[Cost] = field(default_factory=list)
    """The same by architecture and purpose, with the sizes of the models."""


def is_done(trial: Trial, store: Store) -> bool:
    folder = store.trial(trial.key)
    keys = (evaluation.key for evaluation in trial.evaluations)
    return folder.record() is not None and all(folder.evaluations(keys))


def missing_trials(plan: Plan, store: Store) -> list[Trial]:
    trials = plan.distinct_trials()
    done = store.each(lambda trial: is_done(trial, store), trials)
    return [trial for trial, finished in zip(trials, done, strict=True) if not finished]


def status_of(plan: Plan, store: Store) -> Status:
    trials, missing = plan.distinct_trials(), missing_trials(plan, store)
    failures = [
        Failure(trial.key, trial.name, failure["cause"])
        for trial in missing
        if (failure := store.trial(trial.key).failure())
    ]
    costs = costs_of(plan, store)
    spent = sum(cost.cpu_seconds for cost in costs), sum(cost.gpu_seconds for cost in costs)
    return Status(len(trials), len(trials) - len(missing), len(failures), failures, *spent, costs)
