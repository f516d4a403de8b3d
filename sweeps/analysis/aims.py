"""What a study wants to know: its questions, its metrics, and the baseline of each axis."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..designs.design import Design
from ..designs.table import DESIGNS
from ..plan.axes import Role, without
from ..plan.plan import Plan
from ..plan.results import Point
from ..plan.scores import Scores
from ..plan.terms import EVERY_QUESTION
from ..questions.question import GroupQuestion, groups_among
from ..questions.table import GROUP_QUESTIONS
from ..tasks.kinds import TASKS
from .selection import CHANCE, SIZE, TEST_TEXT, by_kind, varying


@dataclass(frozen=True)
class Aims:
    plan: Plan
    scores: Scores[Point]
    """With the chosen value of each tuned axis, and without that axis."""

    @property
    def design(self) -> Design:
        return DESIGNS[self.plan.design]

    @property
    def baseline(self) -> Mapping[str, Any]:
        return self.plan.comparison.baseline

    @functools.cached_property
    def real(self) -> Scores[Point]:
        return self.scores.real().without("placebo")

    @property
    def asks_everything(self) -> bool:
        return {*EVERY_QUESTION} <= {*self.plan.questions}

    @property
    def group_questions(self) -> list[GroupQuestion]:
        asked = GROUP_QUESTIONS if self.asks_everything else self.plan.questions
        return [question for name, question in GROUP_QUESTIONS.items() if name in asked]

    @functools.cached_property
    def compared_axes(self) -> list[str]:
        """Those that are named; by default every varying system axis too.

        That more data is better is asked unbidden only where there is nothing else to ask.
        """
        kinds = by_kind(self.real)
        systems = [name for own in kinds for name in varying(own, Role.SYSTEM)]
        others = [name for own in kinds for name in varying(own, Role.DATA, Role.EVALUATION)]
        named = [n for n in (*self.baseline, *self.plan.questions) if n in systems + others]
        if not self.asks_everything:
            return list(dict.fromkeys(named))
        grouped = len(groups_among(self.real.values("test_on"))) > 1
        last_resort = [SIZE] if SIZE in others and not (named or systems or grouped) else []
        return list(dict.fromkeys(named + systems + last_resort))

    @functools.cached_property
    def by_metric(self) -> dict[str, Scores[Point]]:
        """The scores of each metric that findings rest on."""
        found = {}
        for own in by_kind(self.scores):
            task = TASKS[own[0].kind]
            for metric in [n for n in self.plan.metric if n in task.testable] or [task.metric]:
                found[metric] = own if metric in task.headline else _having(metric, own)
        return found

    def baseline_of(self, axis: str, point: Point) -> Any:
        """The named value where the point's architecture has it, or else its first."""
        values = self._values[point.kind if axis == "architecture" else point.axes["architecture"]]
        named = self.baseline.get(axis)
        return named if named in values[axis] else values[axis][0]

    @functools.cached_property
    def _values(self) -> dict[str, dict[str, list[Any]]]:
        """By architecture or kind of tree, in the grid's order: an exclude can hide the first."""
        found = {
            name: {axis: _in_order(own, axis) for axis in own[0].axes}
            for (name,), own in self.real.by("architecture").items()
        }
        for own in by_kind(self.real):
            found.setdefault(own[0].kind, {})["architecture"] = _in_order(own, "architecture")
        return found


def aims_of(plan: Plan, scores: Scores[Point]) -> Aims:
    """A study in stages gives no verdict between two looks: the runs since the last must wait."""
    if look := plan.look:
        scores = scores.keep(lambda point: point.axes[plan.staged] <= look)
    elif look == 0:
        scores = Scores.of(
            Point(p.axes, p.kind, decoding_axes=p.decoding_axes, gold_tags=p.gold_tags)
            for p in scores
        )
    return Aims(plan, scores)


def _having(metric: str, scores: Scores[Point]) -> Scores[Point]:
    """Only some parsers tag, and only their results show which."""
    free = (*CHANCE, *TEST_TEXT)
    lacking = {without(r.axes, free) for r in scores.finished() if metric not in r.scored}
    return scores.keep(lambda point: without(point.axes, free) not in lacking)


def _in_order(scores: Scores[Point], axis: str) -> list[Any]:
    fullest = max((own.values(axis) for own in scores.by("treebank").values()), key=len)
    return list(dict.fromkeys([*fullest, *scores.values(axis)]))
