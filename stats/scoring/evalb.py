"""Counts exactly as EVALB and EVALB_SPMRL (2013) do, defects included, on trees taken verbatim."""

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple

from ...datasets.sentence import Tally
from ...datasets.text import read_lines
from ...infra.errors import InputError
from .bracket_counts import Counts, Row, as_counts, count_crossing, skipped_row
from .evalb_params import EvalbParams, read_params

__all__ = ["Dialect", "EvalbParams", "count_evalb", "read_params"]

Dialect = Literal["evalb", "spmrl"]

_PIECE = re.compile(r"([^\s)]*+)(?:\s++([^\s)]*+)(\)))?([\s)]*+)", re.ASCII)
_QUOTES = ("'", '"', "/")
_CACHED_PIECES = 500_000
_Files = str | Path | Sequence[str | Path]


class _Line(NamedTuple):
    text: str
    file: str | Path
    number: int


class _Quote(NamedTuple):
    """A word that may be a quotation mark, which EVALB can put back after deleting it."""

    word: str
    tag: str
    position: int
    next_bracket: int
    open_brackets: tuple[int, ...]


@dataclass(slots=True)
class _Tree:
    words: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    quotes: list[_Quote] = field(default_factory=list)
    length: int = 0
    balanced: bool = True

    def put_back(self, index: int) -> None:
        word, tag, position, next_bracket, open_brackets = self.quotes[index]
        self.words.insert(position, word)
        self.tags.insert(position, tag)
        for bracket in range(next_bracket, len(self.labels)):
            self.starts[bracket] += 1
            self.ends[bracket] += 1
        for bracket in open_brackets:
            self.ends[bracket] += 1
        self.quotes[index:] = [q._replace(position=q.position + 1) for q in self.quotes[index:]]


class _Scorer:
    def __init__(self, params: EvalbParams, spmrl: bool, functions: bool) -> None:
        self.params = params
        self.spmrl = spmrl
        cuts = ("" if functions else "-=") + ("#" if spmrl else "")
        self.cut_at = re.compile(f"[{cuts}].*" if cuts else "(?!)")
        self.equal_labels = {*params.equal_labels, *((b, a) for a, b in params.equal_labels)}
        self.equal_words = {*params.equal_words, *((b, a) for a, b in params.equal_words)}
        self.delete = [re.sub("[-=#].*", "", x) if spmrl else x for x in params.delete_labels]
        self.deleted_brackets = {
            *self.delete,
            *(a for a, b in self.equal_labels if b in self.delete),
        }
        self.deleted_tags = set() if spmrl else set(params.delete_labels)
        self.pieces: dict[str, tuple[str, str | None, int, bool, bool]] = {}

    def piece(self, text: str) -> tuple[str, str | None, int, bool, bool]:
        """For the text after a `(`: label, word, closings, counts as length, may be a quote."""
        match = _PIECE.fullmatch(text)
        if match is None:
            raise ValueError(text)
        label, word = match[1], match[2]
        counted = label not in self.params.delete_labels_for_length
        quote = word in _QUOTES and label in self.params.quote_labels
        if word is None or self.spmrl:
            label = self.cut_at.sub("", label)
        if len(self.pieces) >= _CACHED_PIECES:
            self.pieces.clear()
        self.pieces[text] = label, word, match[4].count(")"), counted, quote
        return self.pieces[text]

    def read(self, line: str, file: str | Path, number: int) -> _Tree:
        tree = _Tree()
        words, tags, labels, starts, ends = (
            tree.words,
            tree.tags,
            tree.labels,
            tree.starts,
            tree.ends,
        )
        stack: list[int] = []
        known, deleted = self.pieces, self.deleted_tags
        before, *texts = line.split("(")
        length = 0
        try:
            if before.strip():
                raise ValueError(before)
            for text in texts:
                label, word, closes, counted, quote = known.get(text) or self.piece(text)
                if word is None:
                    stack.append(len(labels))
                    labels.append(label)
                    starts.append(len(words))
                    ends.append(-1)
                else:
                    length += counted
                    if quote:
                        tree.quotes.append(_Quote(word, label, len(words), len(labels), (*stack,)))
                    if label not in deleted:
                        words.append(word)
                        tags.append(label)
                while closes and stack:
                    ends[stack.pop()] = len(words)
                    closes -= 1
                if closes:
                    tree.balanced = False
        except ValueError as stray:
            cause = f"EVALB cannot read '{str(stray).strip()[:60]}'"
            remedy = "Give one tree a line, with each word as (TAG word)."
            raise InputError(cause, remedy, file, number) from None
        tree.length = length
        tree.balanced &= not stack
        return tree

    def restore_quotes(self, gold: _Tree, test: _Tree) -> None:
        """Puts back a quote that one side deleted and the other kept under another tag.

        EVALB_SPMRL does so too, although it deleted nothing, and thus doubles the word.
        """
        for t in range(len(test.quotes)):
            position, tag = test.quotes[t].position, test.quotes[t].tag
            for g in range(len(gold.quotes)):
                if gold.quotes[g].position != position:
                    continue
                gold_deleted = gold.quotes[g].tag in self.delete
                if gold_deleted and tag not in self.delete:
                    gold.put_back(g)
                elif tag in self.delete and not gold_deleted:
                    test.put_back(t)

    def same_words(self, gold: _Tree, test: _Tree) -> bool:
        return gold.words == test.words or all(
            pair[0] == pair[1] or pair in self.equal_words
            for pair in zip(gold.words, test.words, strict=False)
        )

    def brackets(self, tree: _Tree) -> list[tuple[str, int, int]]:
        deleted = self.deleted_brackets
        every = zip(tree.labels, tree.starts, tree.ends, strict=True)
        return [b for b in every if b[1] != b[2] and b[0] not in deleted]

    def count(self, gold_tree: _Tree, test_tree: _Tree) -> Row:
        gold, test = self.brackets(gold_tree), self.brackets(test_tree)
        equal, labeled = self.equal_labels, self.params.labeled
        unused: dict[tuple[int, int], list[str]] = {}
        for label, start, end in test:
            unused.setdefault((start, end), []).append(label)
        matched = 0
        for label, start, end in gold:
            candidates = unused.get((start, end), [])
            for other in candidates:  # greedy, in opening order: EQ_LABEL is not transitive
                if other == label or not labeled or (label, other) in equal:
                    candidates.remove(other)
                    matched += 1
                    break
        wrong = [span for span, left in unused.items() for _ in left]
        crossing = count_crossing(wrong, [b[1:] for b in gold]) if wrong else 0
        correct = sum(map(operator.eq, gold_tree.tags, test_tree.tags))
        if equal:
            pairs = zip(gold_tree.tags, test_tree.tags, strict=False)
            correct += sum(pair[0] != pair[1] and pair in equal for pair in pairs)
        complete = matched == len(gold) == len(test)
        length, words = gold_tree.length, len(gold_tree.words)
        return length, matched, len(gold), len(test), crossing, words, correct, complete, 0, 0, 0

    def penalty(self, gold: _Tree) -> Row:
        """Each bracket counts once, and once more for every DELETE_LABEL that it is not."""
        total = sum(
            1 + sum(label != x and (label, x) not in self.equal_labels for x in self.delete)
            for label, start, end in zip(gold.labels, gold.starts, gold.ends, strict=True)
            if start != end
        )
        return gold.length, 0, total, 0, 0, len(gold.words), 0, total == 0, 1, 0, 0

    def rows(self, gold: _Tree, test: _Tree, penalise: bool) -> tuple[list[Row], str | None]:
        """What EVALB records for one pair of lines, and what it holds to be wrong with them."""
        error: Row = (gold.length, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1)
        fault = None if gold.balanced and test.balanced else "unbalanced parentheses"
        if not test.words:
            return [self.penalty(gold) if penalise else skipped_row(gold.length)], fault
        if fault:
            return [error], fault
        if len(gold.words) != len(test.words):
            self.restore_quotes(gold, test)
        if len(gold.words) == len(test.words):
            if self.same_words(gold, test):
                return [self.count(gold, test)], None
            return [error], "the words differ"
        if not self.spmrl:
            return [error], "the lengths differ"
        # EVALB_SPMRL records the sentence before it marks the error, and scores one word anyway.
        rows: list[Row] = [(gold.length, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0)]
        if len(gold.words) <= 1:
            rows.append(self.count(gold, test) if self.same_words(gold, test) else error)
        return rows, "the lengths differ, which EVALB_SPMRL counts as a complete match"


def count_evalb(
    gold_path: _Files,
    predicted_path: _Files,
    params: str | Path | EvalbParams | None = None,
    tally: Tally | None = None,
    *,
    dialect: Dialect = "evalb",
    penalise_unparsed: bool = False,
    functions: bool = False,
    first: int | None = None,
    encoding: str | None = None,
) -> Counts:
    """One entry per sentence that the scorer records, in each of `bracket_counts.COLUMNS`.

    `penalise_unparsed` and `first` are EVALB_SPMRL's `-X` and `-K`. With `functions`, which neither
    program offers, labels are not cut at `-` or `=`. Several files of a side are joined.
    """
    tally = Tally() if tally is None else tally
    if dialect not in ("evalb", "spmrl"):
        raise InputError(f"unknown EVALB dialect '{dialect}'", "Choose evalb or spmrl.")
    if penalise_unparsed and dialect != "spmrl":
        raise InputError("EVALB has no penalty for unparsed sentences", "Use the spmrl dialect.")
    if first is not None and first < 1:
        raise InputError("the number of lines to score must be at least 1")
    if not isinstance(params, EvalbParams):
        params = EvalbParams() if params is None else read_params(params, tally, encoding)
    scorer = _Scorer(params, dialect == "spmrl", functions)
    rows: list[Row] = []
    errors = 0
    sides = [[p] if isinstance(p, str | PathLike) else list(p) for p in (gold_path, predicted_path)]
    for gold, test in islice(_line_pairs(sides, encoding), first):
        recorded, fault = scorer.rows(scorer.read(*gold), scorer.read(*test), penalise_unparsed)
        rows += recorded
        if fault:
            tally[f"sentences in error: {fault}"] += 1
            errors += 1
            if errors > params.max_errors + 1:
                cause = f"{fault}; EVALB stops at this error, which is number {errors}"
                remedy = "Check that the files belong together, or raise MAX_ERROR."
                raise InputError(cause, remedy, test.file, test.number)
    if not rows:
        raise InputError("there are no trees in it", "Check the file.", sides[0][0], 1)
    return as_counts(rows)


def _line_pairs(
    sides: Sequence[Sequence[str | Path]], encoding: str | None
) -> Iterator[tuple[_Line, _Line]]:
    """EVALB would score a file cut short as far as it goes; here that is an error."""
    gold_lines, test_lines = (
        _lines(sides[0], "gold", encoding),
        _lines(sides[1], "predicted", encoding),
    )
    for gold, test in zip_longest(gold_lines, test_lines):
        if gold is not None and test is not None:
            yield gold, test
        elif (extra := gold or test).text.strip():
            if extra.text.count("(") != extra.text.count(")"):
                raise _spanning("gold" if gold else "predicted", extra)
            cause = f"this line has no counterpart in {sides[test is None][-1]}"
            remedy = "Give one line for each gold tree, and (()) where there is no parse."
            raise InputError(cause, remedy, extra.file, extra.number)


def _lines(paths: Sequence[str | Path], side: str, encoding: str | None) -> Iterator[_Line]:
    for path in paths:
        before = _Line("", path, 0)
        for number, text in enumerate(read_lines(path, encoding), 1):
            indented = text[:1].isspace() and not before.text[:1].isspace() and text.strip()
            if indented and before.text.count("(") > before.text.count(")"):
                raise _spanning(side, before)
            yield (before := _Line(text, path, number))


def _spanning(side: str, line: _Line) -> InputError:
    cause = f"the {side} trees span several lines, and EVALB takes each line for a tree"
    remedy = "Put each tree on one line, or score without EVALB parameters."
    return InputError(cause, remedy, line.file, line.number)
