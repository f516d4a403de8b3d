"""A plan: the trials of a study, and how far a store has got with them."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..datasets.sentence import TreeKind
from ..infra.errors import InputError
from ..infra.store import PLAN, Store
from ..parsers.own.stored import StoredArchitecture
from ..parsers.registry import ARCHITECTURES, Architecture
from ..stats.questions import QUESTIONS

Axes = dict[str, Any]


@dataclass(frozen=True)
class Evaluation:
    key: str
    axes: Axes
    test: str
    """The digest of the test data."""
    decoding: dict[str, Any] | None
    scoring: dict[str, Any]


@dataclass(frozen=True)
class Trial:
    key: str
    axes: Axes
    training: dict[str, Any]
    """All that the key is a hash of: architecture, version, settings, preprocessing, digests."""
    words: int
    evaluations: list[Evaluation]

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.training["architecture"]]

    @property
    def kind(self) -> TreeKind:
        return self.architecture.kind

    @property
    def name(self) -> str:
        plain = ("treebank", "balance", "train_on", "architecture")
        hidden = ("language", *plain)
        rest = (f"{name}={value}" for name, value in self.axes.items() if name not in hidden)
        return " ".join([*(self.axes[name] for name in plain), *rest])

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Trial":
        evaluations = [Evaluation(**evaluation) for evaluation in values["evaluations"]]
        trial = (OwnTrial if "traits" in values else cls)(**values)
        return dataclasses.replace(trial, evaluations=evaluations)

    def stored(self) -> "Trial":
        """As a store should hold it."""
        return self


@dataclass(frozen=True)
class OwnTrial(Trial):
    """Of a user's own parser, whose `training` also has its `definition`."""

    traits: dict[str, Any]
    launch: dict[str, Any] | None
    """Its table in the study and the study's folder, for `run_trial` alone."""

    @property
    def architecture(self) -> Architecture:
        """Made of this trial's own values: nothing is imported, and nothing can be run."""
        return StoredArchitecture(
            self.training["architecture"],
            self.training["definition"]["kind"],
            self.training["version"],
            self.traits["uses_gpu"],
            values=self.training["settings"],
            decoding_defaults=self.traits["decoding"],
        )

    def stored(self) -> "OwnTrial":
        return dataclasses.replace(self, launch=None)


@dataclass(frozen=True)
class Plan:
    study: str
    trials: list[Trial] = field(default_factory=list)
    """One per point of the grid; points that train the same model share a key."""
    treebanks: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The profile of each treebank and its splits."""
    left_out: list[str] = field(default_factory=list)
    questions: Sequence[str] = QUESTIONS
    keep: str = "all"
    register: bool = False

    def distinct_trials(self) -> list[Trial]:
        """One per key, with the axes of its first point and the evaluations of all."""
        merged: dict[str, Trial] = {}
        for trial in self.trials:
            first = merged.setdefault(trial.key, dataclasses.replace(trial, evaluations=[]))
            first.evaluations.extend(e for e in trial.evaluations if e not in first.evaluations)
        return list(merged.values())

    def save(self, store: Store) -> None:
        stored = dataclasses.replace(self, trials=[trial.stored() for trial in self.trials])
        store.put_json(PLAN, dataclasses.asdict(stored))

    @classmethod
    def load(cls, store: Store) -> "Plan":
        values = store.get_json(PLAN)
        if values is None:
            remedy = "Run the study again with this --out; finished trials are kept."
            raise InputError("the plan is missing or damaged", remedy, store.location)
        return cls(**values | {"trials": list(map(Trial.from_json, values["trials"]))})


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
