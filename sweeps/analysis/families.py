"""Every test between training groups and between architectures, in its Holm family."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...stats.inference.comparisons import METHODS, SEED_METHODS, Comparison, compare_family
from ...stats.inference.contrasts import Block
from ..plan.axes import Cell
from ..plan.results import Point, Result, block_of, pooled_over, values_of
from ..tasks.kinds import TASKS
from .cells import across_architectures, compared, members_of

FACTORS = ("train_on", "architecture")


@dataclass(frozen=True)
class Family:
    cell: Cell
    factor: str
    """The axis whose values are compared."""
    metric: str
    method: str
    comparisons: list[Comparison]
    systems: tuple[Cell, ...] = ()
    """The axes of each system that is compared, but for `test_on` and `seed`."""


def compare_all(planned: Sequence[Point], results: Sequence[Result]) -> list[Family]:
    runs = pooled_over(results, "seed")
    families: dict[tuple[Cell, str, str, str], Family] = {}
    for points in across_architectures(planned, "train_on", "test_on", "seed").values():
        finished = members_of(pooled_over(points, "seed"), runs)
        for metric in finished[0].exact if finished else ():
            # An architecture that lacks an axis comes by once for each of its values.
            for family in _families(points, runs, metric):
                families.setdefault((family.cell, family.factor, metric, family.method), family)
    return list(families.values())


def _families(
    planned: Sequence[Point], runs: Mapping[Cell, Sequence[Result]], metric: str
) -> Iterator[Family]:
    """Both factors are tested here, so that they share each block and its bootstrap draws."""

    @functools.cache
    def block(key: Cell) -> Block | None:
        return block_of(runs[key], metric) if key in runs else None

    for factor in FACTORS:
        for cell, points in compared(planned, factor, "test_on", "seed").items():
            blocks: dict[str, dict[str, Block | None]] = {}
            for key, (point, *_) in pooled_over(points, "seed").items():
                blocks.setdefault(point.axes["test_on"], {})[point.axes[factor]] = block(key)
            if any(found for systems in blocks.values() for found in systems.values()):
                systems = tuple(pooled_over(points, "test_on", "seed"))
                for method in _methods(points, metric):
                    if comparisons := compare_family(blocks, method):
                        yield Family(cell, factor, metric, method, comparisons, systems)


def _methods(points: Sequence[Point], metric: str) -> Sequence[str]:
    if metric not in TASKS[points[0].kind].headline:
        return SEED_METHODS
    single = len(values_of(points, "seed")) == 1
    return [method for method in METHODS if single or method != "sentence-permutation"]
