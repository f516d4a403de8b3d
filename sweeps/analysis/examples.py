"""Sentences that show a slice's difference: short ones, on which the sides differ in most runs."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...datasets.sentence import TreeKind
from ...infra.settings import build
from ...stats.inference.contrast import Compares
from ...stats.scoring.slices.items import SENTENCE
from ...stats.scoring.well_formed import WELL_FORMED
from ..plan.axes import shown
from ..plan.item_records import Evaluated, ItemRecords
from ..plan.results import Result
from ..tasks.kinds import TASKS
from ..tasks.slicers.slicer import Compared
from .measure import usable_results
from .where import SliceFinding, Where

MOST_SLICES, MOST_SENTENCES = 3, 3
SHORT, LONGEST, SHORTEST = 12, 25, 4
"""In words. Longer sentences than `SHORT` are taken only where those are too few."""
_MOST_RESULTS = 40
"""Of each side."""


@dataclass(frozen=True)
class Parse:
    result: Result
    """Of the run that is shown."""
    compared: Compared
    right: int
    """Of its side's `runs` on this sentence, those that have all its items of the slice right."""
    runs: int


@dataclass(frozen=True)
class Example:
    marked: frozenset[int]
    """The words of those items of the slice that the worse side has wrong."""
    better: Parse | None
    """None for a gap, where the other group has other sentences."""
    worse: Parse


@dataclass(frozen=True)
class Examples:
    of: SliceFinding
    kind: TreeKind
    sentences: Sequence[Example]


class _Parsed(NamedTuple):
    result: Result
    evaluated: Evaluated
    place: int
    """In the evaluated test set."""
    is_right: bool


def examples_of(where: Where, records: ItemRecords) -> list[Examples]:
    """For the slices that stand out most, each only once."""
    leading: dict[object, SliceFinding] = {}
    for one in where.apart:
        leading.setdefault(one.slice, one)
    chosen = [_in_one_treebank(one, where) for one in list(leading.values())[:MOST_SLICES]]
    return [found for one in chosen if (found := _examples(one, records)).sentences]


def _in_one_treebank(one: SliceFinding, where: Where) -> SliceFinding:
    """Of a mean over treebanks: the one that adds most to it."""
    if not one.finding.across:
        return one
    members = set(map(id, one.finding.across.members))

    def along(other: SliceFinding) -> float:
        turned = one.finding.question.signed and other.sides != one.sides
        return (other.difference or 0) * (one.difference or 0) * (-1 if turned else 1)

    same = (o for o in where.slices if id(o.finding) in members and o.slice == one.slice)
    return max((o for o in same if {*o.sides} == {*one.sides} and o.verdict), key=along)


def _examples(one: SliceFinding, records: ItemRecords) -> Examples:
    better, worse = (_by_sentence(results, one, records) for results in _sides(one))
    is_gap = one.finding.question.compares == Compares.TEST_GROUPS

    def lead(text: tuple[int, int, int]) -> float:
        return (1.0 if is_gap else _share(better[text])) - _share(worse[text])

    clear = [text for text in worse if (is_gap or text in better) and lead(text) > 0.5]
    clear.sort(key=lambda text: (text[2] > SHORT, -round(lead(text), 1), text[2]))
    found: dict[int, Example] = {}
    for text in clear[: 10 * MOST_SENTENCES]:
        wanted = len(found) < MOST_SENTENCES and text[0] not in found
        if wanted and (example := _example(better.get(text, ()), worse[text], one, records)):
            found[text[0]] = example
    return Examples(one, one.finding.hypothesis.scores[0].kind, list(found.values()))


def _sides(one: SliceFinding) -> tuple[list[Result], list[Result]]:
    """The results of the side that does better in the slice, and those of the other."""
    asked = one.finding.hypothesis
    question, names = asked.question, set(map(shown, asked.values))
    contrast = question.contrast(asked.values, asked.scores)
    sides: tuple[list[Result], list[Result]] = [], []
    for result in usable_results(asked).real():
        side = shown(result.axes[question.axis])
        if side in names and result.axes["test_on"] in contrast.tests:
            own = question.compares == Compares.OWN_AND_OTHER
            is_first = side == (result.axes["test_on"] if own else one.sides[0])
            sides[is_first != ((one.difference or 0) > 0)].append(result)
    better, worse = (_spread(own) for own in sides)
    return [] if question.compares == Compares.TEST_GROUPS else better, worse


def _spread(results: Sequence[Result]) -> list[Result]:
    """Of many, the first runs of each of the first test sets."""
    by_text: defaultdict[object, list[Result]] = defaultdict(list)
    for result in results:
        by_text[result.evaluated[0].test].append(result)
    if len(results) <= _MOST_RESULTS:
        return list(results)
    each = max(10, _MOST_RESULTS // len(by_text))
    return [result for own in by_text.values() for result in own[:each]][:_MOST_RESULTS]


def _by_sentence(
    results: Sequence[Result], one: SliceFinding, records: ItemRecords
) -> dict[tuple[int, int, int], list[_Parsed]]:
    """The short sentences that have the slice, by their unit, their words and their length."""
    found = defaultdict(list)
    for result in results:
        start, units, slicer = 0, result.units, TASKS[result.kind].slicer
        assert units.texts is not None
        for evaluated in result.evaluated:
            items, size = records.items(evaluated), evaluated.sentences
            part, whole, gold = slicer.fraction(items.counts, one.finding.metric)
            inside, rows = items.within(one.slice), slice(start, start := start + size)
            held, failed = (
                np.bincount(items.counts[SENTENCE][inside & mask], minlength=size) > 0
                for mask in (gold > 0, part < whole)
            )
            lengths = result.counts["length"][rows]
            held &= (lengths >= SHORTEST) & (lengths <= LONGEST)
            if WELL_FORMED in result.counts:
                held &= result.counts[WELL_FORMED][rows] > 0
            places = np.flatnonzero(held)
            columns = (
                places,
                ~failed[places],
                *(c[places] for c in (units.numbers[rows], units.texts[rows], lengths)),
            )
            for place, is_right, *text in zip(*(c.tolist() for c in columns), strict=True):
                found[tuple(text)].append(_Parsed(result, evaluated, place, is_right))
    return found


def _share(parses: Sequence[_Parsed]) -> float:
    return sum(parse.is_right for parse in parses) / len(parses)


def _example(
    better: Sequence[_Parsed], worse: Sequence[_Parsed], one: SliceFinding, records: ItemRecords
) -> Example | None:
    """Each side is shown by its first run that does as most of its runs do."""
    shown = functools.partial(_parse, one=one, records=records)
    good, bad = shown(better, True) if better else None, shown(worse, False)
    if bad is None or (better and (good is None or good[0].compared.gold != bad[0].compared.gold)):
        return None
    return Example(bad[1], good[0] if good else None, bad[0])


def _parse(
    parses: Sequence[_Parsed], is_right: bool, one: SliceFinding, records: ItemRecords
) -> tuple[Parse, frozenset[int]] | None:
    result, evaluated, place, _ = next(parse for parse in parses if parse.is_right == is_right)
    if (trees := records.trees(evaluated, place)) is None:
        return None
    task, items = TASKS[result.kind], records.items(evaluated)
    items = items.at(np.flatnonzero(items.counts[SENTENCE] == place))
    part, whole, _ = task.slicer.fraction(items.counts, one.finding.metric)
    scoring = build(task.settings, result.scoring)
    compared = task.slicer.compared(trees[0], trees[1], part < whole, scoring, trees[2])
    failed = np.flatnonzero(items.within(one.slice) & (part < whole))
    marked = frozenset(word for item in failed.tolist() for word in compared.words[item])
    return Parse(result, compared, sum(p.is_right for p in parses), len(parses)), marked
