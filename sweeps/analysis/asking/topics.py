"""The primary questions of a plan, and the same questions in its single cells."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...plan.axes import Cell, Role, shown
from ...plan.results import Point, pooled_over, values_of
from ..records.findings import EVERY, OTHERS, Topic
from ..records.questions import TRAINING_GROUP, Question, groups_among
from .aims import Aims
from .pairs import Pair, comparisons, pairs_of
from .selection import (
    CHANCE,
    SIZE,
    at_full_size,
    by_place,
    is_halves,
    on_whole_text,
    tested_abroad,
    under_one_scorer,
    varying,
)


def primary_topics(aims: Aims) -> list[Topic]:
    """Per treebank and metric: each question about groups, and each value against its baseline."""
    topics = []
    for place, metric, everything in _places(aims):
        found = list(_about_groups(at_full_size(everything), aims))
        for axis in aims.compared_axes:
            for topic, pairs in _about_axis(everything, axis, aims):
                found.append(_of_pairs(topic, list(_near_baseline(pairs, axis, aims).values())))
        for topic in found:
            cell = place + _held(topic, everything)
            pooled = [
                n for n in varying(topic.points, Role.SYSTEM, Role.DATA) if n != topic.question.axis
            ]
            changes: dict[str, Any] = {"chosen_metric": metric, "pooled": tuple(pooled)}
            topics.append(dataclasses.replace(topic, cell=cell, primary=True, **changes))
    return topics


def cell_topics(aims: Aims) -> list[Topic]:
    """Without those that `topics_of` asks of a split: of two groups, and of architectures."""
    topics = []
    for _, metric, everything in _places(aims):
        halves, found = is_halves(everything[0]), []
        if halves or has_many_groups(everything):
            points = under_one_scorer(everything, aims.baseline)
            for cell, own in pooled_over(points, "train_on", "test_on", *CHANCE).items():
                found += [dataclasses.replace(t, cell=cell) for t in _about_groups(own, aims)]
        for axis in (axis for axis in aims.compared_axes if halves or axis != "architecture"):
            for topic, pairs in _about_axis(everything, axis, aims):
                cells: dict[Cell, list[Pair]] = {}
                for cell, pair in pairs.items():
                    cells.setdefault(tuple(i for i in cell if i[0] != "train_on"), []).append(pair)
                for cell, members in cells.items():
                    found.append(dataclasses.replace(_of_pairs(topic, members), cell=cell))
        topics += [dataclasses.replace(topic, chosen_metric=metric) for topic in found]
    return topics


def across_topics(topics: Sequence[Topic]) -> list[tuple[Topic, list[int]]]:
    """Each question that several treebanks ask, with the positions of their topics.

    Placebo draws are planned for the treebanks' own findings, so a mean of those is secondary.
    """
    same: dict[tuple[Any, ...], list[int]] = {}
    for position, topic in enumerate(topics):
        sides = frozenset(topic.values) if topic.question.about_groups else topic.values
        key = topic.test_treebank is not None, topic.metric, topic.asked[0], sides
        same.setdefault(key, []).append(position)
    found = []
    for (abroad, *_), positions in sorted(same.items(), key=lambda item: item[0][0]):
        members = [topics[position] for position in positions]
        if len(members) > 1:
            place: Cell = (("treebank", EVERY), *([("test_treebank", OTHERS)] if abroad else []))
            placed = ("treebank", "language", "test_treebank")
            held = [i for i in members[0].cell if all(i in topic.cell for topic in members)]
            across = dataclasses.replace(
                members[0],
                cell=place + tuple(item for item in held if item[0] not in placed),
                points=[point for topic in members for point in topic.points],
                primary=not any(topic.draws for topic in members),
                pooled=tuple(dict.fromkeys(name for topic in members for name in topic.pooled)),
            )
            found.append((across, positions))
    return found


def weight_of(treebanks: int) -> float:
    """Of a finding across so many: it keeps a quarter of its question's level, however many."""
    return max(1.0, treebanks / 3)


def has_many_groups(points: Sequence[Point]) -> bool:
    return any(len(groups_among(values_of(points, axis))) > 2 for axis in ("train_on", "test_on"))


def without_one_sided_training(points: Sequence[Point]) -> list[Point]:
    """For a gap: a group's own model would favour it, unless every group has one."""
    trained, tested = (values_of(points, axis) for axis in ("train_on", "test_on"))
    if set(groups_among(tested)) <= set(trained):
        return list(points)
    neutral = [p for p in points if p.axes["train_on"] not in groups_among(tested)]
    return neutral or list(points)


def without_one_sided_tests(points: Sequence[Point]) -> list[Point]:
    """For training groups: a group's own text would favour its model, unless each is tested."""
    trained = groups_among(values_of(points, "train_on"))
    if set(trained) <= set(values_of(points, "test_on")):
        return list(points)
    return [point for point in points if point.axes["test_on"] not in trained]


def _places(aims: Aims) -> Iterator[tuple[Cell, str, list[Point]]]:
    for metric, points in aims.by_metric.items():
        for place, members in by_place(points).items():
            yield place, metric, members


def _about_groups(everything: Sequence[Point], aims: Aims) -> Iterator[Topic]:
    if tested_abroad(everything[0]):
        return
    points = under_one_scorer(everything, aims.baseline)
    for question in aims.group_questions:
        own = points if question.about_training else without_one_sided_training(points)
        own = without_one_sided_tests(own) if question == TRAINING_GROUP else own
        if len(groups := _groups(question, own)) > 1:
            a, b = groups if len(groups) == 2 else (EVERY, "")
            yield Topic((), (question.name, a, b), own, values=tuple(groups))


def _groups(question: Question, points: Sequence[Point]) -> list[str]:
    return question.groups(*(values_of(points, axis) for axis in ("train_on", "test_on")))


def _about_axis(
    everything: Sequence[Point], axis: str, aims: Aims
) -> Iterator[tuple[Topic, dict[Cell, Pair]]]:
    """Topics that have no points yet, each with all its pairs."""
    trained = [point for point in everything if not point.axes.get("placebo")]
    points = on_whole_text(under_one_scorer(trained, aims.baseline, but=[axis]))
    for value, base, members in comparisons(points, axis, aims):
        if pairs := pairs_of(members, axis, value, base):
            yield Topic((), (axis, shown(value), shown(base)), [], values=(value, base)), pairs


def _near_baseline(pairs: Mapping[Cell, Pair], axis: str, aims: Aims) -> dict[Cell, Pair]:
    """Other axes stay where the baseline names them, as far as that leaves a pair."""
    kept = dict(pairs)
    for name, value in aims.baseline.items():
        kept = {cell: p for cell, p in kept.items() if dict(cell).get(name, value) == value} or kept
    firsts = at_full_size([pair.baseline[0] for pair in kept.values()])
    sizes = values_of(firsts, SIZE)
    return {c: p for c, p in kept.items() if axis == SIZE or dict(c).get(SIZE) in (None, *sizes)}


def _of_pairs(topic: Topic, pairs: Sequence[Pair]) -> Topic:
    points = [point for pair in pairs for point in (*pair.value, *pair.baseline)]
    return dataclasses.replace(topic, points=points)


def _held(topic: Topic, everything: Sequence[Point]) -> Cell:
    """The axes of which the treebank has several values, and the topic uses one."""
    free = {topic.question.axis, "train_on", "test_on"}
    several = varying(everything, Role.SYSTEM, Role.DATA, Role.EVALUATION)
    used = {name: values_of(topic.points, name) for name in several if name not in free}
    return tuple((name, values[0]) for name, values in used.items() if len(values) == 1)
