"""Notes on what a design cannot show, the same before it runs and in its report."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from ....stats.inference.questions import QUESTIONS
from ...plan.axes import shown
from ...plan.results import Point, select, split_by, values_of
from ..records.findings import EVERY, Scope, Topic
from ..records.notes import Note, NoteKind
from ..records.questions import groups_among
from .aims import Aims, split_by_kind
from .pairs import unlike_settings
from .selection import scoring_axes
from .tuning import Tuning


def design_notes(aims: Aims, topics: Sequence[Topic], tuning: Tuning) -> Iterator[Note]:
    """`topics` are the primary ones."""
    asked = {topic.question.name for topic in topics}
    named = [n for n in aims.questions if n not in QUESTIONS or not aims.asks_everything]
    unasked = tuple(name for name in dict.fromkeys([*named, *aims.baseline]) if name not in asked)
    if unasked:
        yield Note(NoteKind.NOT_ASKABLE, {"question": unasked})
    never = list(_never_compared(aims, topics))
    yield from never
    if not topics and not unasked and not never:
        yield Note(NoteKind.TESTS_NOTHING)
    for topic in topics:
        if not topic.question.about_groups:
            for kind, facts in _unequal_sides(topic, tuning):
                yield Note(kind, facts, (topic.treebank,))


def scope_notes(scopes: Iterable[tuple[Topic, Scope]]) -> Iterator[Note]:
    """Of the findings that hold only for the models or documents at hand."""
    narrow: dict[tuple[NoteKind, str], dict[str, None]] = {}
    for topic, scope in scopes:
        if topic.treebank == EVERY:
            continue
        if scope == "one training group":
            trained = tuple(groups_among(values_of(topic.points, "train_on")))
            yield Note(NoteKind.ONE_TRAINING_GROUP, {"trained": trained}, (topic.treebank,))
        elif scope == "these documents":
            yield Note(NoteKind.FEW_DOCUMENTS, {}, (topic.test_treebank or topic.treebank,))
        elif scope == "these models":
            kind = NoteKind.ONE_SAMPLE if topic.question.about_training else NoteKind.ONE_SEED
            narrow.setdefault((kind, topic.treebank), {})[topic.question.name] = None
    for (kind, treebank), questions in narrow.items():
        yield Note(kind, {"questions": tuple(questions)}, (treebank,))


def merged(notes: Iterable[Note]) -> list[Note]:
    """Notes that differ only in their treebanks, as one."""
    found: dict[tuple[object, ...], Note] = {}
    for note in notes:
        first = found.setdefault(key := (note.kind, *note.facts.items()), note)
        treebanks = tuple(dict.fromkeys(first.treebanks + note.treebanks))
        found[key] = dataclasses.replace(first, treebanks=treebanks)
    return list(found.values())


def _never_compared(aims: Aims, topics: Sequence[Topic]) -> Iterator[Note]:
    compared = {(topic.question.name, value) for topic in topics for value in topic.values}
    for axis in aims.compared_axes:
        for points in split_by_kind([point for point in aims.real if axis in point.axes]):
            for (value,), own in split_by(points, axis).items():
                base = aims.baseline_of(axis, own[0])
                if value != base and (axis, value) not in compared:
                    facts = {"question": axis, "a": shown(value), "b": shown(base)}
                    yield Note(NoteKind.NEVER_COMPARED, facts)


def _unequal_sides(topic: Topic, tuning: Tuning) -> Iterator[tuple[NoteKind, dict[str, object]]]:
    axis, (_, a, b) = topic.question.axis, topic.asked
    first, second = (select(topic.points, **{axis: value}) for value in topic.values)
    if axis != "architecture":
        return
    shared = (
        n for n in unlike_settings(first, second) if n in first[0].axes and n in second[0].axes
    )
    if unlike := tuple(name for name in shared if name not in scoring_axes(first[0])):
        yield NoteKind.UNLIKE_SETTINGS, {"a": a, "b": b, "axes": unlike}
    if first[0].gold_tags != second[0].gold_tags:
        given, not_given = (a, b) if first[0].gold_tags else (b, a)
        yield NoteKind.UNLIKE_TAGS, {"a": given, "b": not_given}
    tried = [_tried(side[0], tuning) for side in (first, second)]
    if tried[0] != tried[1]:
        yield NoteKind.UNEQUAL_TUNING, {"a": a, "b": b, "tried_a": tried[0], "tried_b": tried[1]}


def _tried(point: Point, tuning: Tuning) -> int:
    choice = tuning.choice_for(point)
    return len(choice.candidates) if choice else 1
