"""Picking the scores that a question rests on, by the roles of their axes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ....datasets.corpus.spec import ALL, GENERIC
from ...plan.axes import Cell, Role, axes_with
from ...plan.results import USUAL, P, Point, narrowed, select, split_by, values_of
from ..records.questions import groups_among

CHANCE = axes_with(Role.CHANCE)
TEST_TEXT = ("test_treebank", "test_on")
SIZE = "train_sentences"


def is_halves(point: Point) -> bool:
    return "data_half" in point.axes


def tested_abroad(point: Point) -> str | None:
    """The other treebank that it is tested on."""
    tested = point.axes.get("test_treebank")
    return None if tested == point.axes["treebank"] else tested


def in_domain(points: Iterable[P]) -> list[P]:
    return [point for point in points if tested_abroad(point) is None]


def by_place(points: Iterable[P]) -> dict[Cell, list[P]]:
    """By the treebank that is trained on, and the one that is tested on."""
    names = ("treebank", "language", "test_treebank")
    return {
        tuple((name, members[0].axes[name]) for name in names if name in members[0].axes): members
        for members in split_by(points, *names).values()
    }


def scoring_axes(point: Point) -> list[str]:
    """The choices made after training, other than the test text."""
    return [name for name in point.axes_with(Role.EVALUATION) if name not in TEST_TEXT]


def held_at(points: Sequence[P], axes: Iterable[str], prefer: Mapping[str, Any]) -> list[P]:
    """One value of each of these axes: the preferred, or else the first."""
    held = set(axes)
    return narrowed(points, *({*points[0].axes, *prefer} - held), prefer=prefer)


def under_one_scorer(
    points: Iterable[P], baseline: Mapping[str, Any] = USUAL, but: Sequence[str] = ()
) -> list[P]:
    """Asking again under each scorer setting would only weaken every answer."""
    return [
        point
        for own in split_by(points, "treebank", "architecture").values()
        for point in held_at(own, {*scoring_axes(own[0])} - {*but}, {**USUAL, **baseline})
    ]


def at_full_size(points: Sequence[P]) -> list[P]:
    """Of a learning curve, the largest size that most training sets reach."""
    sizes = split_by(points, SIZE)
    if len(sizes) < 2:
        return list(points)
    return sizes[max(sizes, key=lambda size: (len(values_of(sizes[size], "train_on")), size))]


def on_whole_text(points: Sequence[P]) -> list[P]:
    """Those on the test sets that together hold all that was parsed, and each sentence once."""
    tests = values_of(points, "test_on")
    groups = groups_among(tests)
    if ALL in tests or (len(groups) < 2 and GENERIC in tests):
        return select(points, test_on=ALL if ALL in tests else GENERIC)
    return [point for point in points if point.axes["test_on"] in groups]


def varying(points: Sequence[Point], *roles: Role) -> list[str]:
    """The axes of these roles that take several values; a setting, within one architecture."""
    found = ["architecture"] * (Role.SYSTEM in roles and len(split_by(points, "architecture")) > 1)
    for own in split_by(points, "architecture").values():
        found += [name for name in own[0].axes_with(*roles) if len(values_of(own, name)) > 1]
    return list(dict.fromkeys(found))
