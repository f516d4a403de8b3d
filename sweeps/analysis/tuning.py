"""Choosing among a search's candidates on dev data. Test scores choose nothing."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..plan.axes import CANDIDATE, Axes, Cell, Role, without
from ..plan.plan import Plan
from ..plan.results import Point, Result, planned_points
from ..plan.scores import P, Scores
from .selection import SIZE, under_one_scorer


@dataclass(frozen=True)
class Candidate:
    axes: Cell
    """Its values of the tuned axes, and its number where it was drawn from ranges."""
    settings: Axes
    """Those that were tuned or drawn."""
    score: float | None
    """The mean on dev data, over its training sets."""


@dataclass(frozen=True)
class Choice:
    """One system's search on one treebank."""

    treebank: str
    system: Cell
    metric: str
    winner: Candidate
    """Without any score, the first stands in."""
    candidates: Sequence[Candidate]

    @property
    def chosen(self) -> Axes:
        return self.winner.settings

    @property
    def score(self) -> float | None:
        return self.winner.score


class Tuning:
    """One choice per treebank and system, for all its training groups, seeds and splits."""

    def __init__(self, plan: Plan, planned: Scores[Point], dev: Sequence[Result] = ()) -> None:
        self._plan, self._tune = plan, plan.tuned_axes
        self._system_axes: dict[tuple[str, ...], list[str]] = {}
        runs: dict[Cell, dict[Cell, list[Result]]] = {}
        tested: dict[Cell, dict[Cell, str]] = {}
        for point in (*planned_points(plan, "dev"), *planned) if self._tune else ():
            if values := self.values_of(point):
                runs.setdefault(self.system_of(point), {})[values] = []
        for point in planned if self._tune else ():
            if values := self.values_of(point):
                tested.setdefault(self.system_of(point), {})[values] = point.metric
        for result in under_one_scorer(Scores.of(dev).real(), but=self._tune):
            if values := self.values_of(result):
                runs[self.system_of(result)][values].append(result)
        self._choices = {s: self._choose(s, runs[s], own) for s, own in tested.items()}

    @property
    def choices(self) -> list[Choice]:
        return list(self._choices.values())

    def choice_for(self, point: Point) -> Choice | None:
        return self._choices.get(self.system_of(point))

    def is_chosen(self, point: Point) -> bool:
        choice = self.choice_for(point)
        return choice is None or choice.winner.axes == self.values_of(point)

    def chosen(self, scores: Scores[P]) -> Scores[P]:
        """Without the tuned axes, so that systems that chose differently can be compared."""
        return scores.keep(self.is_chosen).without(*self._tune) if self._tune else scores

    def values_of(self, point: Point) -> Cell:
        return tuple((name, point.axes[name]) for name in self._tune if name in point.axes)

    def system_of(self, point: Point) -> Cell:
        if (layout := (point.axes["architecture"], *point.axes)) not in self._system_axes:
            names = ("treebank", *point.axes_with(Role.SYSTEM), SIZE)
            self._system_axes[layout] = [
                n for n in names if n in point.axes and n not in self._tune
            ]
        return tuple((name, point.axes[name]) for name in self._system_axes[layout])

    def _choose(
        self, system: Cell, runs: Mapping[Cell, list[Result]], tested: Mapping[Cell, str]
    ) -> Choice:
        """`tested` has the candidates with planned test scores, each with its usual metric.

        The study's first metric decides. A candidate that lacks a run of another has no score.
        """
        results = [result for own in runs.values() for result in own]
        metrics = [*self._plan.metric, *tested.values()]
        known = (name for name in metrics if results and all(name in r.exact for r in results))
        metric, most = next(known, metrics[-1]), max(1, *map(len, runs.values()))
        candidates = [
            Candidate(
                values,
                self._settings(dict(system)["architecture"], dict(values)),
                statistics.fmean(r.exact[metric] for r in own) if len(own) == most else None,
            )
            for values, own in runs.items()
        ]
        eligible = (one for one in candidates if one.axes in tested)
        best = max(eligible, key=lambda one: -1.0 if one.score is None else one.score)
        return Choice(dict(system)["treebank"], system[1:], metric, best, candidates)

    def _settings(self, architecture: str, values: Axes) -> Axes:
        if (search := self._plan.searches.get(architecture)) is None:
            return values
        return dict(without(values, [CANDIDATE])) | search["candidates"][values[CANDIDATE] - 1]
