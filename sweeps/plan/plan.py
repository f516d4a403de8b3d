"""A plan: the trials of a study, and how far a store has got with them."""

import dataclasses
import math
from dataclasses import dataclass, field
from typing import Any, TypedDict

from ...datasets.sampling.records import TreebankProfile
from ...infra.errors import InputError
from ...infra.settings import build
from ...infra.store.contents import PLAN, Store
from ...stats.inference.looks import SHARES
from .axes import CANDIDATE, Axes
from .terms import Comparison, Terms
from .trial import Trial

LOOKS = {"seed": (3, 5, 10), "data_repeat": (4, 8, 16)}
"""For an axis that is "auto": after how many of its values the findings are judged."""


class Search(TypedDict):
    ranges: dict[str, Any]
    candidates: list[Axes]
    """The settings of each, in the order of their numbers."""


@dataclass(frozen=True)
class Plan(Terms):
    study: str
    trials: list[Trial] = field(default_factory=list)
    """One per point of the grid; points that train the same model share a key.

    A saved plan has all that its study could need. `analysis/stages.py` narrows them down.
    """
    treebanks: dict[str, TreebankProfile] = field(default_factory=dict)
    """The profile of each treebank and its splits."""
    left_out: list[str] = field(default_factory=list)
    last_draws: dict[str, int] = field(default_factory=dict)
    """For each treebank whose placebo runs stopped early: the last draw that it needed."""
    sentence_ids: dict[str, str] = field(default_factory=dict)
    """By the digest of a test set: that of its sentences' ids, which are no part of any key."""
    corpora: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """By treebank and kind of tree: the digests of the `Corpus` in which slices are found."""
    searches: dict[str, Search] = field(default_factory=dict)
    """By architecture."""
    staged: str = ""
    """The axis whose values are added in stages, if there is one."""
    look: int | None = None
    """Once it is narrowed down: the runs of its last whole stage, on which its findings rest."""

    @property
    def candidates(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.is_candidate]

    @property
    def tested(self) -> list[Trial]:
        """The trials that are no candidates of a search."""
        return [trial for trial in self.trials if not trial.is_candidate]

    @property
    def tuned_axes(self) -> tuple[str, ...]:
        return self.comparison.tune + (CANDIDATE,) * bool(self.searches)

    @property
    def looks(self) -> tuple[int, ...]:
        return LOOKS.get(self.staged, ())

    @property
    def runs(self) -> int:
        """How many values of the staged axis it has."""
        return max(trial.axes[self.staged] for trial in self.tested)

    @property
    def share(self) -> float:
        """The part of the error rate that its findings may spend: its look's, or else the last."""
        if not self.staged:
            return 1.0
        return SHARES[self.looks.index(self.look) if self.look else -1]

    def with_runs(self, runs: int, look: int) -> "Plan":
        """Without the seeds or repeats beyond `runs`."""
        trials = [t for t in self.trials if t.is_candidate or t.axes[self.staged] <= runs]
        treebanks = {name: profile.copy() for name, profile in self.treebanks.items()}
        for profile in treebanks.values():
            profile["splits"] = [s for s in profile["splits"] if s.get("data_repeat", 0) <= runs]
        repeats = min(self.repeats, runs)
        return dataclasses.replace(
            self, trials=trials, treebanks=treebanks, repeats=repeats, look=look
        )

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
