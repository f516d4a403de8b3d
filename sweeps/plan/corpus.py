"""A treebank's gold trees as columns, sliced once for all its test sets and its groups' usage."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...datasets.readers.words import Integers, Labels
from ...datasets.sentence import Sentence, TreeKind
from ...datasets.tree_settings import TreeSettings
from ...stats.inference.units import units_of
from ...stats.scoring.slices.arcs import Slicing
from ...stats.scoring.slices.items import (
    CONSTRUCTION,
    SENTENCE,
    Items,
    Slice,
    pack_items,
    unpack_items,
)
from ..tasks.kinds import TASKS

_UNCOUNTED = ""
"""The group of a sentence that is only there for a test set."""


@dataclass(frozen=True)
class GroupUses:
    """A group's text, unit by unit."""

    units: list[int]
    """A unit that has text in two groups has the same number in both."""
    words: list[int]
    uses: list[list[int]]
    """By slice, then unit."""


@dataclass(frozen=True)
class Uses:
    slices: list[Slice]
    groups: dict[str, GroupUses]
    named: bool
    """Whether nearly all text has an author or a document."""
    whole: bool = True
    """False if they are counted in the test sets alone."""


@dataclass(frozen=True)
class Corpus:
    """Three tables. They hold no id or name of an author."""

    kind: TreeKind
    annotation: Items
    """A row for each word or bracket."""
    sentences: Items
    """A row for each: its length, its group, its unit, and whether the group's units are named."""
    tests: Items
    """A row for each sentence of each test set: its place, and the set's name."""

    def kept(self, keep: Callable[[bytes], str]) -> list[str]:
        """The digests, as a plan's `corpora` hold them."""
        return [keep(pack_items(table)) for table in (self.annotation, self.sentences, self.tests)]

    @classmethod
    def load(cls, kind: TreeKind, digests: Sequence[str], get: Callable[[str], bytes]) -> "Corpus":
        return cls(kind, *(unpack_items(get(digest)) for digest in digests))


class CorpusBuilder:
    """Takes each sentence once, however many test sets have it."""

    def __init__(self, kind: TreeKind, trees: TreeSettings) -> None:
        self._kind, self._trees = kind, trees
        self._sentences: list[Sentence] = []
        self._places: dict[object, int] = {}
        self._tests: dict[str, list[int]] = {}

    def add_test(self, name: str, sentences: Sequence[Sentence]) -> None:
        if name not in self._tests:
            self._tests[name] = self.add_text(sentences)

    def add_text(self, sentences: Sequence[Sentence]) -> list[int]:
        """Their places. A sentence that comes twice in them has two, as it is used twice."""
        places, times = [], Counter[object]()
        for s in sentences:
            same = s.words, s.tags, s.heads, s.relations, s.brackets, s.author, s.document, s.source
            times[same] += 1
            places.append(self._places.setdefault((same, times[same]), len(self._sentences)))
            if places[-1] == len(self._sentences):
                self._sentences.append(s)
        return places

    def __len__(self) -> int:
        return len(self._sentences)

    def built(self, groups: Sequence[str], counted: int) -> Corpus:
        """The groups' usage is that of the first `counted` sentences."""
        sentences, codes = self._sentences, {group: n for n, group in enumerate(groups, 1)}
        group, unit, named = np.zeros((3, len(sentences)), np.int64)
        group[:counted] = [codes.get(sentence.group or "", 0) for sentence in sentences[:counted]]
        places = [own for code in codes.values() if len(own := np.flatnonzero(group == code))]
        numbers: dict[int, int] = {}
        for own, units in zip(
            places, units_of([sentences[n] for n in own] for own in places), strict=True
        ):
            unit[own] = [numbers.setdefault(n, len(numbers)) for n in units.numbers.tolist()]
            named[own] = units.named
        lengths, sizes = np.array(list(map(len, sentences))), list(map(len, self._tests.values()))
        tested = np.array([place for own in self._tests.values() for place in own], np.int64)
        names = Labels(np.repeat(np.arange(len(sizes)), sizes), list(self._tests))
        return Corpus(
            self._kind,
            TASKS[self._kind].slicer.annotation(sentences, self._trees),
            Items(
                {"length": lengths, "unit": unit, "named": named},
                {"group": Labels(group, [_UNCOUNTED, *groups])},
            ),
            Items({"place": tested}, {"test": names}),
        )


class SlicedCorpus:
    def __init__(self, corpus: Corpus, slicing: Slicing) -> None:
        self._corpus, self._slicer = corpus, TASKS[corpus.kind].slicer
        self.items = self._slicer.gold(corpus.annotation, slicing)
        self._places = corpus.tests.counts["place"]
        self._lengths = corpus.sentences.counts["length"]

    def of_test(self, name: str) -> Items:
        places = self._places[self._corpus.tests.within(Slice("test", name))]
        sizes = np.bincount(self.items.counts[SENTENCE], minlength=len(self._lengths))
        return of_sentences(self.items, sizes, places)

    def uses(self) -> Uses | None:
        """None unless two groups have text."""
        table, first = self._corpus.sentences, self._slicer.partition
        (group, names), unit = table.classes["group"], table.counts["unit"]
        if len(np.unique(group[group > 0])) < 2:
            return None
        wanted = (one for one in self.items.slices if one.by in (*self._slicer.usage, CONSTRUCTION))
        slices = sorted(wanted, key=lambda one: (one.by != first, one.name * (one.by == first)))
        members = self.items.members({one: place for place, one in enumerate(slices)})
        size = int(unit.max()) + 1
        texts, text = np.unique(group.astype(int) * size + unit, return_inverse=True)
        of_items = text[self.items.counts[SENTENCE]]
        uses = np.zeros((len(slices) + 1) * len(texts), np.int64)
        for column in members.T:  # what is in no slice falls into the first row
            uses += np.bincount(
                (column.astype(int) + 1) * len(texts) + of_items, minlength=len(uses)
            )
        words, by_slice = (
            np.bincount(text, self._lengths).astype(int),
            uses.reshape(-1, len(texts))[1:],
        )
        groups: Mapping[str, Integers] = {
            name: own
            for code, name in enumerate(names)
            if code and (own := np.flatnonzero(texts // size == code)).size
        }
        found = {
            name: GroupUses(
                (texts[own] % size).tolist(), words[own].tolist(), by_slice[:, own].tolist()
            )
            for name, own in groups.items()
        }
        return Uses(slices, found, bool(table.counts["named"][group > 0].all()))


def of_sentences(items: Items, sizes: Integers, places: Sequence[int] | Integers) -> Items:
    """Those of the sentences in these places, which are numbered anew. `sizes` are of all."""
    starts, sizes = (np.cumsum(sizes) - sizes)[places], sizes[places]
    rows = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    return items.at(rows) | Items({SENTENCE: np.repeat(np.arange(len(places)), sizes)})
