"""A store's counts as results, and ways to pick among them."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from ...datasets.sampling.packing import unpack
from ...datasets.sentence import Tally, TreeKind
from ...infra.store.contents import Store
from ...stats.inference.contrasts import Block
from ...stats.inference.questions import common_test
from ...stats.inference.units import Units, units_of
from ...stats.scoring.breakdown import Breakdown, summed
from ..tasks.kinds import TASKS
from ..tasks.scorer import Counts, pooled
from .axes import Axes, Cell, Role, role_of, without
from .plan import Plan
from .tags import reads_gold_tags
from .trial import Part

USUAL: Axes = {"preset": "pen", "tags": "own", "functions": False, "punctuation": True}
"""Where a report shows one setting of several, it prefers these."""


@dataclass(frozen=True)
class Point:
    """A score that a study asks for, whether or not it is there yet."""

    axes: Axes
    kind: TreeKind
    decoding_axes: tuple[str, ...] = field(default=(), kw_only=True)
    """The names of its parser's choices after training."""
    gold_tags: bool = field(default=False, kw_only=True)
    """Whether its parser was given the test set's gold tags."""

    def axes_with(self, *roles: Role) -> tuple[str, ...]:
        """Those of its axes that play one of these roles."""
        scoring = (field.name for field in dataclasses.fields(TASKS[self.kind].settings))
        after_training = {*self.decoding_axes, *scoring}
        return tuple(name for name in self.axes if role_of(name, after_training) in roles)

    @property
    def metric(self) -> str:
        """The one that findings and figures rest on."""
        return TASKS[self.kind].metric


@dataclass(frozen=True)
class Result(Point):
    """One model on one test set under one scorer setting; with folds, all folds pooled."""

    trial: str
    scoring: dict[str, Any]
    counts: Counts
    tally: Tally
    breakdown: Breakdown
    units: Units

    @functools.cached_property
    def metrics(self) -> dict[str, float]:
        scorer = TASKS[self.kind]
        return scorer.metrics(self.counts, scorer.settings(**self.scoring))

    @functools.cached_property
    def exact(self) -> dict[str, Fraction]:
        return TASKS[self.kind].exact(self.counts)

    @functools.cached_property
    def by_unit(self) -> "Result":
        """With each unit as one long sentence, which speeds up the tests that ignore length."""
        units, places = self.units.distinct
        if 2 * len(units) > len(places):
            return self
        counts = {
            name: np.bincount(places, column, len(units)).astype(np.int64)
            for name, column in self.counts.items()
        }
        return dataclasses.replace(self, counts=counts, units=Units(self.units.name, units))


P = TypeVar("P", bound=Point)


def planned_points(plan: Plan) -> list[Point]:
    cells = {
        without(trial.axes | evaluation.axes, ["fold"]): (trial, evaluation)
        for trial in plan.trials
        for evaluation in trial.evaluations
        if evaluation.part == "test"
    }
    return [
        Point(
            dict(cell),
            trial.kind,
            decoding_axes=tuple(evaluation.decoding or ()),
            gold_tags=reads_gold_tags(trial, evaluation),
        )
        for cell, (trial, evaluation) in cells.items()
    ]


def read_results(plan: Plan, store: Store, part: Part = "test") -> list[Result]:
    """In the plan's order. A cross-validated result appears once all its folds are done."""
    units = functools.cache(lambda test: units_of(unpack(store.get_data(test))))
    folds: defaultdict[Cell, list[Result | None]] = defaultdict(list)
    for trial in plan.trials:
        folder = store.trial(trial.key)
        wanted = [evaluation for evaluation in trial.evaluations if evaluation.part == part]
        records = folder.evaluations(e.key for e in wanted) if wanted else []
        for evaluation, record in zip(wanted, records, strict=True):
            cell = without(trial.axes | evaluation.axes, ["fold"])
            folds[cell].append(
                None
                if record is None
                else Result(
                    axes=dict(cell),
                    kind=trial.kind,
                    decoding_axes=tuple(evaluation.decoding or ()),
                    gold_tags=reads_gold_tags(trial, evaluation),
                    trial=trial.key,
                    scoring=evaluation.scoring,
                    counts=folder.counts(evaluation.key),
                    tally=Tally(record["tally"]),
                    breakdown=record["breakdown"],
                    units=units(evaluation.test),
                )
            )
    return [_pooled(list(filter(None, parts))) for parts in folds.values() if all(parts)]


def _pooled(parts: Sequence[Result]) -> Result:
    first = parts[0]
    if len(parts) == 1:
        return first
    return Result(
        axes=first.axes,
        kind=first.kind,
        decoding_axes=first.decoding_axes,
        gold_tags=first.gold_tags,
        trial="+".join(part.trial for part in parts),
        scoring=first.scoring,
        counts=pooled([part.counts for part in parts]),
        tally=sum((part.tally for part in parts), Tally()),
        breakdown=summed(part.breakdown for part in parts),
        units=_joined([part.units for part in parts]),
    )


def _joined(parts: Sequence[Units]) -> Units:
    texts = [part.texts for part in parts if part.texts is not None]
    numbers = np.concatenate([part.numbers for part in parts])
    return Units(parts[0].name, numbers, np.concatenate(texts) if texts else None)


def real(points: Iterable[P]) -> list[P]:
    """Those with the true group labels, without the axis `placebo`."""
    return [
        dataclasses.replace(p, axes=dict(without(p.axes, ["placebo"])))
        if "placebo" in p.axes
        else p
        for p in points
        if not p.axes.get("placebo")
    ]


def on_mixed_test(points: Sequence[P]) -> list[P]:
    """Those on the test set that mixes the groups; failing that, on the study's first."""
    tests = values_of(points, "test_on")
    return select(points, test_on=common_test(tests) or tests[0])


def block_of(seeds: Sequence[Result], metric: str) -> Block:
    """The results of one system on one test set, which differ only in their seed."""
    first = seeds[0]
    fractions = [TASKS[first.kind].fractions(result.counts)[metric] for result in seeds]
    return Block(
        system=f"{first.axes['architecture']} {first.axes['train_on']}",
        test_on=first.axes["test_on"],
        split=first.axes["data_seed"],
        seeds=tuple(result.axes["seed"] for result in seeds),
        part=np.stack([part for part, _ in fractions]),
        whole=np.stack([whole for _, whole in fractions]),
        units=first.units.numbers,
        lengths=first.counts["length"],
    )


def pooled_over(points: Iterable[P], *free: str) -> dict[Cell, list[P]]:
    """Points that agree in every axis but the `free` ones."""
    groups = defaultdict(list)
    for point in points:
        groups[without(point.axes, free)].append(point)
    return dict(groups)


def split_by(points: Iterable[P], *axes: str) -> dict[tuple[Any, ...], list[P]]:
    """Points that agree in these axes."""
    groups = defaultdict(list)
    for point in points:
        groups[tuple(point.axes.get(name) for name in axes)].append(point)
    return dict(groups)


def values_of(points: Iterable[Point], axis: str) -> list[Any]:
    return list(dict.fromkeys(point.axes[axis] for point in points if axis in point.axes))


def select(points: Iterable[P], **axes: Any) -> list[P]:
    return [p for p in points if all(p.axes.get(name) == value for name, value in axes.items())]


def narrowed(points: Sequence[P], *free: str, prefer: Mapping[str, Any] = USUAL) -> list[P]:
    """One value in every axis but the `free` ones: the preferred, or else the study's first."""
    kept = list(points)
    for name in dict.fromkeys([*prefer, *kept[0].axes]):
        if name not in free and (values := values_of(kept, name)):
            kept = select(kept, **{name: prefer[name] if prefer.get(name) in values else values[0]})
    return kept
