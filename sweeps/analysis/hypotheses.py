"""The hypotheses of a plan: each question in each place, and again in its single cells."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...datasets.sampling.records import TreebankProfile
from ..designs.design import Design
from ..designs.table import DESIGNS
from ..plan.axes import Cell, Role, shown, without
from ..plan.plan import Plan
from ..plan.results import Point
from ..plan.scores import Scores
from ..questions.question import Question
from ..questions.setting import setting
from .aims import Aims
from .pairs import comparisons, pairs_of
from .selection import (
    CHANCE,
    PLACE,
    SIZE,
    at_full_size,
    by_place,
    on_whole_text,
    tested_abroad,
    under_one_scorer,
    varying,
)

EVERY = "(all)"
"""The `treebank` of a finding across treebanks, and side `a` of one among three or more groups."""
REST = "(rest)"
"""Side `b` of a group against the others."""
OTHERS = "(others)"
"""The `test_treebank` of a finding across tests out of domain."""


@dataclass(frozen=True)
class Hypothesis:
    """A question in its cell, with the scores that it needs."""

    question: Question
    values: tuple[Any, ...]
    """The groups; or the compared value and the baseline, as the axis has them."""
    scores: Scores[Point]
    metric: str
    plan: Plan
    cell: Cell = ()
    """A primary one's has only the treebank, and the axes that are held at one of several."""
    primary: bool = False
    pooled: tuple[str, ...] = ()
    """The system and data axes that it averages over."""

    @property
    def design(self) -> Design:
        return DESIGNS[self.plan.design]

    @property
    def overall(self) -> bool:
        """Whether it is one test among three or more groups."""
        return len(self.values) > 2

    @property
    def sides(self) -> tuple[str, str]:
        return (EVERY, "") if self.overall else (shown(self.values[0]), shown(self.values[1]))

    @property
    def treebank(self) -> str:
        return str(dict(self.cell)["treebank"])

    @property
    def test_treebank(self) -> str | None:
        """None in domain."""
        tested = dict(self.cell).get("test_treebank")
        return None if tested == self.treebank else tested

    @property
    def draws(self) -> int:
        """The placebo draws that are planned for it."""
        return max(self.scores.values("placebo"), default=0)

    @property
    def identity(self) -> object:
        """Equal where two would give the same estimate."""
        return self.question, self.values, self.metric, frozenset(self.scores.rows)


def primary_hypotheses(aims: Aims) -> list[Hypothesis]:
    """Per treebank and metric: each question about groups, and each value against its baseline."""
    hypotheses = []
    for place, metric, everything in _places(aims):
        found = list(_about_groups(at_full_size(everything), metric, aims))
        for axis in aims.compared_axes:
            for values, pairs in _about_axis(everything, axis, aims):
                scores = _near_baseline(pairs, axis, aims)
                found.append(Hypothesis(setting(axis), values, scores, metric, aims.plan))
        several = varying(everything, Role.SYSTEM, Role.DATA, Role.EVALUATION)
        for one in found:
            axes = varying(one.scores, Role.SYSTEM, Role.DATA)
            pooled = tuple(name for name in axes if name != one.question.axis)
            cell = place + _held(one, several)
            hypotheses.append(replace(one, cell=cell, primary=True, pooled=pooled))
    return hypotheses


def cell_hypotheses(aims: Aims) -> list[Hypothesis]:
    """The same questions with no mean over systems, and for each two architectures."""
    found = []
    for _, metric, everything in _places(aims):
        cells = under_one_scorer(everything, aims.baseline).over("train_on", "test_on", *CHANCE)
        for cell, own in cells.items():
            found += [replace(one, cell=cell) for one in _about_groups(own, metric, aims)]
        for axis in aims.compared_axes:
            for values, pairs in _about_axis(everything, axis, aims, axis == "architecture"):
                by_cell: dict[Cell, list[Scores[Point]]] = {}
                for cell, pair in pairs.items():
                    by_cell.setdefault(without(dict(cell), ["train_on"]), []).append(pair)
                for cell, parts in by_cell.items():
                    asked = setting(axis), values, everything.among(parts), metric
                    found.append(Hypothesis(*asked, aims.plan, cell))
    return found


def across_treebanks(hypotheses: Sequence[Hypothesis]) -> list[tuple[Hypothesis, list[int]]]:
    """Each question that several treebanks ask, with the positions of their hypotheses.

    Placebo draws are planned for the treebanks' own findings, so a mean of those is secondary.
    """
    same: dict[tuple[Any, ...], list[int]] = {}
    for position, one in enumerate(hypotheses):
        sides: object = one.values
        if one.question.about_groups:
            # The mean of generated treebanks with a planted effect and without would say nothing.
            sides = frozenset(one.values), is_planted(one.plan.treebanks.get(one.treebank))
        key = one.test_treebank is not None, one.metric, one.question, sides
        same.setdefault(key, []).append(position)
    found = []
    for (abroad, *_), positions in sorted(same.items(), key=lambda item: item[0][0]):
        first, *others = members = [hypotheses[position] for position in positions]
        if others:
            place: Cell = (("treebank", EVERY), *([("test_treebank", OTHERS)] if abroad else []))
            held = [item for item in first.cell if all(item in one.cell for one in others)]
            across = replace(
                first,
                cell=place + without(dict(held), PLACE),
                scores=first.scores.among(one.scores for one in members),
                primary=not any(one.draws for one in members),
                pooled=tuple(dict.fromkeys(name for one in members for name in one.pooled)),
            )
            found.append((across, positions))
    return found


def is_planted(profile: TreebankProfile | None) -> bool:
    return bool(profile and profile["generated"] and profile["generated"].get("effect"))


def _places(aims: Aims) -> Iterator[tuple[Cell, str, Scores[Point]]]:
    for metric, scores in aims.by_metric.items():
        for place, own in by_place(scores).items():
            yield place, metric, own


def _about_groups(everything: Scores[Point], metric: str, aims: Aims) -> Iterator[Hypothesis]:
    if tested_abroad(everything[0]):
        return
    scores = under_one_scorer(everything, aims.baseline)
    for question in aims.group_questions:
        own = question.usable(scores)
        if len(sides := question.sides(own)) > 1:
            yield Hypothesis(question, tuple(sides), own, metric, aims.plan)


def _about_axis(
    everything: Scores[Point], axis: str, aims: Aims, each_two: bool = False
) -> Iterator[tuple[tuple[Any, Any], dict[Cell, Scores[Point]]]]:
    """Each two values that are compared, with all their pairs."""
    scores = on_whole_text(under_one_scorer(everything.real(), aims.baseline, but=[axis]))
    for values, members in comparisons(scores, axis, aims, each_two).items():
        if pairs := pairs_of(members, axis, *values):
            yield values, pairs


def _near_baseline(pairs: Mapping[Cell, Scores[Point]], axis: str, aims: Aims) -> Scores[Point]:
    """Other axes stay where the baseline names them, as far as that leaves a pair."""
    kept = dict(pairs)
    for name, value in aims.baseline.items():
        kept = {cell: p for cell, p in kept.items() if dict(cell).get(name, value) == value} or kept
    scores = next(iter(kept.values())).among(kept.values())
    return scores if axis == SIZE else at_full_size(scores)


def _held(hypothesis: Hypothesis, several: Sequence[str]) -> Cell:
    """The axes of which the treebank has `several` values, and the hypothesis uses one."""
    free = {hypothesis.question.axis, "train_on", "test_on"}
    used = {name: hypothesis.scores.values(name) for name in several if name not in free}
    return tuple((name, values[0]) for name, values in used.items() if len(values) == 1)
