"""A model's counts by slice, summed from its record only when the estimator asks for them.

Slices by sentences would take megabytes for each of thousands of results. So nothing of that size
is kept, and runs that differ only in the words that they got right are averaged first.
"""

import functools
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .runs import Floats, length_strata
from .units import Units

_Grouping = Literal["unit", "stratum", "cell"]
_SMALL = 20_000
"""A table of so few numbers is kept."""


class Cells:
    """The sentences of a test set, with those of one unit and about one length taken as one."""

    def __init__(self, units: Units, lengths: NDArray[Any]) -> None:
        strata = length_strata(lengths)
        keys = units.distinct[1] * (int(strata.max()) + 1) + strata
        _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
        self.units = replace(units, numbers=units.numbers[first], texts=None)
        self.lengths = lengths[first]
        self.groups: dict[_Grouping, NDArray[Any]]
        """Of each sentence."""
        self.groups = {"unit": units.distinct[1], "stratum": strata, "cell": cell}
        self._firsts = np.flatnonzero(np.diff(units.distinct[1][first], prepend=-1))
        self._strata = np.eye(int(strata.max()) + 1)[strata[first]]

    def regrouped(self, table: Floats) -> dict[_Grouping, Floats]:
        """From (…, cells) to each grouping."""
        by_unit = np.add.reduceat(table, self._firsts, axis=-1)
        return {"unit": by_unit, "stratum": table @ self._strata, "cell": table}


class Layout:
    """Which items count in which slices. The first slice is always that of all items."""

    def __init__(
        self, cells: Cells, sentences: NDArray[Any], members: NDArray[Any], slices: int
    ) -> None:
        """`sentences` has the place of each item's; `members` is from `Items.members`."""
        members = np.hstack([np.zeros((len(members), 1), members.dtype), members])
        inside = members >= 0
        self._cells, self._slices, self._sentences = cells, slices, sentences.astype(np.int32)
        self._places = members[inside]
        self._ends = np.append(0, np.cumsum(np.count_nonzero(inside, axis=1))).astype(np.int32)
        self._matrices: dict[_Grouping, Any] = {}
        self._last: tuple[object, Floats] = None, np.zeros(0)

    def sums(self, values: NDArray[Any], grouping: _Grouping) -> Floats:
        """From one value an item to (slices, groups); from (items, n) to (slices, groups, n)."""
        groups = self._cells.groups[grouping]
        size = int(groups.max()) + 1
        if (matrix := self._matrices.get(grouping)) is None:
            rows = np.repeat(groups.astype(np.int32)[self._sentences], np.diff(self._ends))
            rows += self._places * np.int32(size)
            ones = _ones(len(rows).bit_length())[: len(rows)]
            matrix = sparse.csc_array((ones, rows, self._ends), (self._slices * size, len(values)))
            self._matrices |= {} if grouping == "cell" else {grouping: matrix}
        return np.asarray(matrix @ values).reshape(self._slices, size, *values.shape[1:])

    def whole_by_stratum(self, whole: NDArray[Any]) -> Floats:
        """Runs that are alike give the very same array."""
        if self._last[0] is not whole:
            self._last = whole, self.sums(whole, "stratum")
        return self._last[1]


@functools.cache
def _ones(bits: int) -> Floats:
    return np.ones(2**bits)


class Record(NamedTuple):
    """A metric's numerator and denominator at each item, and whether gold has that item."""

    layout: Layout
    part: NDArray[Any]
    whole: NDArray[Any]
    gold: NDArray[Any]


@dataclass(frozen=True, eq=False)
class Source:
    """One model on one test set."""

    cells: Cells
    read: Callable[[], Record]
    alike: Hashable = None
    """Sources that agree in it differ in `part` alone. None is like no other."""

    def sums(self, grouping: _Grouping) -> Floats:
        """`part` and `whole` as (2, slices, groups)."""
        if self.alike is None and grouping in self._kept:
            return self._kept[grouping][:2].astype(float)
        layout, part, whole, _ = self.read()
        return np.array([layout.sums(part, grouping), layout.sums(whole, grouping)])

    def gold_by_unit(self) -> NDArray[Any]:
        if self.alike is None:
            return np.asarray(self._kept["unit"][2])
        record = self.read()
        return record.layout.sums(record.gold, "unit")

    @functools.cached_property
    def _kept(self) -> dict[_Grouping, NDArray[Any]]:
        """One that is like no other has a layout of its own, which costs more than all its sums."""
        layout, *columns = self.read()
        table = np.moveaxis(layout.sums(np.stack(columns, axis=1), "cell"), 2, 0)
        kind = np.min_scalar_type(int(table[:, 0].sum(axis=1).max()))
        found = self.cells.regrouped(table).items()
        return {
            name: own.astype(kind) for name, own in found if name != "cell" or own.size < _SMALL
        }

    @functools.cached_property
    def by_stratum(self) -> NDArray[Any]:
        if self.alike is None:
            return self._kept["stratum"][:2]
        layout, part, whole, _ = self.read()
        sums = layout.sums(part, "stratum"), layout.whole_by_stratum(whole)
        return np.array(sums, np.float32)  # whole numbers, and so exact

    @functools.cached_property
    def totals(self) -> Floats:
        return np.asarray(self.by_stratum.sum(axis=2, keepdims=True, dtype=float))


@dataclass(frozen=True, eq=False)
class Sliced:
    """A source as the estimator takes it."""

    source: Source
    columns: int
    view: Callable[[Floats], Floats]
    """A linear function from (2, slices, groups) to (2, columns, groups)."""

    @property
    def units(self) -> Units:
        return self.source.cells.units

    @property
    def lengths(self) -> NDArray[Any]:
        return self.source.cells.lengths

    @property
    def by_sentence(self) -> Floats:
        return self.view(self.source.sums("cell"))

    @property
    def by_unit(self) -> Floats:
        return self.view(self.source.sums("unit"))

    @property
    def by_stratum(self) -> Floats:
        return self.view(self.source.by_stratum.astype(float))

    @functools.cached_property
    def totals(self) -> Floats:
        return self.view(self.source.totals)[..., 0]

    @property
    def alike(self) -> Hashable:
        return self.source.alike or id(self)

    def mean_of(self, same: Sequence[Any], weights: Sequence[float]) -> "Sliced":
        def read() -> Record:
            first = self.source.read()
            sums = {weight: np.zeros(len(first.part), np.int32) for weight in weights}
            for one, weight in zip(same, weights, strict=True):
                sums[weight] += one.source.read().part
            parts = np.sum([weight * own for weight, own in sums.items()], axis=0)
            return first._replace(part=parts / sum(weights))

        return replace(self, source=replace(self.source, read=read)) if same[1:] else self
