"""Results in the shapes that the estimators take."""

import dataclasses
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from ....stats.inference.contrasts import Block
from ....stats.inference.groups.runs import Run
from ...plan.axes import Cell, Role, axes_with
from ...plan.results import Point, Result, block_of, split_by
from ...tasks.kinds import TASKS


class Finished:
    """The results that are there, by their planned points."""

    def __init__(self, results: Iterable[Result]) -> None:
        self._results: dict[Cell, Result] = {tuple(r.axes.items()): r for r in results}

    def of(self, points: Iterable[Point]) -> list[Result]:
        found = (self._results.get(tuple(point.axes.items())) for point in points)
        return [result for result in found if result is not None]


def distinct_splits(results: Sequence[Result]) -> list[Result]:
    """Without the data seeds that only repeat another's models, as given files make them do.

    Taken for splits, they would not vary at all, and so hide the variance over seeds.
    """
    first: dict[frozenset[str], int] = {}
    for (data_seed,), members in split_by(results, "data_seed").items():
        models = frozenset(r.trial for r in members if not r.axes.get("placebo"))
        first.setdefault(models, data_seed)
    return [result for result in results if result.axes["data_seed"] in first.values()]


def unit_block(seeds: Sequence[Result], metric: str) -> Block:
    """As `block_of`, for the tests that need neither sentences nor their lengths."""
    return block_of([result.by_unit for result in seeds], metric)


def joined_block(results: Sequence[Result], metric: str, variant: object = None) -> Block:
    """One system's seeds in one split, with its test sets end to end.

    The seeds of two blocks are paired unless their `variant` differs.
    """
    blocks = [unit_block(seeds, metric) for seeds in split_by(results, "test_on").values()]
    first = dataclasses.replace(blocks[0], system=f"{blocks[0].system} {variant}")
    if len(blocks) == 1:
        return first
    return dataclasses.replace(
        first,
        part=np.hstack([block.part for block in blocks]),
        whole=np.hstack([block.whole for block in blocks]),
        units=np.concatenate([block.units for block in blocks]),
        lengths=np.concatenate([block.lengths for block in blocks]),
    )


def on_every_test(results: Sequence[Result], tests: int) -> list[Result]:
    """Those of the models that have been scored on all of so many test sets."""
    if tests == 1:
        return list(results)
    models = split_by(results, *axes_with(Role.CHANCE)).values()
    return [result for own in models if len(own) == tests for result in own]


def run_of(result: Result, metric: str, variant: Hashable) -> Run:
    axes, lengths = result.axes, result.counts["length"]
    part, whole = TASKS[result.kind].fractions(result.counts)[metric]
    model = axes["train_on"], axes["test_on"], repeat_of(result), axes["data_half"]
    return Run(*model, part, whole, result.units.numbers, lengths, variant)


def repeat_of(point: Point) -> tuple[int, int]:
    """Another data seed deals further repeats."""
    return point.axes["data_seed"], point.axes["data_repeat"]


def unit_count(results: Sequence[Result]) -> int:
    distinct = {id(result.units): result.units.distinct[0] for result in results}
    return len(np.unique(np.concatenate(list(distinct.values())))) if results else 0
