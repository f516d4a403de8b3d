"""Reading gold and predicted constituency trees so that they can be scored side by side."""

import contextlib
import dataclasses
import gc
import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import cast

from ...datasets.labels import split_label
from ...datasets.readers.constituency.builder import ROOT_ADDED
from ...datasets.readers.trees import TreeFormat, read_trees
from ...datasets.sentence import Sentence, Tally
from ...datasets.tree_settings import TreeSettings
from ...infra.errors import InputError
from .bracket_counts import Counts
from .brackets import BracketScoring, count_brackets
from .differences import label_notes

_SCORING = BracketScoring()
_TREES = TreeSettings()
_Files = Sequence[str | Path]


class GoldTrees:
    """The trees of gold files, read once for any number of predictions."""

    def __init__(
        self, paths: _Files, trees: TreeSettings, encoding: str | None, format: str | None = None
    ) -> None:
        self._trees, self._encoding, self._notes = trees, encoding, Tally()
        self._format = cast(TreeFormat | None, format)
        self._sentences = [
            sentence
            for path in paths
            for sentence in read_trees(
                path, trees, self._notes, encoding=encoding, format=self._format
            )
        ]
        if not self._sentences:
            raise InputError("there are no trees in it", "Check the file.", paths[0], 1)
        self._labels = self._categories(self._sentences)

    def beside(
        self, paths: _Files, scoring: BracketScoring, tally: Tally | None
    ) -> tuple[list[Sentence], list[Sentence]]:
        """Both sides as they are scored. The tally's phrases begin `gold:` or `predicted:`."""
        notes = {"gold": self._notes.copy(), "predicted": Tally()}
        predicted: list[Sentence] = []
        for place, path in enumerate(paths, 1):
            predicted += read_trees(
                path,
                self._trees,
                notes["predicted"],
                encoding=self._encoding,
                # Whatever the gold's format, a parser may have written brackets.
                format=self._format if self._format == "brackets" else None,
                predictions=True,
                expected=len(self._sentences) - len(predicted) if place == len(paths) else None,
            )
        sides = {"gold": self._sentences, "predicted": predicted}
        if not predicted:
            remedy = "Give one prediction for each gold tree, and (()) where there is no parse."
            raise InputError("there are no trees in it", remedy, paths[-1], 1)
        _take_back_added_roots(sides, notes, scoring)
        found = self._categories(sides["predicted"])
        notes["predicted"] += label_notes(found, self._labels, "brackets")
        if tally is not None:
            for side, noted in notes.items():
                tally.update({f"{side}: {note}": count for note, count in noted.items() if count})
        return sides["gold"], sides["predicted"]

    def _categories(self, sentences: Iterable[Sentence]) -> Tally:
        brackets = itertools.chain.from_iterable(s.brackets or () for s in sentences)
        categories = Tally()
        for label, count in Tally(map(operator.itemgetter(0), brackets)).items():
            categories[split_label(label, self._trees.function_separator)[0]] += count
        return categories


def score_bracket_files(
    gold_path: str | Path,
    predicted_path: str | Path,
    scoring: BracketScoring = _SCORING,
    trees: TreeSettings = _TREES,
    tally: Tally | None = None,
    *,
    encoding: str | None = None,
) -> Counts:
    """`count_brackets` for two files."""
    with no_garbage_collection():
        sides = read_bracket_files(gold_path, predicted_path, scoring, trees, tally, encoding)
        counts = count_brackets(*sides, scoring, trees)
        del sides
    return counts


def read_bracket_files(
    gold_path: str | Path,
    predicted_path: str | Path,
    scoring: BracketScoring,
    trees: TreeSettings,
    tally: Tally | None,
    encoding: str | None,
) -> tuple[list[Sentence], list[Sentence]]:
    """`GoldTrees.beside` for two files."""
    return GoldTrees([gold_path], trees, encoding).beside([predicted_path], scoring, tally)


def _take_back_added_roots(
    sides: dict[str, list[Sentence]], notes: dict[str, Tally], scoring: BracketScoring
) -> None:
    """Reading puts `ROOT` over a tree with no known root. Two cases are scored without it.

    A label that is outermost in all of a file's trees, and occurs nowhere else, is a root by
    another name. And `standard` earns no match from a root that neither file has.
    """
    rootless = {
        side: sentences
        for side, sentences in sides.items()
        if notes[side][ROOT_ADDED] == sum(s.brackets is not None for s in sentences)
    }
    if not rootless:
        return
    inner = {
        bracket.label
        for side, sentences in sides.items()
        for sentence in sentences
        for bracket in (sentence.brackets or ())[1 + (side in rootless) :]
    }
    for side, sentences in rootless.items():
        outer = {s.brackets[1].label if s.brackets[1:] else "" for s in sentences if s.brackets}
        if scoring.preset == "standard" and len(rootless) == len(sides):
            sides[side] = [_without_bracket(sentence, 0) for sentence in sentences]
            del notes[side][ROOT_ADDED]
        elif len(outer) == 1 and not outer & {"", *inner}:
            sides[side] = [_without_bracket(sentence, 1) for sentence in sentences]
            notes[side][f"trees whose root is {outer.pop()}"] = notes[side].pop(ROOT_ADDED)


def _without_bracket(sentence: Sentence, index: int) -> Sentence:
    if sentence.brackets is None:
        return sentence
    brackets = sentence.brackets[:index] + sentence.brackets[index + 1 :]
    return dataclasses.replace(sentence, brackets=brackets)


@contextlib.contextmanager
def no_garbage_collection() -> Iterator[None]:
    """Trees hold no cycles, and searching millions of brackets for one is slow."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
