"""What a study wants to know: its questions, its metrics, and the baseline of each axis."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ....stats.inference.questions import QUESTIONS
from ...plan.axes import Role, without
from ...plan.results import Point, Result, real, split_by, values_of
from ...tasks.kinds import TASKS
from ..records.questions import GROUP_QUESTIONS, Question, groups_among
from .selection import CHANCE, SIZE, TEST_TEXT, varying


@dataclass(frozen=True)
class Aims:
    planned: Sequence[Point]
    """With the chosen value of each tuned axis, and without that axis."""
    questions: Sequence[str] = QUESTIONS
    baseline: Mapping[str, Any] = field(default_factory=dict)
    metrics: Sequence[str] = ()
    results: Sequence[Result] = ()
    """They show which systems have a metric, as only some parsers tag."""

    @functools.cached_property
    def real(self) -> list[Point]:
        return real(self.planned)

    @property
    def asks_everything(self) -> bool:
        return set(QUESTIONS) <= set(self.questions)

    @property
    def group_questions(self) -> list[Question]:
        return [question for name, question in GROUP_QUESTIONS.items() if name in self.questions]

    @functools.cached_property
    def compared_axes(self) -> list[str]:
        """Those that are named; by default every varying system axis too.

        That more data is better is asked unbidden only where there is nothing else to ask.
        """
        kinds = split_by_kind(self.real)
        systems = [name for points in kinds for name in varying(points, Role.SYSTEM)]
        others = [name for points in kinds for name in varying(points, Role.DATA, Role.EVALUATION)]
        named = [name for name in (*self.baseline, *self.questions) if name in systems + others]
        if not self.asks_everything:
            return list(dict.fromkeys(named))
        grouped = len(groups_among(values_of(self.real, "test_on"))) > 1
        last_resort = [SIZE] if SIZE in others and not (named or systems or grouped) else []
        return list(dict.fromkeys(named + systems + last_resort))

    @functools.cached_property
    def by_metric(self) -> dict[str, list[Point]]:
        """The planned points of each metric that findings rest on."""
        found: dict[str, list[Point]] = {}
        for points in split_by_kind(self.planned):
            task = TASKS[points[0].kind]
            for metric in [name for name in self.metrics if name in task.testable] or [task.metric]:
                found[metric] = points if metric in task.headline else self._having(metric, points)
        return found

    def _having(self, metric: str, points: Sequence[Point]) -> list[Point]:
        free = (*CHANCE, *TEST_TEXT)
        lacking = {without(r.axes, free) for r in self.results if metric not in r.exact}
        return [point for point in points if without(point.axes, free) not in lacking]

    def baseline_of(self, axis: str, point: Point) -> Any:
        """The named value where the point's architecture has it, or else its first."""
        values = self._values[point.kind if axis == "architecture" else point.axes["architecture"]]
        named = self.baseline.get(axis)
        return named if named in values[axis] else values[axis][0]

    @functools.cached_property
    def _values(self) -> dict[str, dict[str, list[Any]]]:
        """By architecture or kind of tree, in the grid's order: an exclude can hide the first."""
        owners = {name: own for (name,), own in split_by(self.real, "architecture").items()}
        found = {
            name: {axis: _in_order(own, axis) for axis in own[0].axes}
            for name, own in owners.items()
        }
        for own in split_by_kind(self.real):
            found.setdefault(own[0].kind, {})["architecture"] = _in_order(own, "architecture")
        return found


def split_by_kind(points: Sequence[Point]) -> list[list[Point]]:
    kinds = dict.fromkeys(point.kind for point in points)
    return [[point for point in points if point.kind == kind] for kind in kinds]


def _in_order(points: Sequence[Point], axis: str) -> list[Any]:
    fullest = max((values_of(own, axis) for own in split_by(points, "treebank").values()), key=len)
    return list(dict.fromkeys([*fullest, *values_of(points, axis)]))
