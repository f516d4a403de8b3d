"""Dependency trees in slices of their words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....datasets.readers.conll import conll_sentences
from ....datasets.readers.words import Words
from ....datasets.sentence import Sentence
from ....datasets.tree_settings import TreeSettings
from ....stats.scoring.attachment import OF_CONTENT_WORDS, ArcComparison, word_fraction
from ....stats.scoring.slices import arcs
from ....stats.scoring.slices.frequency import Vocabulary
from ....stats.scoring.slices.items import RELATION, Columns, Items
from .slicer import Compared, Sentences, Slicer


class ArcSlicer(Slicer):
    item, partition, has_gold_items = "word", RELATION, True
    over_gold = ("uas", "las", "las_universal", "upos")
    metrics = (*over_gold, *OF_CONTENT_WORDS, "words_f1")
    usage = (RELATION, arcs.ARC_LENGTH, arcs.DIRECTION, arcs.PROJECTIVITY)

    def annotation(self, sentences: Sentences, trees: TreeSettings) -> Items:
        return arcs.annotation_of(sentences)

    def gold(self, annotation: Items, slicing: arcs.Slicing) -> Items:
        return arcs.gold_words(annotation, slicing)

    def record(
        self,
        gold: Sentences,
        predicted: Sentences,
        scoring: Any,
        trees: TreeSettings,
        *,
        tags: bool,
        vocabulary: Vocabulary | None,
    ) -> Items:
        sides = (Words.of(side, tags or scoring.align) for side in (gold, predicted))
        return arcs.arc_record(ArcComparison(next(sides), next(sides), scoring), tags, vocabulary)

    def fraction(self, counts: Columns, metric: str) -> tuple[NDArray[Any], ...]:
        return word_fraction(counts, metric)

    def read(self, text: str, places: Sequence[int] | None = None) -> list[Sentence]:
        if places is not None:
            text = "\n\n".join(map(text.split("\n\n").__getitem__, places))
        return list(conll_sentences(text.split("\n"), "predictions", predictions=True))

    def compared(
        self,
        gold: Sentence,
        parse: Sentence,
        failed: NDArray[np.bool_],
        scoring: Any,
        trees: TreeSettings,
    ) -> Compared:
        words = [range(place, place + 1) for place in range(len(gold))]
        return Compared(gold, parse, frozenset(np.flatnonzero(failed).tolist()), words)
