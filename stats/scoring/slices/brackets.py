"""Slices of constituency trees. The items are the gold brackets, and a model's that gold lacks.

An item's classes follow from its label, its span and the gold tree, so a bracket is in the same
slices whoever proposes it, and each slice has a precision, a recall and an F1.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ....datasets.labels import split_label
from ....datasets.readers.words import Labels
from ....datasets.sentence import Bracket, Sentence
from ....datasets.shapes import SENTENCE_LENGTH, SPAN_LENGTH
from ....datasets.tree_settings import TreeSettings
from ..brackets import BracketScoring
from .arcs import DEPTH, SENTENCE_STARTS
from .frequency import FREQUENCY, Vocabulary, frequency_classes, times_seen
from .items import LABEL, SENTENCE, Items, binned

_Item = tuple[Bracket, int, int, int]
"""With its counts as matched, gold and predicted."""


def bracket_record(
    gold: Sequence[Sentence],
    predicted: Sequence[Sentence],
    scoring: BracketScoring,
    trees: TreeSettings,
    vocabulary: Vocabulary | None = None,
) -> Items:
    """A bracket is as frequent as the rarer of its first and last word.

    Its class has no function, so that scores with and without functions have the same slices.
    """
    labels, rows = [], []
    for place, (truth, guess) in enumerate(zip(gold, predicted, strict=True)):
        spans = {(start, end) for _, start, end in truth.brackets or ()}
        for (label, start, end), *counts in bracket_items(truth, guess, scoring, trees):
            above = sum(a <= start and end <= b for a, b in spans) - ((start, end) in spans)
            labels.append(label)
            rows.append((place, start, end, above + 1, *counts))
    places, starts, ends, depths, *columns = np.array(rows, np.int64).reshape(-1, 7).T
    lengths = np.array(list(map(len, gold)))
    classes = {
        LABEL: Labels.of(labels).changed(
            lambda name: split_label(name, trees.function_separator)[0]
        ),
        SPAN_LENGTH: binned(ends - starts, (1, 2, 3, 7, 15)),
        SENTENCE_LENGTH: binned(lengths[places], SENTENCE_STARTS),
        DEPTH: binned(depths, (1, 2, 3, 4, 6)),
    }
    if vocabulary is not None:
        times = times_seen([word for sentence in gold for word in sentence.words], vocabulary)
        first = (np.cumsum(lengths) - lengths)[places]
        rarer = np.minimum(times[first + starts], times[first + ends - 1])
        classes[FREQUENCY] = frequency_classes(rarer)
    counted = dict(zip(("matched", "gold", "test"), columns, strict=True))
    return Items({SENTENCE: places} | counted, classes)


def bracket_items(
    truth: Sentence, guess: Sentence, scoring: BracketScoring, trees: TreeSettings
) -> Iterator[_Item]:
    """One sentence's, in the order of `bracket_record`."""
    expected = scored_brackets(truth, scoring, trees)
    without_root = scoring.preset != "standard"
    if guess.brackets is None:
        penalty = scoring.spmrl_delete_labels * (scoring.preset == "pen-spmrl")
        for place, bracket in enumerate(() if scoring.skips_unparsed else expected):
            if count := penalty + (place >= without_root):
                yield bracket, 0, count, 0
        return
    found = Counter(scored_brackets(guess, scoring, trees)[without_root:])
    for bracket in expected[without_root:]:
        proposed = int(found[bracket] > 0)
        found[bracket] -= proposed
        yield bracket, proposed * (not scoring.voids(guess)), 1, proposed
    for bracket in found.elements():
        yield bracket, 0, 0, 1


def scored_brackets(tree: Sentence, scoring: BracketScoring, trees: TreeSettings) -> list[Bracket]:
    """With their labels as the scorer compares them."""
    if scoring.functions:
        return list(tree.brackets or ())
    separator = trees.function_separator
    return [Bracket(split_label(name, separator)[0], *span) for name, *span in tree.brackets or ()]
