"""What a plan's trials have cost so far."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from ...infra.store.contents import Store
from ...infra.store.records import Spent, total
from ...parsers.capabilities import EncoderIdentity
from .plan import Plan
from .trial import Trial

Purpose = Literal["search", "runs", "placebos", "encoding"]


@dataclass(frozen=True)
class Cost:
    name: str
    """Of an architecture, or of an encoder."""
    purpose: Purpose
    trials: int
    """Those that have taken any time, failed ones too."""
    cpu_seconds: float
    gpu_seconds: float
    parameters: tuple[int, ...] = ()
    """The fewest and the most of its models, where they are known."""


def costs_of(plan: Plan, store: Store) -> list[Cost]:
    parts: defaultdict[tuple[str, Purpose], list[tuple[Spent, object]]] = defaultdict(list)

    def read(trial: Trial) -> tuple[Spent | None, object]:
        folder = store.trial(trial.key)
        record = folder.record()
        return folder.spent(), record and record.get("facts", {}).get("parameters")

    trials = sorted(plan.distinct_trials(), key=lambda trial: not trial.is_candidate)
    for trial, (spent, size) in zip(trials, store.each(read, trials), strict=True):
        if spent:
            parts[trial.axes["architecture"], purpose_of(trial)].append((spent, size))
    costs = []
    for (name, purpose), own in parts.items():
        sizes = [size for _, size in own if isinstance(size, int)]
        ends = (min(sizes), max(sizes)) if sizes else ()
        spent = total(spent for spent, _ in own)
        costs.append(Cost(name, purpose, len(own), **spent, parameters=ends))
    return costs + [
        Cost(name, "encoding", 0, **spent)
        for key, name in encoders_of(plan).items()
        if (spent := store.spent_on_encoder(key))
    ]


def purpose_of(trial: Trial) -> Purpose:
    return "search" if trial.is_candidate else "placebos" if trial.axes.get("placebo") else "runs"


def encoders_of(plan: Plan) -> dict[str, str]:
    """The names of its pretrained encoders, by their keys."""
    return {
        EncoderIdentity(**trial.training["encoder"]).key: trial.training["settings"]["encoder"]
        for trial in plan.trials
        if "encoder" in trial.training
    }
