"""Constituency trees in slices of their brackets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....datasets.readers.trees import trees_from_lines
from ....datasets.sentence import Sentence
from ....datasets.shapes import SPAN_LENGTH
from ....datasets.tree_settings import TreeSettings
from ....stats.scoring.brackets import BracketScoring
from ....stats.scoring.slices.brackets import bracket_items, bracket_record, scored_brackets
from ....stats.scoring.slices.frequency import Vocabulary
from ....stats.scoring.slices.items import LABEL, Columns, Items
from .slicer import Compared, Sentences, Slicer

_AS_WRITTEN = TreeSettings(remove_traces=False, remove_indices=False, remove_features=False)


class BracketSlicer(Slicer):
    item, partition, has_gold_items = "bracket", LABEL, False
    metrics = ("f1", "precision", "recall")
    usage = (LABEL, SPAN_LENGTH)

    def annotation(self, sentences: Sentences, trees: TreeSettings) -> Items:
        return bracket_record(sentences, sentences, BracketScoring(), trees)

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
        return bracket_record(gold, predicted, scoring, trees, vocabulary)

    def fraction(self, counts: Columns, metric: str) -> tuple[NDArray[Any], ...]:
        matched, gold, test = (counts[name] for name in ("matched", "gold", "test"))
        if metric == "f1":
            return 2 * matched, gold + test, gold
        return matched, test if metric == "precision" else gold, gold

    def read(self, text: str, places: Sequence[int] | None = None) -> list[Sentence]:
        lines = text.split("\n")[:-1]
        lines = lines if places is None else [lines[place] for place in places]
        return list(trees_from_lines(lines, _AS_WRITTEN, format="brackets", predictions=True))

    def compared(
        self,
        gold: Sentence,
        parse: Sentence,
        failed: NDArray[np.bool_],
        scoring: Any,
        trees: TreeSettings,
    ) -> Compared:
        words = [range(*item[0][1:]) for item in bracket_items(gold, parse, scoring, trees)]
        expected, found = (scored_brackets(side, scoring, trees) for side in (gold, parse))
        unused, wrong = Counter(expected), set()
        for place, bracket in enumerate(found):
            unused[bracket] -= 1
            if place and unused[bracket] < 0:
                wrong.add(place)
        parse = replace(parse, words=gold.words, brackets=tuple(found) or None)
        return Compared(replace(gold, brackets=tuple(expected)), parse, frozenset(wrong), words)
