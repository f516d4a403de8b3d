"""Tuning curves: the best dev score that a search of each size finds (Lourie et al., 2024)."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..plan.axes import CANDIDATE, Cell, without
from .selection import SIZE
from .tuning import Choice

CONFIDENCE = 0.8
_WORST, _BEST = 0.0, 100.0


@dataclass(frozen=True)
class TuningCurve:
    """For budgets from 1 on: the median of the best score, in a band that holds for all at once."""

    system: Cell
    low: Sequence[float]
    median: Sequence[float]
    high: Sequence[float]


@dataclass(frozen=True)
class Lead:
    """The budgets, one after another, at which the same systems have the highest curve."""

    systems: tuple[Cell, ...]
    """Several if they are level."""
    budgets: range
    clear: tuple[int, ...]
    """Those at which its band lies above all the others."""


@dataclass(frozen=True)
class Race:
    """The curves of the systems that were searched on the same data."""

    treebank: str
    size: int | None
    """The training sentences, on a learning curve."""
    metric: str
    curves: Sequence[TuningCurve]

    @property
    def leads(self) -> list[Lead]:
        if len(self.curves) < 2:
            return []
        found, budgets = [], range(1, len(self.curves[0].median) + 1)
        for systems, group in itertools.groupby(budgets, self._ahead_at):
            own = list(group)
            clear = tuple(budget for budget in own if self._is_clear(budget))
            found.append(Lead(systems, range(own[0], own[-1] + 1), clear))
        return found

    def _ahead_at(self, budget: int) -> tuple[Cell, ...]:
        best = max(curve.median[budget - 1] for curve in self.curves)
        return tuple(curve.system for curve in self.curves if curve.median[budget - 1] == best)

    def _is_clear(self, budget: int) -> bool:
        *others, first = sorted(self.curves, key=lambda curve: curve.median[budget - 1])
        return all(first.low[budget - 1] > other.high[budget - 1] for other in others)


def races(choices: Sequence[Choice]) -> list[Race]:
    """Of searches over ranges that have ended. The values of `tune` are no independent draws."""
    places: dict[tuple[str, int | None, str], list[TuningCurve]] = {}
    for choice in choices:
        draws: dict[int, float] = {}
        for candidate in choice.candidates:
            if number := dict(candidate.axes).get(CANDIDATE):
                # A failed candidate has used up a draw, so it counts as the worst.
                draws[number] = max(draws.get(number, _WORST), candidate.score or _WORST)
        if len(draws) > 1 and choice.score is not None:
            system = dict(choice.system)
            place = choice.treebank, system.get(SIZE), choice.metric
            curve = tuning_curve(without(system, [SIZE]), list(draws.values()))
            places.setdefault(place, []).append(curve)
    return [Race(*place, curves) for place, curves in places.items()]


def tuning_curve(system: Cell, scores: Sequence[float]) -> TuningCurve:
    ordered = np.array([_WORST, *sorted(scores), _BEST])
    return TuningCurve(system, *ordered[_ranks(len(scores))].tolist())


@functools.cache
def _ranks(draws: int) -> NDArray[np.int64]:
    """(3, budgets): which of the sorted scores are the low end, the curve and the high end.

    The bands depend on ranks alone, and take a simulation, so one serves all searches of a size.
    """
    from opda.nonparametric import EmpiricalDistribution

    ranks = np.arange(1, draws + 1)
    lower, point, upper = EmpiricalDistribution.confidence_bands(
        ranks,
        CONFIDENCE,
        a=0,
        b=draws + 1,
        generator=np.random.default_rng(0),
        method="ld_equal_tailed" if draws <= 64 else "ks",  # the first would take many seconds
        n_jobs=1,
    )
    # The upper band of the distribution function gives the lower one of the scores.
    return np.array([one.quantile_tuning_curve(ranks) for one in (upper, point, lower)], np.int64)
