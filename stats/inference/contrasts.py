"""Scores as sums over test units, and the differences between them that are tested."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

NOTHING_SCORED = "a test set has nothing to score, or no sentence length in common with the other"

_LENGTH_STRATUM = 1.1
"""Sentences whose lengths differ by less than about this factor count as equally long."""


@dataclass(frozen=True, eq=False)
class Block:
    """One system's runs on one test set. A run's score is 100 * sum(part) / sum(whole)."""

    system: str
    test_on: str
    split: int
    seeds: tuple[int, ...]
    part: NDArray[Any]
    """(seeds, sentences)"""
    whole: NDArray[Any]
    units: NDArray[np.int64]
    """Per sentence; the same number means the same unit in every block."""
    lengths: NDArray[Any]

    @functools.cached_property
    def by_every_unit(self) -> tuple[NDArray[np.int64], Floats, Floats]:
        """The distinct units, and `part` and `whole` as (seeds, units)."""
        units, places = np.unique(self.units, return_inverse=True)
        part, whole = (
            np.array([np.bincount(places, row, len(units)) for row in table], dtype=np.float64)
            for table in (self.part, self.whole)
        )
        return units, part, whole

    @functools.cached_property
    def by_unit(self) -> tuple[NDArray[np.int64], Floats, Floats]:
        """Without the units in which nothing is scored, which may depend on the system."""
        units, part, whole = self.by_every_unit
        counted = whole.any(axis=0)
        return units[counted], part[:, counted], whole[:, counted]

    @functools.cached_property
    def scores(self) -> Floats:
        return ratio(self.part.sum(axis=1), self.whole.sum(axis=1))

    @functools.cached_property
    def unit_shifts(self) -> Floats:
        """How far the mean score falls when each unit of `by_unit` is left out."""
        _, part, whole = self.by_unit
        without = ratio(part.sum(1, keepdims=True) - part, whole.sum(1, keepdims=True) - whole)
        return np.asarray(self.scores.mean() - without.mean(axis=0))

    @functools.cached_property
    def effective_units(self) -> float:
        """The number of equally large units that would give as steady a mean (Kish)."""
        sizes = self.by_unit[2].sum(axis=0)
        return float(sizes.sum() ** 2 / (sizes**2).sum()) if len(sizes) else 0.0


Contrast = list[tuple[float, Block]]
"""A weighted sum of blocks' mean scores."""


@dataclass(frozen=True)
class Inference:
    """What a method says of a contrast. It declines by leaving `p` empty and giving a reason."""

    method: str
    difference: float | None
    p: float | None = None
    low: float | None = None
    high: float | None = None
    """The 95% interval, where the method has one."""
    reason: str = ""


def ratio(part: NDArray[Any], whole: NDArray[Any]) -> Floats:
    return np.asarray(100.0 * part / np.where(whole > 0, whole, 1), dtype=np.float64)


def estimate(contrast: Contrast) -> float:
    return float(sum(weight * block.scores.mean() for weight, block in contrast))


def is_scored(contrast: Contrast) -> bool:
    """False if a block has nothing to score, so that its 0 is no measurement."""
    return all(block.whole.any() for _, block in contrast)


def mean_of(contrasts: Sequence[Contrast]) -> Contrast:
    return [(weight / len(contrasts), block) for terms in contrasts for weight, block in terms]


def difference(a: Block, b: Block) -> Contrast:
    return [(1.0, a), (-1.0, b)]


def length_strata(lengths: NDArray[Any]) -> NDArray[np.int64]:
    return (np.log(np.maximum(1, lengths)) / np.log(_LENGTH_STRATUM)).astype(np.int64)


def at_equal_length(a: Block, b: Block) -> Contrast:
    """The difference once both test sets are weighted to one distribution of sentence length.

    A length weighs in by the harmonic mean of its words in the two sets, so lengths that only one
    set has drop out, and sets with the same lengths keep their raw difference.
    """
    strata = [length_strata(block.lengths) for block in (a, b)]
    size = max(stratum.max() for stratum in strata) + 1
    words = [np.bincount(s, block.lengths, size) for s, block in zip(strata, (a, b), strict=True)]
    shifts = functools.cache(lambda: _reweighted_shifts((a, b), strata, size))

    def weighted(side: int, block: Block) -> Block:
        weights = _harmonic_weights(words)[side][strata[side]]
        counts = block.part * weights, block.whole * weights
        names = block.system, block.test_on, block.split, block.seeds
        return _Reweighted(*names, *counts, block.units, block.lengths, shifts, side)

    return difference(weighted(0, a), weighted(1, b))


@dataclass(frozen=True, eq=False)
class _Reweighted(Block):
    """One side of a gap at equal length. Leaving out a unit changes the weights of both sides."""

    shifts: Callable[[], tuple[NDArray[np.int64], Floats]]
    side: int

    @functools.cached_property
    def unit_shifts(self) -> Floats:
        units, by_side = self.shifts()
        return np.asarray(by_side[self.side, np.searchsorted(units, self.by_unit[0])])


def _harmonic_weights(words: Sequence[NDArray[Any]] | Floats) -> list[Floats]:
    return [2 * other / np.maximum(1, words[0] + words[1]) for other in (words[1], words[0])]


def _reweighted_shifts(
    blocks: Sequence[Block], strata: Sequence[NDArray[np.int64]], size: int
) -> tuple[NDArray[np.int64], Floats]:
    """The units of both sets, and (2, units): the side that has a unit bears all of its shift."""
    units, owners = np.unique(np.concatenate([b.units for b in blocks]), return_inverse=True)
    pairs, places = np.unique(owners * size + np.concatenate(strata), return_inverse=True)
    owner, stratum = np.divmod(pairs, size)
    # (words, part and whole; sides; pairs of a unit and a stratum)
    own = np.zeros((3, 2, len(pairs)))
    for side, rows in enumerate(np.split(places, [len(blocks[0].units)])):
        block = blocks[side]
        columns = block.lengths, block.part.mean(axis=0), block.whole.mean(axis=0)
        own[:, side] = [np.bincount(rows, column, len(pairs)) for column in columns]

    def summed(table: Floats, by: NDArray[np.int64]) -> Floats:
        return np.array([[np.bincount(by, row) for row in sides] for sides in table])

    def weighted(table: Floats) -> Floats:
        return np.asarray(table[1:] * _harmonic_weights(table[0]))

    totals = summed(own, stratum)
    lost = summed(weighted(totals[..., stratum]) - weighted(totals[..., stratum] - own), owner)
    every = weighted(totals).sum(axis=-1, keepdims=True)
    moved = ratio(*every) - ratio(*(every - lost))
    in_first = np.bincount(owner, own[2, 0] * totals[0, 1, stratum]) > 0
    return units, (moved[0] - moved[1]) * np.array([in_first, in_first - 1.0])
