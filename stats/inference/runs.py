"""What every estimate is made from: the counts of trained models on their test sets."""

import functools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .units import Units, joined_units

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
_STRATUM = 1.1
"""Sentences whose lengths differ by less than about this factor count as equally long."""


class Counted(Protocol):
    """One model on one test set, as the estimator reads it: `Scored`, or else `Sliced`.

    Each table holds `part` and `whole`, as (2, columns, …).
    """

    @property
    def units(self) -> Units: ...
    @property
    def lengths(self) -> NDArray[Any]: ...
    @property
    def columns(self) -> int: ...
    @property
    def by_sentence(self) -> Floats: ...
    @property
    def by_unit(self) -> Floats: ...
    @property
    def by_stratum(self) -> Floats: ...
    @property
    def totals(self) -> Floats: ...
    @property
    def alike(self) -> Hashable:
        """Those that agree in it have the same `whole`, so their mean can stand for them."""

    def mean_of(self, same: Sequence[Any], weights: Sequence[float]) -> "Counted": ...


@dataclass(frozen=True, eq=False)
class Scored:
    """One model on one test set. A column's score is 100 * sum(part) / sum(whole)."""

    part: NDArray[Any]
    """(columns, sentences). A column is a metric, or a slice of the words."""
    whole: NDArray[Any]
    units: Units
    lengths: NDArray[Any]
    """Per sentence."""

    @property
    def columns(self) -> int:
        return len(self.part)

    @property
    def by_sentence(self) -> Floats:
        return np.array([self.part, self.whole], np.float64)

    @property
    def by_stratum(self) -> Floats:
        strata = length_strata(self.lengths)
        size = int(strata.max(initial=0)) + 1
        return np.array([summed(table, strata, size) for table in (self.part, self.whole)])

    @property
    def alike(self) -> Hashable:
        return id(self)

    def mean_of(self, same: Sequence[Any], weights: Sequence[float]) -> "Scored":
        return self

    @functools.cached_property
    def by_unit(self) -> Floats:
        """`part` and `whole` as (2, columns, units), in the order of `units.distinct`."""
        units, places = self.units.distinct
        return np.array([summed(table, places, len(units)) for table in (self.part, self.whole)])

    @functools.cached_property
    def totals(self) -> Floats:
        """`part` and `whole` as (2, columns)."""
        return np.array([self.part.sum(axis=1), self.whole.sum(axis=1)], np.float64)

    @functools.cached_property
    def exact(self) -> Fraction:
        """The score of its one column."""
        return exact_ratio(*self.totals)


@dataclass(frozen=True, eq=False)
class Run:
    """One trained model, and where it stands in a contrast."""

    row: Hashable
    """Its training group, or the system that it belongs to."""
    tested: Mapping[str, Counted]
    """By test set."""
    seed: Hashable = 0
    sample: Hashable = 0
    """The split or the repeat that dealt its data."""
    half: int = 0
    cell: Hashable = None
    """The settings that the contrast averages over, such as the architecture."""
    within: Hashable = None
    """Where the rows are systems: the training set, which the contrast averages over too."""
    seeded_as: Hashable = None
    """Runs with the same value and seed may share their luck. By default, those of one row do."""


def end_to_end(sets: Sequence[Scored]) -> Scored:
    """One model on several test sets, as on one."""
    if len(sets) == 1:
        return sets[0]
    part, whole = np.hstack([one.part for one in sets]), np.hstack([one.whole for one in sets])
    lengths = np.concatenate([one.lengths for one in sets])
    return Scored(part, whole, joined_units([one.units for one in sets]), lengths)


def together(models: Sequence[Scored]) -> Scored:
    """Several models as one, on the units that all were tested on. A unit stands as a sentence."""
    shared = functools.reduce(np.intersect1d, (one.units.distinct[0] for one in models))
    kept = [one.by_unit[..., np.isin(one.units.distinct[0], shared)] for one in models]
    part, whole = np.sum(kept, axis=0)
    return Scored(part, whole, Units(models[0].units.kind, shared), whole[0])


def grouped(runs: Iterable[Run], *fields: str) -> list[list[Run]]:
    """The runs that agree in these fields."""
    groups = defaultdict(list)
    for run in runs:
        groups[tuple(getattr(run, name) for name in fields)].append(run)
    return list(groups.values())


def merged(weighted: Iterable[tuple[float, Run]]) -> list[tuple[float, Run]]:
    """As few runs as have the same weighted sum of counts."""
    alike = defaultdict(list)
    for weight, run in weighted:
        alike[frozenset((name, own.alike) for name, own in run.tested.items())].append(
            (weight, run)
        )
    found = []
    for weights, runs in (zip(*same, strict=True) for same in alike.values()):
        tested = {
            name: own.mean_of([run.tested[name] for run in runs], weights)
            for name, own in runs[0].tested.items()
        }
        found.append((sum(weights), replace(runs[0], tested=tested) if runs[1:] else runs[0]))
    return found


def length_strata(lengths: NDArray[Any]) -> Ints:
    return (np.log(np.maximum(1, lengths)) / np.log(_STRATUM)).astype(np.int64)


def ratio(part: NDArray[Any], whole: NDArray[Any]) -> Floats:
    return np.asarray(100.0 * part / np.where(whole > 0, whole, 1), dtype=np.float64)


def exact_ratio(part: NDArray[Any], whole: NDArray[Any]) -> Fraction:
    """Of the sums. Rounding would break the ties that Wilcoxon's test must see."""
    return Fraction(100 * int(part.sum()), max(1, int(whole.sum())))


def summed(table: NDArray[Any], places: NDArray[Any], size: int) -> Floats:
    """From (columns, items) to (columns, size), with each item added to its place."""
    cells = places + size * np.arange(len(table))[:, None] if len(table) > 1 else places
    sums = np.bincount(cells.ravel(), table.ravel(), len(table) * size)
    return np.asarray(sums, np.float64).reshape(len(table), size)
