"""Whether a parser's output is one tree for each sentence that it was given."""

import dataclasses
import operator
from collections.abc import Sequence
from typing import Any

from ...datasets.readers.constituency.escapes import unescape_word
from ...datasets.sentence import Bracket, Sentence, TreeKind
from ...datasets.shapes import word_in_cycle
from ...datasets.tree_settings import ROOT


class WrongOutput(Exception):
    """Its message continues a sentence that begins with the parser's name."""


def checked_trees(
    given: Sequence[Sentence], found: Sequence[Any], kind: TreeKind
) -> list[Sentence]:
    """The given sentences with the trees that were found."""
    if len(found) != len(given):
        raise WrongOutput(f"gave {len(found):,} trees for {len(given):,} sentences")
    trees = []
    for number, (sentence, tree) in enumerate(zip(given, found, strict=True), 1):
        try:
            if not isinstance(tree, Sentence):
                raise ValueError(f"it is a {type(tree).__name__}, not a Sentence")
            trees.append((_with_arcs if kind == "dependency" else _with_brackets)(sentence, tree))
        except (TypeError, ValueError) as error:
            start = " ".join(sentence.words[:6])
            raise WrongOutput(f"gave no tree of sentence {number} ('{start}'): {error}") from None
    return trees


def _check_words(sentence: Sentence, tree: Sentence) -> None:
    if len(tree) != len(sentence):
        raise ValueError(f"it has {len(tree)} words, not {len(sentence)}")
    for ours, theirs in zip(sentence.words, tree.words, strict=True):
        if unescape_word(ours) != unescape_word(theirs):
            raise ValueError(f"it has the word '{theirs}' for '{ours}'")


def _labels(labels: Any, size: int, what: str) -> tuple[str, ...]:
    if labels is None or len(labels) != size:
        raise ValueError(f"it needs {size} {what}")
    for label in labels:
        if not isinstance(label, str) or not label or "\t" in label or "\n" in label:
            raise ValueError(f"it has {label!r} among its {what}")
    return tuple(map(str, labels))


def _with_arcs(sentence: Sentence, tree: Sentence) -> Sentence:
    _check_words(sentence, tree)
    size = len(sentence)
    if tree.heads is None or len(tree.heads) != size:
        raise ValueError(f"it needs {size} heads")
    heads = tuple(map(operator.index, tree.heads))
    if not all(0 <= head <= size for head in heads):
        raise ValueError(f"a head is not from 0 to {size}")
    if (word := word_in_cycle(heads)) is not None:
        raise ValueError(f"word {word} is part of a cycle")
    relations = _labels(tree.relations, size, "relations")
    return dataclasses.replace(sentence, heads=heads, relations=relations)


def _with_brackets(sentence: Sentence, tree: Sentence) -> Sentence:
    if tree.brackets is None:
        return dataclasses.replace(sentence, tags=None, brackets=None)
    _check_words(sentence, tree)
    size = len(sentence)
    brackets = [Bracket(label, *map(operator.index, span)) for label, *span in tree.brackets]
    _labels([bracket.label for bracket in brackets], len(brackets), "labels")
    if brackets[:1] != [root := Bracket(ROOT, 0, size)]:
        brackets.insert(0, root)
    ends, last_start = [size], 0
    for label, start, end in brackets:
        while ends[1:] and ends[-1] <= start:
            ends.pop()
        if not last_start <= start < end <= ends[-1]:
            raise ValueError(f"{label} over {start} to {end} is not nested in opening order")
        ends.append(end)
        last_start = start
    tags = _labels(tree.tags, size, "tags")
    return dataclasses.replace(sentence, tags=tags, brackets=tuple(brackets))
