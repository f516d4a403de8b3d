"""All that a report is made of, whether it comes from a store or from another parser's files."""

import functools
import importlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...datasets.sampling.records import TreebankProfile
from ...infra.digests import digest_json
from ...infra.store.contents import Store
from ...infra.store.records import TrialRecord
from ...stats.inference.questions import QUESTIONS
from ..plan.axes import shown
from ..plan.comparison import Comparison, Design
from ..plan.completion import Status, status_of
from ..plan.plan import Plan
from ..plan.results import Point, Result, planned_points, read_results, real
from ..plan.trial import Trial
from .asking.aims import Aims
from .asking.tuning import Tuning


@dataclass(frozen=True)
class StudyResults:
    study: str
    planned: list[Point]
    results: list[Result]
    """With those of placebo runs."""
    treebanks: dict[str, TreebankProfile]
    status: Status
    questions: Sequence[str] = QUESTIONS
    left_out: Sequence[str] = ()
    trials: Sequence[Trial] = ()
    records: dict[str, TrialRecord] = field(default_factory=dict)
    """Of the finished trainings, by key."""
    systems: dict[str, dict[str, str]] = field(default_factory=dict)
    """In place of trials: the SHA-256 of each system's prediction files."""
    design: Design = "split"
    repeats: int = 1
    margin: float | None = None
    """The smallest difference that matters, in points."""
    metric: Sequence[str] = ()
    """What the findings rest on. A task that has none of these uses its own."""
    comparison: Comparison = field(default_factory=Comparison)
    dev: Sequence[Result] = ()
    """On dev data, where the study tunes an axis."""

    @functools.cached_property
    def real(self) -> list[Result]:
        return real(self.results)

    @functools.cached_property
    def tuning(self) -> Tuning:
        return Tuning(self.comparison.tune, self.planned, self.dev, self.metric)

    @functools.cached_property
    def chosen(self) -> list[Result]:
        """The results with the values that won on dev data, without the tuned axes."""
        return self.tuning.chosen(self.results)

    @functools.cached_property
    def aims(self) -> Aims:
        planned, baseline = self.tuning.chosen(self.planned), self.comparison.baseline
        return Aims(planned, self.questions, baseline, self.metric, self.chosen)

    @functools.cached_property
    def scorer(self) -> dict[str, list[Any]]:
        return settings_used([result.scoring for result in self.results])

    @functools.cached_property
    def signature(self) -> str:
        """Equal signatures mean the same data, trials and scorer settings."""
        data = [[p["sha256"], p["generated"]] for p in self.treebanks.values()]
        plan = [[t.key, [e.key for e in t.evaluations]] for t in self.trials] or self.systems
        parts = {
            "parsesweep": importlib.import_module("parsesweep").__version__,
            "data": digest_json(data)[:8],
            "plan": digest_json([plan, list(self.questions)])[:8],
            "done": f"{self.status.done}/{self.status.planned}",
        }
        for name in ("punctuation", "preset", "functions"):
            if name in self.scorer:
                parts[name] = ",".join(map(shown, self.scorer[name]))
        return " | ".join(f"{name}:{value}" for name, value in parts.items())


def read_study_results(plan: Plan, store: Store) -> StudyResults:
    records = {trial.key: store.trial(trial.key).record() for trial in plan.trials}
    return StudyResults(
        study=plan.study,
        planned=planned_points(plan),
        results=read_results(plan, store),
        treebanks=plan.treebanks,
        status=status_of(plan, store),
        questions=plan.questions,
        left_out=plan.left_out,
        trials=plan.trials,
        records={key: record for key, record in records.items() if record},
        design=plan.design,
        repeats=plan.repeats,
        margin=plan.margin,
        metric=plan.metric,
        comparison=plan.comparison,
        dev=read_results(plan, store, "dev"),
    )


def settings_used(tables: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    """Each key's distinct values, in the order of their first use."""
    used: dict[str, list[Any]] = {}
    for table in tables:
        for name, value in table.items():
            if value not in used.setdefault(name, []):
                used[name].append(value)
    return used
