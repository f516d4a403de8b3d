"""Like with like: the systems that differ in one axis alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...plan.axes import Cell, Role, axes_with
from ...plan.results import Point, pooled_over, select, split_by, values_of
from .aims import Aims
from .selection import CHANCE, TEST_TEXT, held_at


@dataclass(frozen=True)
class Pair:
    """The scores of one value and of the baseline, on the same training and test text."""

    value: list[Point]
    baseline: list[Point]


def comparisons(
    points: Sequence[Point], axis: str, aims: Aims
) -> Iterator[tuple[Any, Any, list[Point]]]:
    """Each value of the axis with its baseline and the points of both, for one treebank."""
    found: dict[tuple[Any, Any], list[Point]] = {}
    apart = [points] if axis == "architecture" else split_by(points, "architecture").values()
    for own in (own for own in apart if axis in own[0].axes):
        base = aims.baseline_of(axis, own[0])
        sides = split_by(own, axis)
        for (value,), members in sides.items():
            if value != base and (base,) in sides:
                found.setdefault((value, base), []).extend(_alike(members, sides[base,], aims))
    for (value, base), members in found.items():
        yield value, base, members


def _alike(first: list[Point], second: list[Point], aims: Aims) -> list[Point]:
    """A setting that two architectures do not share stays at the baseline of each."""
    unlike = unlike_settings(first, second)
    kept = []
    for side in (first, second):
        own = [name for name in unlike if name in side[0].axes]
        kept += held_at(side, own, {name: aims.baseline_of(name, side[0]) for name in own})
    return kept


def unlike_settings(first: Sequence[Point], second: Sequence[Point]) -> list[str]:
    """The settings that only one of two architectures has, or of which they share no value."""
    if first[0].axes["architecture"] == second[0].axes["architecture"]:
        return []
    fixed = {"architecture", *axes_with(Role.DATA), *CHANCE, *TEST_TEXT}
    return [
        name
        for name in first[0].axes | second[0].axes
        if name not in fixed and not {*values_of(first, name)} & {*values_of(second, name)}
    ]


def pairs_of(points: Sequence[Point], axis: str, value: Any, base: Any) -> dict[Cell, Pair]:
    """By all that the two sides have in common, but for chance and the test group."""
    first, second = (select(points, **{axis: side}) for side in (value, base))
    if not first or not second:
        return {}
    unlike = unlike_settings(first, second) if axis == "architecture" else []
    free = (axis, "test_on", *CHANCE, *unlike)
    others = {frozenset(cell): own for cell, own in pooled_over(second, *free).items()}
    return {
        cell: Pair(own, others[frozenset(cell)])
        for cell, own in pooled_over(first, *free).items()
        if frozenset(cell) in others
    }
