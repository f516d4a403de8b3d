"""A study's scores as a frame of axes, whose rows index the points and their counts."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar, cast

import pandas as pd

from .axes import Axes, Cell, without
from .results import Point, Result

P = TypeVar("P", bound=Point, covariant=True)

USUAL: Axes = {"preset": "pen", "tags": "own", "functions": False, "punctuation": True}
"""Where a report shows one setting of several, it prefers these."""


class _Table:
    """All rows. A report groups them many thousand times, by a few dozen sets of axes."""

    def __init__(self, points: Sequence[Point]) -> None:
        self.points = points
        self.frame = pd.DataFrame([point.axes for point in points], dtype=object)
        self.axes: list[str] = list(self.frame.columns)
        self._numbers: dict[frozenset[str], list[int]] = {}

    def group_numbers(self, axes: Iterable[str]) -> list[int]:
        if (key := frozenset(axes).intersection(self.axes)) not in self._numbers:
            numbers = [0] * len(self.points)
            if key:
                numbers = self.frame.groupby(list(key), sort=False, dropna=False).ngroup().tolist()
            self._numbers[key] = numbers
        return self._numbers[key]


class Scores(Generic[P]):
    """Some rows of the frame, in the plan's order. A row is a `Result` once its trial is done."""

    def __init__(self, table: _Table, rows: Sequence[int]) -> None:
        self._table, self.rows = table, rows

    @staticmethod
    def of(planned: Iterable[P], results: Iterable[Result] = ()) -> "Scores[P]":
        """Each result takes the place of its planned point."""
        done = {tuple(result.axes.items()): result for result in results}
        points = [done.get(tuple(point.axes.items()), point) for point in planned]
        return Scores(_Table(points), range(len(points)))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[P]:
        return cast(Iterator[P], map(self._table.points.__getitem__, self.rows))

    def __getitem__(self, place: int) -> P:
        return cast(P, self._table.points[self.rows[place]])

    def among(self, parts: Iterable["Scores[P]"]) -> "Scores[P]":
        """These parts of the same frame as one, with each row once."""
        return self._at(list(dict.fromkeys(row for part in parts for row in part.rows)))

    def keep(self, wanted: Callable[[P], object]) -> "Scores[P]":
        return self._at([row for row, point in zip(self.rows, self, strict=True) if wanted(point)])

    def where(self, **axes: Any) -> "Scores[P]":
        """None stands for lacking the axis."""
        values = list(axes.values())
        return self.keep(lambda point: list(map(point.axes.get, axes)) == values)

    def having(self, axis: str) -> "Scores[P]":
        return self.keep(lambda point: axis in point.axes)

    def finished(self) -> "Scores[Result]":
        return cast("Scores[Result]", self.keep(lambda point: isinstance(point, Result)))

    def real(self) -> "Scores[P]":
        """Those with the true group labels."""
        if "placebo" not in self._table.axes:
            return self
        return self.keep(lambda point: not point.axes.get("placebo"))

    def values(self, axis: str) -> list[Any]:
        return list(dict.fromkeys(point.axes[axis] for point in self if axis in point.axes))

    def by(self, *axes: str) -> dict[tuple[Any, ...], "Scores[P]"]:
        """Those that agree in these axes."""
        return {tuple(map(own[0].axes.get, axes)): own for own in self._grouped(axes)}

    def over(self, *free: str) -> dict[Cell, "Scores[P]"]:
        """Those that agree in every axis but the `free` ones."""
        held = (name for name in self._table.axes if name not in free)
        return {without(own[0].axes, free): own for own in self._grouped(held)}

    def narrowed(self, *free: str, prefer: Mapping[str, Any] = USUAL) -> "Scores[P]":
        """One value in every axis but the `free` ones: the preferred, or else the study's first."""
        kept = self
        for name in dict.fromkeys([*prefer, *self[0].axes]):
            if name not in free and (values := kept.values(name)):
                value = prefer[name] if prefer.get(name) in values else values[0]
                kept = kept.where(**{name: value})
        return kept

    def without(self, *axes: str) -> "Scores[P]":
        """In a frame of their own, which lacks these axes."""
        if not {*axes} & {*self._table.axes}:
            return self
        return Scores.of(dataclasses.replace(p, axes=dict(without(p.axes, axes))) for p in self)

    def _grouped(self, axes: Iterable[str]) -> Iterator["Scores[P]"]:
        numbers, groups = self._table.group_numbers(axes), defaultdict(list)
        for row in self.rows:
            groups[numbers[row]].append(row)
        return map(self._at, groups.values())

    def _at(self, rows: Sequence[int]) -> "Scores[P]":
        return Scores(self._table, rows)
