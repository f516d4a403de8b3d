"""Scores as sums over test units, and the differences between them that are tested."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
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


def at_equal_length(a: Block, b: Block) -> Contrast:
    """The difference once both test sets are weighted to one distribution of sentence length.

    A length weighs in by the harmonic mean of its words in the two sets, so lengths that only one
    set has drop out, and sets with the same lengths keep their raw difference.
    """
    strata = [(np.log(block.lengths) / np.log(_LENGTH_STRATUM)).astype(int) for block in (a, b)]
    size = max(stratum.max() for stratum in strata) + 1
    words = [np.bincount(s, block.lengths, size) for s, block in zip(strata, (a, b), strict=True)]
    weighted = []
    for block, stratum, other in zip((a, b), strata, reversed(words), strict=True):
        weights = (2 * other / np.maximum(1, words[0] + words[1]))[stratum]
        weighted.append(replace(block, part=block.part * weights, whole=block.whole * weights))
    return difference(*weighted)
