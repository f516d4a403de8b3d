"""Choosing the values of tuned axes on dev data. Test scores choose nothing."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from ..plan.axes import Axes, Cell, Role, without
from ..plan.results import Point, Result
from ..plan.scores import P, Scores
from ..plan.terms import Terms
from .selection import SIZE, under_one_scorer


@dataclass(frozen=True)
class Choice:
    """The values of the tuned axes that won on dev data."""

    treebank: str
    system: Cell
    metric: str
    chosen: Axes
    candidates: Sequence[tuple[Axes, float | None]]
    """Each with its mean dev score. Without any score, the first stands in."""

    @property
    def score(self) -> float | None:
        return next(score for values, score in self.candidates if values == self.chosen)


class Tuning:
    """One choice per treebank and system, for all its training groups, seeds and splits."""

    def __init__(self, terms: Terms, planned: Scores[Point], dev: Sequence[Result] = ()) -> None:
        self._tune = tune = terms.comparison.tune
        self._system_axes: dict[tuple[str, ...], list[str]] = {}
        candidates: dict[Cell, dict[Cell, list[Result]]] = {}
        usual: dict[Cell, str] = {}
        for point in planned if tune else ():
            if values := self._values(point):
                candidates.setdefault(self._system(point), {})[values] = []
                usual[self._system(point)] = point.metric
        for result in under_one_scorer(Scores.of(dev).real(), but=tune):
            if values := self._values(result):
                candidates[self._system(result)][values].append(result)
        self._choices = {
            system: self._choose(system, runs, [*terms.metric, usual[system]])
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

    def chosen(self, scores: Scores[P]) -> Scores[P]:
        """Without the tuned axes, so that systems that chose differently can be compared."""
        return scores.keep(self.is_chosen).without(*self._tune) if self._tune else scores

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
