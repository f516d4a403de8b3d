"""The records per word or bracket of other parsers' files, which `compare` keeps in memory."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...datasets.corpus.treebank import Treebank
from ...datasets.sentence import Sentence, TreeKind
from ...datasets.tree_settings import TreeSettings
from ...infra.errors import InputError
from ...stats.scoring.slices.items import SENTENCE, Items, pack_items, unpack_items
from ..plan.corpus import CorpusBuilder, SlicedCorpus, Uses, of_sentences
from ..plan.item_records import Evaluated, ItemRecords
from ..plan.terms import Terms
from ..tasks.kinds import TASKS
from ..tasks.outputs.scored import Scored


@dataclass(frozen=True)
class _TestSet:
    treebank: str
    places: Sequence[int]
    """Of its sentences in the gold file."""
    gold: bytes | None
    """Packed items, where all systems have the same."""


class ComparedItems(ItemRecords):
    def __init__(self, terms: Terms) -> None:
        super().__init__(terms, {}, has_trees=True)
        self._sets: dict[str, _TestSet] = {}
        self._uses: dict[str, Uses | None] = {}
        self._trees: dict[str, TreeSettings] = {}
        self._records: dict[Evaluated, bytes] = {}
        self._scored_again: dict[Evaluated, Callable[[], Scored]] = {}
        self._gold = functools.lru_cache(16)(unpack_items)
        self._scored = functools.lru_cache(4)(lambda again: again())

    def add_gold(self, treebank: Treebank, places: dict[str, list[int]]) -> None:
        """`places` are those of each test set's sentences."""
        kind, sentences, trees = treebank.kinds[0], treebank.sentences, treebank.spec.trees
        slicer = TASKS[kind].slicer
        if self.own and not slicer.has_gold_items:
            raise InputError("patterns need dependency trees", "Leave it out.", "--construction")
        builder = CorpusBuilder(kind, trees)
        builder.add_text(sentences)
        corpus = SlicedCorpus(builder.built(treebank.groups, len(sentences)), self.slicing)
        self._uses[treebank.name], self._trees[treebank.name] = corpus.uses(), trees
        lengths = np.array(list(map(len, sentences)))
        self.note_unmatched(treebank.name, corpus.items)
        for name, own in places.items():
            gold = (
                pack_items(of_sentences(corpus.items, lengths, own))
                if slicer.has_gold_items
                else None
            )
            self._sets[f"{treebank.name}\n{name}"] = _TestSet(treebank.name, own, gold)

    def add_output(
        self, treebank: Treebank, record: Items, again: Callable[[], Scored]
    ) -> dict[str, Evaluated]:
        """Of one file under one scorer setting; `again` reads it anew. By test set."""
        lengths = np.array(list(map(len, treebank.sentences)))
        if SENTENCE in record.counts:
            lengths = np.bincount(record.counts[SENTENCE], minlength=len(lengths))
        found = {}
        for test, own in self._sets.items():
            if own.treebank == treebank.name:
                one = Evaluated("", str(len(self._records)), test, "", len(own.places))
                self._records[one] = pack_items(of_sentences(record, lengths, own.places))
                self._scored_again[one] = again
                found[test.removeprefix(f"{treebank.name}\n")] = one
        return found

    def items(self, one: Evaluated) -> Items:
        gold = self._sets[one.test].gold
        return self._gold(gold) | self.counts(one) if gold else self.counts(one)

    def counts(self, one: Evaluated) -> Items:
        return unpack_items(self._records[one])

    def trees(self, one: Evaluated, place: int) -> tuple[Sentence, Sentence, TreeSettings] | None:
        own = self._sets[one.test]
        pair = self._scored(self._scored_again[one]).trees(own.places[place])
        return pair and (*pair, self._trees[own.treebank])

    def uses(self, treebank: str, kind: TreeKind) -> Uses | None:
        return self._uses[treebank]
