"""Counts for precision and recall by kind of arc or bracket (McDonald and Nivre, 2011)."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ...datasets import shapes
from ...datasets.labels import split_label
from ...datasets.readers.words import Integers, Words
from ...datasets.sentence import Sentence
from ...datasets.tree_settings import TreeSettings
from .attachment import ArcComparison, AttachmentScoring
from .brackets import BracketScoring
from .slices.items import LABEL

Breakdown = dict[str, dict[str, list[int]]]
"""Dimension, then bin, then [gold items found, gold items, predicted items right, predicted].

Recall bins an item by the gold tree, precision by the predicted one.
"""
_Item = tuple[str, int | str, bool]


def arc_breakdown(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], scoring: AttachmentScoring
) -> Breakdown:
    """An arc is right if head and full relation are."""
    sides = Words.of(gold, scoring.align), Words.of(predicted, scoring.align)
    return compared_arcs_breakdown(ArcComparison(*sides, scoring), range(len(gold)))


def compared_arcs_breakdown(comparison: ArcComparison, places: Sequence[int]) -> Breakdown:
    """As `arc_breakdown`, for the gold sentences in these places."""
    gold, predicted, alignment = comparison.gold, comparison.predicted, comparison.alignment
    wanted = np.zeros(len(gold.lengths), bool)
    wanted[list(places)] = True
    breakdown: Breakdown = {}
    for offset, words, paired, chosen in (
        (0, gold, alignment.gold, comparison.gold_scored & wanted[gold.sentence_of]),
        (
            2,
            predicted,
            alignment.predicted,
            comparison.predicted_scored & wanted[alignment.sentence_of],
        ),
    ):
        right = np.zeros(len(words.forms), bool)
        right[paired] = comparison.las
        for dimension, values in _arc_dimensions(words).items():
            kept = chosen & (values > 0)
            found, first, totals = np.unique(values[kept], return_index=True, return_counts=True)
            rights = np.bincount(values[kept & right], minlength=values.max(initial=0) + 1)
            for index in np.argsort(first):
                value = int(found[index])
                name = words.relations.names[value - 1] if dimension == LABEL else value
                _add(breakdown, dimension, name, offset, int(rights[value]), int(totals[index]))
    return breakdown


def _arc_dimensions(words: Words) -> dict[str, Integers]:
    """Each word's value, from 1. It is 0 for a root's length, and a depth below a cycle."""
    distances = np.abs(words.parents - np.arange(len(words.forms)))
    return {
        shapes.SENTENCE_LENGTH: words.lengths[words.sentence_of],
        shapes.DISTANCE_TO_ROOT: words.depths,
        LABEL: words.relations.codes + 1,
        shapes.DEPENDENCY_LENGTH: np.where(words.heads > 0, distances, 0),
    }


def bracket_breakdown(
    gold: Sequence[Sentence],
    predicted: Sequence[Sentence],
    scoring: BracketScoring,
    trees: TreeSettings,
) -> Breakdown:
    """The brackets that the preset scores; those of an unparsed sentence count at most once."""

    def scored(sentence: Sentence) -> Counter[tuple[str, int, int]]:
        separator = trees.function_separator
        return Counter(
            (label if scoring.functions else split_label(label, separator)[0], start, end)
            for label, start, end in (sentence.brackets or ())[scoring.preset != "standard" :]
        )

    sides: tuple[list[_Item], list[_Item]] = [], []
    for truth, guess in zip(gold, predicted, strict=True):
        if guess.brackets is None and scoring.skips_unparsed:
            continue
        brackets = scored(truth), scored(guess)
        for items, own, other in zip(sides, brackets, reversed(brackets), strict=True):
            for (label, start, end), count in own.items():
                for copy in range(count):
                    right = copy < other[label, start, end] and not scoring.voids(guess)
                    items.append((shapes.SENTENCE_LENGTH, len(truth), right))
                    items += [(shapes.SPAN_LENGTH, end - start, right), (LABEL, label, right)]
    return _binned(*sides)


def _binned(gold: Iterable[_Item], predicted: Iterable[_Item]) -> Breakdown:
    breakdown: Breakdown = {}
    for offset, items in ((0, gold), (2, predicted)):
        for (dimension, value, right), count in Counter(items).items():
            _add(breakdown, dimension, value, offset, count * right, count)
    return breakdown


def _add(
    breakdown: Breakdown, dimension: str, value: int | str, offset: int, right: int, total: int
) -> None:
    name = value if isinstance(value, str) else shapes.bin_of(dimension, value)
    counts = breakdown.setdefault(dimension, {}).setdefault(name, [0, 0, 0, 0])
    counts[offset] += right
    counts[offset + 1] += total


def summed(parts: Iterable[Breakdown]) -> Breakdown:
    total: Breakdown = {}
    for part in parts:
        for dimension, bins in part.items():
            for name, counts in bins.items():
                before = total.setdefault(dimension, {}).get(name, [0, 0, 0, 0])
                total[dimension][name] = [a + b for a, b in zip(before, counts, strict=True)]
    return total
