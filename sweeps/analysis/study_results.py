"""All that a report is made of, whether it comes from a store or from another parser's files."""

import functools
import importlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...infra.digests import digest_json
from ...infra.store.contents import Store
from ...infra.store.records import TrialRecord
from ..designs.design import Design
from ..designs.table import DESIGNS
from ..plan.axes import shown
from ..plan.completion import Status, status_of
from ..plan.item_records import ItemRecords
from ..plan.plan import Plan
from ..plan.results import Point, Result, planned_points, read_results
from ..plan.scores import Scores
from .aims import Aims, aims_of
from .stages import plan_so_far
from .tuning import Tuning


@dataclass(frozen=True)
class StudyResults:
    plan: Plan
    """Without trials, where the results are those of other parsers' files."""
    scores: Scores[Point]
    """All that are planned, with those of placebo runs."""
    status: Status
    records: dict[str, TrialRecord] = field(default_factory=dict)
    """Of the finished trainings, by key."""
    systems: dict[str, dict[str, str]] = field(default_factory=dict)
    """In place of trials: the SHA-256 of each system's prediction files."""
    dev: Sequence[Result] = ()
    """On dev data, where the study has a search."""
    items: ItemRecords | None = None
    """Without them, a report has no slices."""

    @property
    def design(self) -> Design:
        return DESIGNS[self.plan.design]

    @functools.cached_property
    def results(self) -> Scores[Result]:
        return self.scores.finished()

    @functools.cached_property
    def real(self) -> Scores[Point]:
        """Those with the true group labels, without the axis `placebo`."""
        return self.scores.real().without("placebo")

    @functools.cached_property
    def tuning(self) -> Tuning:
        return Tuning(self.plan, self.scores, self.dev)

    @functools.cached_property
    def aims(self) -> Aims:
        return aims_of(self.plan, self.tuning.chosen(self.scores))

    @functools.cached_property
    def scorer(self) -> dict[str, list[Any]]:
        return settings_used([result.scoring for result in self.results])

    @functools.cached_property
    def signature(self) -> str:
        """Equal signatures mean the same data, trials and scorer settings."""
        data = [[p["sha256"], p["generated"]] for p in self.plan.treebanks.values()]
        trials = [[t.key, [e.key for e in t.evaluations]] for t in self.plan.trials] or self.systems
        parts = {
            "parsesweep": importlib.import_module("parsesweep").__version__,
            "data": digest_json(data)[:8],
            "plan": digest_json([trials, list(self.plan.questions)])[:8],
            "done": f"{self.status.done}/{self.status.planned}",
        }
        for name in ("punctuation", "preset", "functions"):
            if name in self.scorer:
                parts[name] = ",".join(map(shown, self.scorer[name]))
        return " | ".join(f"{name}:{value}" for name, value in parts.items())


def read_study_results(plan: Plan, store: Store, items: ItemRecords | None = None) -> StudyResults:
    plan = plan_so_far(plan, store)
    records = {trial.key: store.trial(trial.key).record() for trial in plan.trials}
    return StudyResults(
        plan,
        Scores.of(planned_points(plan), read_results(plan, store)),
        status_of(plan, store),
        records={key: record for key, record in records.items() if record},
        dev=read_results(plan, store, "dev"),
        items=items,
    )


def without_needless_draws(study: StudyResults, treebanks: Collection[str]) -> StudyResults:
    """As if the placebo draws that these treebanks have not made had never been planned."""

    def is_needed(point: Point) -> bool:
        drawn = point.axes.get("placebo") and point.axes["treebank"] in treebanks
        return not drawn or isinstance(point, Result)

    trials, status = study.plan.trials, study.status
    drawn = {t.key for t in trials if t.axes.get("placebo") and t.axes["treebank"] in treebanks}
    needless = drawn - {t.key for t in trials if not t.axes.get("placebo")} - set(study.records)
    failures = [failure for failure in status.failures if failure.trial not in needless]
    planned = max(status.done, len({trial.key for trial in trials} - needless))
    status = replace(status, planned=planned, failed=len(failures), failures=failures)
    return replace(study, scores=study.scores.keep(is_needed), status=status)


def settings_used(tables: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    """Each key's distinct values, in the order of their first use."""
    used: dict[str, list[Any]] = {}
    for table in tables:
        for name, value in table.items():
            if value not in used.setdefault(name, []):
                used[name].append(value)
    return used
