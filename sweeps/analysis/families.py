"""Every test between training groups and between architectures, in its Holm family."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...stats.comparisons import METHODS, SEED_METHODS, Comparison, compare_family
from ...stats.contrasts import Block
from ..results import Cell, Point, Result, block_of, by, grouped, values_of
from ..scorers import SCORERS

FACTORS = ("train_on", "architecture")


@dataclass(frozen=True)
class Family:
    cell: Cell
    factor: str
    """The axis whose values are compared."""
    metric: str
    method: str
    comparisons: list[Comparison]


def compare_all(planned: Sequence[Point], results: Sequence[Result]) -> list[Family]:
    free = (*FACTORS, "test_on", "seed")
    points = grouped(planned, *free)
    return [
        family
        for cell, members in grouped(results, *free).items()
        for metric in members[0].exact
        for family in _families(points[cell], members, metric)
    ]


def _families(planned: Sequence[Point], results: Sequence[Result], metric: str) -> Iterator[Family]:
    """Both factors are tested here, so that they share each block and its bootstrap draws."""
    runs = by(results, *FACTORS, "test_on")

    @functools.cache
    def block(*key: str) -> Block | None:
        return block_of(runs[key], metric) if key in runs else None

    for factor in FACTORS:
        for cell, points in grouped(planned, factor, "test_on", "seed").items():
            blocks: dict[str, dict[str, Block | None]] = {}
            for key, (point, *_) in by(points, *FACTORS, "test_on").items():
                blocks.setdefault(point.axes["test_on"], {})[point.axes[factor]] = block(*key)
            if any(found for systems in blocks.values() for found in systems.values()):
                for method in _methods(points, metric):
                    if comparisons := compare_family(blocks, method):
                        yield Family(cell, factor, metric, method, comparisons)


def _methods(points: Sequence[Point], metric: str) -> Sequence[str]:
    if metric not in SCORERS[points[0].kind].headline:
        return SEED_METHODS
    single = len(values_of(points, "seed")) == 1
    return [method for method in METHODS if single or method != "sentence-permutation"]
