"""A tree for each sentence out of wrong output, for a study that scores such output."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from ...datasets.readers.constituency.escapes import unescape_word
from ...datasets.readers.malformed.attempts import over_gold_words
from ...datasets.readers.malformed.brackets import NO_TAG, bracket_attempts, brackets_over
from ...datasets.readers.malformed.rows import arcs_over, row_attempts
from ...datasets.readers.trees import format_tree
from ...datasets.sentence import Sentence, Tally, TreeKind
from ..protocol import Parses
from .checks import WrongOutput, checked_trees
from .running.exchange import AS_WRITTEN

_NO_TREE = "answers passed over: they are neither text nor a Sentence with a tree"


def mended_trees(given: Sequence[Sentence], output: Sequence[Any], kind: TreeKind) -> Parses:
    """Each item of `output` is a piece of text, such as a command's whole file, or a Sentence."""
    tally = Tally()
    if kind == "dependency":
        lines = (line for item in output for line in [*_rows(item, tally), ""])
        attempts = row_attempts(lines, "the output", tally)
        found = over_gold_words(given, attempts, arcs_over, tally, unescape_word)
        fields = ("heads", "relations", "faults")
    else:
        attempts = [attempt for item in output for attempt in _trees(item, tally)]
        found = over_gold_words(given, attempts, brackets_over, tally, unescape_word)
        fields = ("tags", "brackets", "faults")
    trees = [
        dataclasses.replace(sentence, **{name: getattr(tree, name) for name in fields})
        for sentence, tree in zip(given, found, strict=True)
    ]
    return Parses(trees, +tally)


def _rows(item: Any, tally: Tally) -> Iterator[str]:
    if isinstance(item, str):
        yield from item.split("\n")
    elif isinstance(item, Sentence):
        heads, relations = (
            dict(enumerate(() if cells is None else cells, 1))
            for cells in (item.heads, item.relations)
        )
        for number, word in enumerate(item.words, 1):
            arc = heads.get(number, "_"), relations.get(number) or ""
            yield "\t".join(map(str, (number, word, *"____", *arc, *"__")))
    else:
        tally[_NO_TREE] += 1


def _trees(item: Any, tally: Tally) -> list[Sentence]:
    if isinstance(item, str):
        return bracket_attempts(item.split("\n"), "the output", AS_WRITTEN, tally)
    if isinstance(item, Sentence) and item.brackets is not None:
        with contextlib.suppress(WrongOutput):
            return checked_trees([item.without_tree()], [item], "constituency")
        # Written out, brackets that cross or are out of order nest in some way.
        with contextlib.suppress(TypeError, ValueError, IndexError, AttributeError):
            tags = item.tags if len(item.tags or ()) == len(item) else (NO_TAG,) * len(item)
            found = _trees(format_tree(dataclasses.replace(item, tags=tags)), tally)
            fault = "Sentences whose brackets or tags make no tree"
            return [dataclasses.replace(tree, faults=(fault, *tree.faults)) for tree in found]
    tally[_NO_TREE] += 1
    return []
