"""What the papers' single tests take and give: one system's seeds on one test set, and a p."""

import functools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .jackknife import effective_units
from .runs import Floats, Run, Scored, ratio


@dataclass(frozen=True, eq=False)
class Block:
    """One system's runs on one test set, each with one column of counts."""

    system: str
    """Blocks of one name share their seeds' luck."""
    test_on: str
    seeds: Sequence[Hashable]
    """Runs of two blocks are a pair where these agree."""
    scored: Sequence[Scored]

    @property
    def part(self) -> NDArray[Any]:
        """(seeds, sentences)"""
        return np.concatenate([run.part for run in self.scored])

    @property
    def whole(self) -> NDArray[Any]:
        return np.concatenate([run.whole for run in self.scored])

    @property
    def sentences(self) -> int:
        return len(self.scored[0].lengths)

    @functools.cached_property
    def by_unit(self) -> Floats:
        """`part` and `whole` as (2, seeds, units)."""
        return np.concatenate([run.by_unit for run in self.scored], axis=1)

    @functools.cached_property
    def scores(self) -> Floats:
        return ratio(*np.concatenate([run.totals for run in self.scored], axis=1))

    @functools.cached_property
    def effective_units(self) -> float:
        sizes = self.by_unit[1].sum(axis=0)
        return effective_units(sizes) if sizes.any() else 0.0

    def runs(self, row: str) -> list[Run]:
        return [
            Run(row, {self.test_on: scored}, seed, seeded_as=self.system)
            for seed, scored in zip(self.seeds, self.scored, strict=True)
        ]


@dataclass(frozen=True)
class Outcome:
    """What a single test says. It declines by leaving `p` empty and giving a reason."""

    difference: float | None
    p: float | None = None
    low: float | None = None
    high: float | None = None
    """The 95% interval, where the method has one."""
    reason: str = ""


def mean_difference(a: Block, b: Block) -> float:
    return float(a.scores.mean() - b.scores.mean())
