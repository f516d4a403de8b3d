"""A store's counts as results, and the tests between training groups."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ..datasets.sentence import Tally, TreeKind
from ..infra.store import Store
from ..stats.comparisons import Comparison, compare_family
from .plan import Axes, Evaluation, Plan, Trial
from .scorers import SCORERS, Counts, pooled

Cell = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Result:
    """One model on one test set under one scorer setting; with folds, all folds pooled."""

    trial: str
    axes: Axes
    kind: TreeKind
    scoring: dict[str, Any]
    counts: Counts
    tally: Tally

    @functools.cached_property
    def metrics(self) -> dict[str, float]:
        scorer = SCORERS[self.kind]
        return scorer.metrics(self.counts, scorer.settings(**self.scoring))

    @functools.cached_property
    def exact(self) -> dict[str, Fraction]:
        return SCORERS[self.kind].exact(self.counts)


def read_result(store: Store, trial: Trial, evaluation: Evaluation) -> Result | None:
    record = store.trial(trial.key).evaluation(evaluation.key)
    if record is None:
        return None
    counts = {name: np.array(values, np.int64) for name, values in record["counts"].items()}
    axes = trial.axes | evaluation.axes
    return Result(trial.key, axes, trial.kind, evaluation.scoring, counts, Tally(record["tally"]))


def read_results(plan: Plan, store: Store) -> list[Result]:
    """In the plan's order. A cross-validated result appears once all its folds are done."""
    folds: defaultdict[Cell, list[Result | None]] = defaultdict(list)
    for trial in plan.trials:
        for evaluation in trial.evaluations:
            cell = _without(trial.axes | evaluation.axes, ["fold"])
            folds[cell].append(read_result(store, trial, evaluation))
    results = []
    for cell, found in folds.items():
        parts = [part for part in found if part is not None]
        if len(parts) == len(found):
            first = parts[0]
            counts = pooled([part.counts for part in parts])
            keys, tally = "+".join(p.trial for p in parts), sum((p.tally for p in parts), Tally())
            results.append(Result(keys, dict(cell), first.kind, first.scoring, counts, tally))
    return results


def grouped(results: Iterable[Result], *free: str) -> dict[Cell, list[Result]]:
    """Results that agree in every axis but the `free` ones."""
    groups = defaultdict(list)
    for result in results:
        groups[_without(result.axes, free)].append(result)
    return dict(groups)


def values_of(results: Iterable[Result], axis: str) -> list[Any]:
    return list(dict.fromkeys(result.axes[axis] for result in results if axis in result.axes))


def select(results: Iterable[Result], **axes: Any) -> list[Result]:
    return [r for r in results if all(r.axes.get(name) == value for name, value in axes.items())]


def compare_groups(
    plan: Plan, results: Sequence[Result]
) -> dict[Cell, dict[str, list[Comparison]]]:
    """For each cell and metric, the family of tests between the planned training groups."""
    free = ("train_on", "test_on", "seed", "fold")
    planned: defaultdict[Cell, dict[tuple[str, str], None]] = defaultdict(dict)
    for trial in plan.trials:
        for evaluation in trial.evaluations:
            axes = trial.axes | evaluation.axes
            planned[_without(axes, free)][axes["test_on"], axes["train_on"]] = None
    families: defaultdict[Cell, dict[str, list[Comparison]]] = defaultdict(dict)
    for cell, members in grouped(results, *free).items():
        for metric in members[0].exact:
            scores: defaultdict[str, dict[str, dict[int, Fraction]]] = defaultdict(dict)
            for test_on, train_on in planned[cell]:
                found = select(members, test_on=test_on, train_on=train_on)
                scores[test_on][train_on] = {r.axes["seed"]: r.exact[metric] for r in found}
            if family := compare_family(scores):
                families[cell][metric] = family
    return dict(families)


def _without(axes: Axes, names: Sequence[str]) -> Cell:
    return tuple((name, value) for name, value in axes.items() if name not in names)
