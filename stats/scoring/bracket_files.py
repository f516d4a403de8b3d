"""Reading gold and predicted constituency trees so that they can be scored side by side."""

import contextlib
import dataclasses
import functools
import gc
import itertools
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import cast

from ...datasets.labels import split_label
from ...datasets.readers.constituency.builder import ROOT_ADDED
from ...datasets.readers.constituency.escapes import unescape_word
from ...datasets.readers.malformed.attempts import over_gold_words, with_choices
from ...datasets.readers.malformed.brackets import bracket_attempts, brackets_over
from ...datasets.readers.trees import TreeFormat, read_trees, tree_format
from ...datasets.sentence import Sentence, Tally
from ...datasets.spelling import composed
from ...datasets.text import first_lines, read_lines
from ...datasets.tree_settings import TreeSettings
from ...infra.errors import InputError
from .bracket_counts import Counts
from .brackets import BracketScoring, count_brackets
from .differences import label_notes

_SCORING = BracketScoring()
_TREES = TreeSettings()
_CONLL_ROW = re.compile(r"1(\t[^\t]*){7}")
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
        if scoring.malformed == "error":
            predicted = self._strictly(paths, notes["predicted"])
        else:
            predicted = self._tolerantly(paths, notes["predicted"])
        sides = {"gold": self._sentences, "predicted": predicted}
        _take_back_added_roots(sides, notes, scoring)
        found = self._categories(sides["predicted"])
        notes["predicted"] += label_notes(found, self._labels, "brackets")
        if tally is not None:
            for side, noted in notes.items():
                tally.update({f"{side}: {note}": count for note, count in noted.items() if count})
        return sides["gold"], sides["predicted"]

    def _strictly(self, paths: _Files, notes: Tally) -> list[Sentence]:
        predicted: list[Sentence] = []
        for place, path in enumerate(paths, 1):
            trees = read_trees(
                path,
                self._trees,
                notes,
                encoding=self._encoding,
                # Whatever the gold's format, a parser may have written brackets.
                format=self._format if self._format == "brackets" else None,
                predictions=True,
                expected=len(self._sentences) - len(predicted) if place == len(paths) else None,
            )
            try:
                predicted += trees
            except InputError as error:
                if not self._holds_brackets(path):
                    raise
                attempts = functools.partial(self._attempts, path, Tally())
                raise with_choices(error, attempts) from None
        if not predicted:
            remedy = "Give one prediction for each gold tree, and (()) where there is no parse."
            raise InputError("there are no trees in it", remedy, paths[-1], 1)
        return predicted

    def _tolerantly(self, paths: _Files, notes: Tally) -> list[Sentence]:
        """Only output that fits gold is left to the strict reader, in which one unclosed bracket
        can swallow the trees that follow."""
        attempts, strict_notes = None, Tally()
        try:
            attempts = self._strictly(paths, strict_notes)
        except InputError:
            if not all(map(self._holds_brackets, paths)):
                raise
        if attempts is not None and self._fits(attempts):
            notes.update(strict_notes)
            return attempts
        if attempts is None or all(map(self._holds_brackets, paths)):
            attempts = [tree for path in paths for tree in self._attempts(path, notes)]
        else:
            added = strict_notes.pop(ROOT_ADDED, 0) == sum(bool(s.words) for s in attempts)
            marks = {ROOT_ADDED: ""} if added else {}
            attempts = [dataclasses.replace(s, attributes=marks) for s in attempts if s.words]
            notes.update(strict_notes)
        found = over_gold_words(self._sentences, attempts, brackets_over, notes, unescape_word)
        notes[ROOT_ADDED] = sum(ROOT_ADDED in s.attributes for s in _sound(found))
        return found

    def _fits(self, predicted: Sequence[Sentence]) -> bool:
        pairs = zip(self._sentences, predicted, strict=False)
        same = all(
            not guess.words or [*map(composed, guess.words)] == [*map(composed, truth.words)]
            for truth, guess in pairs
        )
        return same and len(predicted) == len(self._sentences)

    def _holds_brackets(self, path: str | Path) -> bool:
        """Also if it begins with talk."""
        lines = first_lines(path, self._encoding)
        found = None if self._format == "brackets" else tree_format(lines)
        return found in (None, "brackets") and not any(map(_CONLL_ROW.match, lines))

    def _attempts(self, path: str | Path, notes: Tally) -> list[Sentence]:
        return bracket_attempts(read_lines(path, self._encoding), str(path), self._trees, notes)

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
    Malformed trees have no say in this, so that one of them cannot change the others' scores.
    """
    rootless = {
        side: sentences
        for side, sentences in sides.items()
        if notes[side][ROOT_ADDED] == len(_sound(sentences))
    }
    if not rootless:
        return
    inner = {
        bracket.label
        for side, sentences in sides.items()
        for sentence in _sound(sentences)
        for bracket in (sentence.brackets or ())[1 + (side in rootless) :]
    }
    for side, sentences in rootless.items():
        outer = set(map(_below_root, _sound(sentences)))
        if scoring.preset == "standard" and len(rootless) == len(sides):
            sides[side] = [_without_bracket(sentence, 0) for sentence in sentences]
            del notes[side][ROOT_ADDED]
        elif len(outer) == 1 and not outer & {"", *inner}:
            sides[side] = [
                _without_bracket(s, 1) if _below_root(s) in outer else s for s in sentences
            ]
            notes[side][f"trees whose root is {outer.pop()}"] = notes[side].pop(ROOT_ADDED)


def _sound(sentences: Iterable[Sentence]) -> list[Sentence]:
    return [s for s in sentences if s.brackets is not None and not s.faults]


def _below_root(sentence: Sentence) -> str:
    return sentence.brackets[1].label if sentence.brackets and sentence.brackets[1:] else ""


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
