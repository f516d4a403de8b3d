"""Choosing the values of tuned axes on dev data. Test scores choose nothing."""

import dataclasses
import statistics
from collections.abc import Iterable, Sequence

from ...plan.axes import Axes, Cell, Role, without
from ...plan.results import P, Point, Result, real
from ..records.scores import Choice
from .selection import SIZE, under_one_scorer


class Tuning:
    """One choice per treebank and system, for all its training groups, seeds and splits."""

    def __init__(
        self,
        tune: Sequence[str],
        planned: Sequence[Point],
        dev: Sequence[Result] = (),
        metrics: Sequence[str] = (),
    ) -> None:
        self._tune = tuple(tune)
        self._system_axes: dict[tuple[str, ...], list[str]] = {}
        candidates: dict[Cell, dict[Cell, list[Result]]] = {}
        usual: dict[Cell, str] = {}
        for point in planned if tune else ():
            if values := self._values(point):
                candidates.setdefault(self._system(point), {})[values] = []
                usual[self._system(point)] = point.metric
        for result in under_one_scorer(real(dev), but=tune):
            if values := self._values(result):
                candidates[self._system(result)][values].append(result)
        self._choices = {
            system: self._choose(system, runs, [*metrics, usual[system]])
            for system, runs in candidates.items()
        }

    @property
    def choices(self) -> list[Choice]:
        return list(self._choices.values())

    def choice_for(self, point: Point) -> Choice | None:
        return self._choices.get(self._system(point))

    def is_chosen(self, point: Point) -> bool:
        choice = self.choice_for(point)
        return choice is None or choice.chosen == dict(self._values(point))

    def chosen(self, points: Iterable[P]) -> list[P]:
        """Without the tuned axes, so that systems that chose differently can be compared."""
        if not self._tune:
            return list(points)
        return [
            dataclasses.replace(point, axes=dict(without(point.axes, self._tune)))
            for point in points
            if self.is_chosen(point)
        ]

    def _values(self, point: Point) -> Cell:
        return tuple((name, point.axes[name]) for name in self._tune if name in point.axes)

    def _system(self, point: Point) -> Cell:
        if (layout := (point.axes["architecture"], *point.axes)) not in self._system_axes:
            names = ("treebank", *point.axes_with(Role.SYSTEM), SIZE)
            self._system_axes[layout] = [
                n for n in names if n in point.axes and n not in self._tune
            ]
        return tuple((name, point.axes[name]) for name in self._system_axes[layout])

    def _choose(
        self, system: Cell, runs: dict[Cell, list[Result]], metrics: Sequence[str]
    ) -> Choice:
        """By the first metric that there is. In an unfinished sweep, on the runs that all have."""
        scored = [{without(r.axes, self._tune): r for r in own} for own in runs.values()]
        results = [result for own in scored for result in own.values()]
        known = (name for name in metrics if results and all(name in r.exact for r in results))
        metric = next(known, metrics[-1])
        common = set.intersection(*(set(own) for own in scored if own)) if results else set()
        candidates: list[tuple[Axes, float | None]] = []
        for values, own in zip(runs, scored, strict=True):
            scores = [r.exact[metric] for run, r in own.items() if run in common or not common]
            candidates.append((dict(values), statistics.fmean(scores) if scores else None))
        best, _ = max(candidates, key=lambda pair: -1.0 if pair[1] is None else pair[1])
        return Choice(dict(system)["treebank"], system[1:], metric, best, candidates)
