"""Where the words, arcs and phrases of a tree stand, in pixels, for the page and the paper alike.

The words' places depend on the words alone, so the trees of one sentence line up. Each label
therefore gets the room that is left, and is condensed if it needs more.
"""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ....datasets.sentence import Sentence

WORD_SIZE, ARC_SIZE, PHRASE_SIZE = 14.0, 10.0, 11.0
"""Of the type."""
ROW = 27.0
"""From a phrase to its children."""
LABEL_LINE = 10.0
_NARROWEST_CELL, _WORD_GAP, _LABEL_GAP = 42.0, 12.0, 2.0
_LEG_GAP, _LEVEL_GAP, _LOWEST_ARC = 5.5, 6.0, 12.0
_LONGEST_TEXT = 40
_EMS = {"ijlI.,:;!|'’ ": 0.25, 'ftr-()[]/"': 0.32, "mwMW%@…—жшщюы": 0.85}


@dataclass(frozen=True)
class Text:
    """Centred on `x`, and no wider than `width`."""

    text: str
    x: float
    width: float


@dataclass(frozen=True)
class Cell:
    word: Text
    width: float
    marked: bool


@dataclass
class Arc:
    """It rises at `start`, runs level at `height` with its label on top, and comes down at `end`.

    Without a `head`, as for a root, it only comes down.
    """

    head: int | None
    dependent: int
    relation: str
    marked: bool
    wrong: bool
    level: int = 0
    start: float = 0
    end: float = 0
    height: float = 0
    lines: list[Text] = field(default_factory=list)

    @property
    def words(self) -> list[int]:
        return sorted([self.dependent, self.dependent if self.head is None else self.head])

    @property
    def ends(self) -> list[float]:
        return sorted([self.start, self.end])


@dataclass(frozen=True)
class Phrase:
    """A bracket, or a tag with its `word`."""

    label: Text
    depth: int
    children: Sequence["Phrase"] = ()
    word: int | None = None
    wrong: bool = False


def cells_of(words: Sequence[str], marked: frozenset[int]) -> list[Cell]:
    cells, left = [], 0.0
    for place, word in enumerate(map(_shown, words)):
        natural = _width_of(word, WORD_SIZE)
        width = max(_NARROWEST_CELL, natural + _WORD_GAP)
        cells.append(Cell(Text(word, left + width / 2, natural), width, place in marked))
        left += width
    return cells


def arcs_of(sentence: Sentence, cells: Sequence[Cell], wrong: frozenset[int]) -> list[Arc]:
    """A word whose head is itself or no word gets an arc from nowhere, with a question mark."""
    arcs = []
    for place, head in enumerate((sentence.heads or ())[: len(cells)]):
        relation = _shown(sentence.relations[place]) if sentence.relations else ""
        attached = 0 < head <= len(cells) and head != place + 1
        relation = relation if attached or head == 0 else f"? {relation}".strip()
        source = head - 1 if attached else None
        arcs.append(Arc(source, place, relation, cells[place].marked, place in wrong))
    _stack(arcs)
    _fan_out(arcs, cells)
    height = _LOWEST_ARC
    for level in sorted({arc.level for arc in arcs}):
        own = sorted((arc for arc in arcs if arc.level == level), key=lambda arc: arc.ends)
        legs = [x for arc in arcs if arc.level > level for x in arc.ends]
        _place_labels(own, legs, sum(cell.width for cell in cells))
        for arc in own:
            arc.height = height
        height += _LEVEL_GAP + LABEL_LINE * max(len(arc.lines) for arc in own)
    return arcs


def _stack(arcs: Sequence[Arc]) -> None:
    """Each arc lies above the shorter ones that it covers or crosses; one without a head, above
    all that touch its word."""
    linked = sorted((a for a in arcs if a.head is not None), key=lambda a: a.words[1] - a.words[0])
    for arc in linked:
        first, last = arc.words
        below = (a.level for a in linked if a.words[0] < last and first < a.words[1])
        arc.level = 1 + max(below)
    for arc in arcs:
        if arc.head is None:
            below = (a.level for a in linked if a.words[0] <= arc.dependent <= a.words[1])
            arc.level = 1 + max(below, default=0)


def _fan_out(arcs: Sequence[Arc], cells: Sequence[Cell]) -> None:
    """The legs at a word stand side by side, the highest innermost, so that they do not cross."""
    legs: dict[int, list[tuple[int, int, Arc]]] = defaultdict(list)
    for arc in arcs:
        first, last = arc.words
        if first == last:
            legs[first].append((0, 0, arc))
        else:
            legs[first].append((1, -arc.level, arc))
            legs[last].append((-1, arc.level, arc))
    for place, own in legs.items():
        own.sort(key=lambda leg: leg[:2])
        middle = next((n for n, leg in enumerate(own) if leg[0] == 0), (len(own) - 1) / 2)
        gap = min(_LEG_GAP, 0.3 * cells[place].width / max(middle, len(own) - 1 - middle, 1))
        for number, (_, _, arc) in enumerate(own):
            x = cells[place].word.x + (number - middle) * gap
            if place == arc.dependent:
                arc.end = x
            if place == arc.head or arc.head is None:
                arc.start = x


def _place_labels(arcs: Sequence[Arc], legs: Sequence[float], width: float) -> None:
    """For one level, from the left. A label may overhang its arc, but not the `legs` of higher
    arcs, nor a neighbour."""
    left = 0.0
    for arc, following in itertools.zip_longest(arcs, arcs[1:]):
        (first, last), right = arc.ends, width
        if following:
            begins, ends = following.ends
            overhang = (_width_of(following.relation, ARC_SIZE) - (ends - begins)) / 2
            right = begins - min(max(overhang + _LABEL_GAP, 0), (begins - last) / 2)
        walls = [left, *sorted(x for x in legs if left < x < right), right]
        rooms = [(a, b) for a, b in itertools.pairwise(walls) if a <= last and first <= b]
        natural, middle = _width_of(arc.relation, ARC_SIZE), (first + last) / 2
        low, high = max(
            rooms,
            key=lambda r: (min(r[1] - r[0], natural + 2 * _LABEL_GAP), -abs(sum(r) / 2 - middle)),
        )
        lines = [arc.relation]
        if 0.85 * natural > high - low - 2 * _LABEL_GAP:
            lines = re.split(r"(?<=\w)(?=[:@])", arc.relation, maxsplit=1)
        widest = _fitted(max(lines, key=lambda t: _width_of(t, 1)), ARC_SIZE, middle, low, high)
        arc.lines = [_fitted(line, ARC_SIZE, widest.x, low, high) for line in lines]
        left = max(last, widest.x + widest.width / 2)


def phrases_of(sentence: Sentence, cells: Sequence[Cell], wrong: frozenset[int]) -> list[Phrase]:
    """The topmost phrases. A label stays above its own words, so it meets no other."""
    if sentence.brackets is None:
        return []
    edges = [0, *itertools.accumulate(cell.width for cell in cells)]
    waiting = list(enumerate(sentence.brackets))[::-1]

    def within(place: int, end: int, depth: int) -> list[Phrase]:
        found = []
        while place < end:
            if waiting and waiting[-1][1].start == place:
                number, (name, _, stop) = waiting.pop()
                children = within(place, stop, depth + 1)
                x = (children[0].label.x + children[-1].label.x) / 2
                label = _fitted(_shown(name), PHRASE_SIZE, x, edges[place] + 2, edges[stop] - 2)
                found.append(Phrase(label, depth, children, wrong=number in wrong))
            else:
                stop, tag = place + 1, _shown(sentence.tags[place]) if sentence.tags else ""
                label = _fitted(tag, ARC_SIZE, cells[place].word.x, edges[place], edges[stop])
                found.append(Phrase(label, depth, word=place))
            place = stop
        return found

    return within(0, len(cells), 0)


def all_phrases(phrases: Sequence[Phrase]) -> list[Phrase]:
    return [found for phrase in phrases for found in (phrase, *all_phrases(phrase.children))]


def _fitted(text: str, size: float, x: float, low: float, high: float) -> Text:
    """As near to `x` as it can stand between `low` and `high`."""
    low, high = low + _LABEL_GAP, high - _LABEL_GAP
    width = min(_width_of(text, size), max(high - low, 1))
    return Text(text, min(max(x, low + width / 2), high - width / 2), width)


def _shown(text: str) -> str:
    """On one line, without the control characters that XML and LaTeX reject."""
    text = re.sub(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+", " ", text)
    text = unicodedata.normalize("NFC", text)
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"


def _width_of(text: str, size: float) -> float:
    """About that in Helvetica. The reader's browser or LaTeX chooses the real font."""
    return size * sum(map(_ems, text))


def _ems(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1
    base = unicodedata.normalize("NFD", character)[0]
    listed = (ems for characters, ems in _EMS.items() if base in characters)
    return next(listed, 0.7 if base.isupper() or base >= "\u0900" else 0.55)
