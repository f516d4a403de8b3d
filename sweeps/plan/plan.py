"""A plan: the trials of a study, and how far a store has got with them."""

import dataclasses
import math
from dataclasses import dataclass, field

from ...datasets.sampling.records import TreebankProfile
from ...infra.errors import InputError
from ...infra.settings import build
from ...infra.store.contents import PLAN, Store
from .terms import Comparison, Terms
from .trial import Trial


@dataclass(frozen=True)
class Plan(Terms):
    study: str
    trials: list[Trial] = field(default_factory=list)
    """One per point of the grid; points that train the same model share a key."""
    treebanks: dict[str, TreebankProfile] = field(default_factory=dict)
    """The profile of each treebank and its splits."""
    left_out: list[str] = field(default_factory=list)
    last_draws: dict[str, int] = field(default_factory=dict)
    """For each treebank whose placebo runs stopped early: the last draw that it needed."""
    sentence_ids: dict[str, str] = field(default_factory=dict)
    """By the digest of a test set: that of its sentences' ids, which are no part of any key."""
    corpora: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """By treebank and kind of tree: the digests of the `Corpus` in which slices are found."""

    def distinct_trials(self) -> list[Trial]:
        """One per key, with the axes of its first point and the evaluations of all.

        Placebo draws that turned out needless are not among them.
        """
        merged: dict[str, Trial] = {}
        for trial in self.trials:
            if trial.axes.get("placebo", 0) > self.last_draws.get(trial.axes["treebank"], math.inf):
                continue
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
        values["trials"] = list(map(Trial.from_json, values["trials"]))
        values["comparison"] = build(Comparison, values.get("comparison", {}))
        lists = {name: tuple(values[name]) for name in ("metric", "questions") if name in values}
        return cls(**{"repeats": 1} | values | lists)
