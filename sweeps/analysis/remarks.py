"""Notes on what a design cannot show, the same before it runs and in its report."""

from collections.abc import Iterator, Sequence

from ...stats.inference.estimates import ALPHA
from ...stats.inference.placebos import placebos_needed
from ..plan.axes import shown
from ..plan.results import Point
from ..plan.terms import EVERY_QUESTION
from ..questions.question import groups_among
from .aims import Aims
from .findings import Finding
from .hypotheses import EVERY, Hypothesis
from .notes import Note, NoteKind
from .pairs import unlike_settings
from .selection import by_kind, scoring_axes
from .tuning import Tuning


def design_notes(aims: Aims, primary: Sequence[Hypothesis], tuning: Tuning) -> Iterator[Note]:
    asked = {one.question.name for one in primary}
    named = [n for n in aims.plan.questions if n not in EVERY_QUESTION or not aims.asks_everything]
    unasked = tuple(name for name in dict.fromkeys([*named, *aims.baseline]) if name not in asked)
    if unasked:
        yield Note(NoteKind.NOT_ASKABLE, {"question": unasked})
    never = list(_never_compared(aims, primary))
    yield from never
    if not primary and not unasked and not never:
        yield Note(NoteKind.TESTS_NOTHING)
    for one in primary:
        if one.question.axis == "architecture":
            for kind, facts in _unequal_sides(one, tuning):
                yield Note(kind, facts, (one.treebank,))


def finding_notes(primary: Sequence[Finding]) -> Iterator[Note]:
    """Of the findings that say less than was asked."""
    unreplicated: dict[tuple[NoteKind, str], dict[str, None]] = {}
    for finding in primary:
        asked, place = finding.hypothesis, (finding.treebank,)
        if finding.across and not asked.test_treebank:
            for names in finding.across.dependent:
                yield Note(NoteKind.SHARED_TEST_TEXT, {"names": tuple(names)})
        if finding.treebank == EVERY:
            continue
        if finding.declined and finding.declined.cause == "few placebos":
            yield few_placebos(finding.declined.units, finding.level, finding.treebank)
        elif finding.reading == "unreplicated":
            about_training = asked.question.compares.about_training
            kind = NoteKind.ONE_SAMPLE if about_training else NoteKind.ONE_SEED
            unreplicated.setdefault((kind, finding.treebank), {})[asked.question.name] = None
        elif finding.speaks_for == "one training group" and not finding.declined:
            trained = tuple(groups_among(asked.scores.values("train_on")))
            yield Note(NoteKind.ONE_TRAINING_GROUP, {"trained": trained}, place)
    for (kind, treebank), questions in unreplicated.items():
        yield Note(kind, {"questions": tuple(questions)}, (treebank,))


def few_placebos(draws: int, level: float, treebank: str) -> Note:
    facts = {"draws": draws, "questions": round(ALPHA / level), "needed": placebos_needed(level)}
    return Note(NoteKind.FEW_PLACEBOS, facts, (treebank,))


def _never_compared(aims: Aims, primary: Sequence[Hypothesis]) -> Iterator[Note]:
    compared = {(one.question.name, value) for one in primary for value in one.values}
    for axis in aims.compared_axes:
        for scores in by_kind(aims.real.having(axis)):
            for (value,), own in scores.by(axis).items():
                base = aims.baseline_of(axis, own[0])
                if value != base and (axis, value) not in compared:
                    facts = {"question": axis, "a": shown(value), "b": shown(base)}
                    yield Note(NoteKind.NEVER_COMPARED, facts)


def _unequal_sides(one: Hypothesis, tuning: Tuning) -> Iterator[tuple[NoteKind, dict[str, object]]]:
    (a, b), (first, second) = one.sides, (one.scores.where(architecture=v) for v in one.values)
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
