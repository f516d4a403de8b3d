"""How far a store has got with its plan."""

from dataclasses import dataclass
from pathlib import Path

from ...infra.store.contents import Store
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
    return Status(len(trials), len(trials) - len(missing), len(failures), failures)


def status(out: str | Path) -> Status:
    store = Store.open(out)
    return status_of(Plan.load(store), store)
