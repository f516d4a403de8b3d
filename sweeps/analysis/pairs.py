"""Like with like: the systems that differ in one axis alone."""

import itertools
from collections.abc import Iterator
from typing import Any

from ..plan.axes import Cell, Role, axes_with
from ..plan.results import Point
from ..plan.scores import Scores
from .aims import Aims
from .selection import CHANCE, TEST_TEXT, held_at


def comparisons(
    scores: Scores[Point], axis: str, aims: Aims, each_two: bool = False
) -> dict[tuple[Any, Any], Scores[Point]]:
    """Each value of the axis and its baseline, with the scores of both, for one treebank.

    With `each_two`, the other values are also set against each other, the later against the first.
    """
    found: dict[tuple[Any, Any], list[Scores[Point]]] = {}
    apart = [scores] if axis == "architecture" else scores.by("architecture").values()
    for own in (own for own in apart if axis in own[0].axes):
        sides = {value: members for (value,), members in own.by(axis).items()}
        base = aims.baseline_of(axis, own[0])
        others = [value for value in sides if value != base]
        pairs = [(base, value) for value in others if base in sides]
        for b, a in [*pairs, *(itertools.combinations(others, 2) if each_two else ())]:
            found.setdefault((a, b), []).extend(_alike(sides[a], sides[b], aims))
    return {values: scores.among(parts) for values, parts in found.items()}


def _alike(first: Scores[Point], second: Scores[Point], aims: Aims) -> Iterator[Scores[Point]]:
    """A setting that two architectures do not share stays at the baseline of each."""
    unlike = unlike_settings(first, second)
    for side in (first, second):
        own = [name for name in unlike if name in side[0].axes]
        yield held_at(side, own, {name: aims.baseline_of(name, side[0]) for name in own})


def unlike_settings(first: Scores[Point], second: Scores[Point]) -> list[str]:
    """The settings that only one of two architectures has, or of which they share no value."""
    if first[0].axes["architecture"] == second[0].axes["architecture"]:
        return []
    fixed = {"architecture", *axes_with(Role.DATA), *CHANCE, *TEST_TEXT}
    return [
        name
        for name in first[0].axes | second[0].axes
        if name not in fixed and not {*first.values(name)} & {*second.values(name)}
    ]


def pairs_of(scores: Scores[Point], axis: str, value: Any, base: Any) -> dict[Cell, Scores[Point]]:
    """Both sides' scores, by all that they have in common but for chance and the test group."""
    first, second = (scores.where(**{axis: side}) for side in (value, base))
    if not first or not second:
        return {}
    unlike = unlike_settings(first, second) if axis == "architecture" else []
    cells = scores.among([first, second]).over(axis, "test_on", *CHANCE, *unlike)
    return {cell: own for cell, own in cells.items() if len(own.by(axis)) == 2}
