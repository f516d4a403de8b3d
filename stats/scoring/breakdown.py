"""Counts for precision and recall by kind of arc or bracket (McDonald and Nivre, 2011)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ...datasets import shapes
from ...datasets.labels import split_label
from ...datasets.sentence import Sentence
from ...datasets.tree_settings import TreeSettings
from .attachment import AttachmentScoring, is_punctuation
from .brackets import BracketScoring

LABEL = "label"

Breakdown = dict[str, dict[str, list[int]]]
"""Dimension, then bin, then [gold items found, gold items, predicted items right, predicted].

Recall bins an item by the gold tree, precision by the predicted one.
"""
_Item = tuple[str, int | str, bool]


def arc_breakdown(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], scoring: AttachmentScoring
) -> Breakdown:
    """An arc is right if head and full relation are."""

    def items(sentence: Sentence, other: Sentence) -> Iterator[_Item]:
        assert sentence.heads and sentence.relations and other.heads and other.relations
        lengths = shapes.dependency_lengths(sentence.heads)
        depths = shapes.distances_to_root(sentence.heads)
        for word, (head, label) in enumerate(zip(sentence.heads, sentence.relations, strict=True)):
            if scoring.punctuation or not is_punctuation(sentence.words[word]):
                right = head == other.heads[word] and label == other.relations[word]
                yield shapes.SENTENCE_LENGTH, len(sentence), right
                yield shapes.DISTANCE_TO_ROOT, depths[word], right
                yield LABEL, label, right
                if head:
                    yield shapes.DEPENDENCY_LENGTH, lengths[word], right

    pairs = list(zip(gold, predicted, strict=True))
    return _binned(
        (item for truth, guess in pairs for item in items(truth, guess)),
        (item for truth, guess in pairs for item in items(guess, truth)),
    )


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
        if guess.brackets is None and not scoring.preset.startswith("pen"):
            continue
        brackets = scored(truth), scored(guess)
        for items, own, other in zip(sides, brackets, reversed(brackets), strict=True):
            for (label, start, end), count in own.items():
                for copy in range(count):
                    right = copy < other[label, start, end]
                    items.append((shapes.SENTENCE_LENGTH, len(truth), right))
                    items += [(shapes.SPAN_LENGTH, end - start, right), (LABEL, label, right)]
    return _binned(*sides)


def _binned(gold: Iterable[_Item], predicted: Iterable[_Item]) -> Breakdown:
    breakdown: Breakdown = {}
    for offset, items in ((0, gold), (2, predicted)):
        for (dimension, value, right), count in Counter(items).items():
            name = value if isinstance(value, str) else shapes.bin_of(dimension, value)
            counts = breakdown.setdefault(dimension, {}).setdefault(name, [0, 0, 0, 0])
            counts[offset] += count * right
            counts[offset + 1] += count
    return breakdown


def summed(parts: Iterable[Breakdown]) -> Breakdown:
    total: Breakdown = {}
    for part in parts:
        for dimension, bins in part.items():
            for name, counts in bins.items():
                before = total.setdefault(dimension, {}).get(name, [0, 0, 0, 0])
                total[dimension][name] = [a + b for a, b in zip(before, counts, strict=True)]
    return total
