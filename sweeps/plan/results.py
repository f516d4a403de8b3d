"""A store's counts as results, and the points of a plan that wait for theirs."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ...datasets.sampling.packing import unpack
from ...datasets.sentence import Tally, TreeKind
from ...infra.store.contents import Store
from ...stats.inference.runs import Scored
from ...stats.inference.units import Units, joined_units, units_of
from ...stats.scoring.breakdown import Breakdown, summed
from ..tasks.kinds import TASKS
from ..tasks.scorer import Counts, pooled
from .axes import Axes, Cell, Role, role_of, without
from .item_records import Evaluated
from .plan import Plan
from .stored_units import numbered_units
from .tags import reads_gold_tags
from .trial import Evaluation, Part, Trial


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
    evaluated: tuple[Evaluated, ...] = ()
    """By which its records per word are found."""

    @functools.cached_property
    def metrics(self) -> dict[str, float]:
        scorer = TASKS[self.kind]
        return scorer.metrics(self.counts, scorer.settings(**self.scoring))

    @functools.cached_property
    def exact(self) -> dict[str, Fraction]:
        return TASKS[self.kind].exact(self.counts)

    @functools.cached_property
    def scored(self) -> dict[str, Scored]:
        """By metric: the counts as the estimator takes them."""
        return {
            metric: Scored(part[None], whole[None], self.units, self.counts["length"])
            for metric, (part, whole) in TASKS[self.kind].fractions(self.counts).items()
        }


def point_of(trial: Trial, evaluation: Evaluation | None = None) -> Point:
    """Just its axes; by default those of its first evaluation."""
    evaluation = evaluation or trial.evaluations[0]
    decoding = tuple(evaluation.decoding or ())
    return Point(trial.axes | evaluation.axes, trial.kind, decoding_axes=decoding)


def planned_points(plan: Plan, part: Part = "test") -> list[Point]:
    cells = {
        without(trial.axes | evaluation.axes, ["fold"]): (trial, evaluation)
        for trial in plan.trials
        for evaluation in trial.evaluations
        if evaluation.part == part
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


def units_in(plan: Plan, store: Store) -> Callable[[str], Units]:
    """From a test set's digest to its units. `export` stores what this gives."""
    places: dict[str, tuple[str, Part]] = {}
    for trial in plan.trials:
        for one in trial.evaluations:
            treebank = one.axes.get("test_treebank") or trial.axes["treebank"]
            places.setdefault(one.test, (treebank, one.part))

    @functools.cache
    def of_place(place: tuple[str, Part]) -> dict[str, Units]:
        """Authors are linked over all test sets of their treebank."""
        tests = [test for test, own in places.items() if own == place]
        return dict(zip(tests, units_of(unpack(store.get_data(t)) for t in tests), strict=True))

    return numbered_units(store, lambda test: of_place(places[test])[test])


def read_results(plan: Plan, store: Store, part: Part = "test") -> list[Result]:
    """In the plan's order. A cross-validated result appears once all its folds are done."""
    units = units_in(plan, store)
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
                    counts=(counts := folder.counts(evaluation.key)),
                    tally=Tally(record["tally"]),
                    breakdown=record["breakdown"],
                    units=units(evaluation.test),
                    evaluated=(evaluated(trial, evaluation, counts),),
                )
            )
    return [_pooled(list(filter(None, parts))) for parts in folds.values() if all(parts)]


def evaluated(trial: Trial, evaluation: Evaluation, counts: Counts) -> Evaluated:
    train, sentences = trial.training["train"], len(counts["length"])
    return Evaluated(trial.key, evaluation.key, evaluation.test, train, sentences)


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
        units=joined_units([part.units for part in parts]),
        evaluated=tuple(one for part in parts for one in part.evaluated),
    )
