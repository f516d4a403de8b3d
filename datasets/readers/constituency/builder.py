"""From the nodes of any format, in opening order, to a preprocessed `Sentence`."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ....infra.errors import InputError
from ...labels import split_label
from ...sentence import Bracket, Sentence, Tally
from ...text import file_stem
from ...tree_settings import ROOT, TreeSettings
from .escapes import unescape_label, unescape_word
from .unaries import collapse_unaries

MAX_WORDS = 5_000
MAX_DEPTH = 10_000
ROOT_ADDED = "trees given a virtual root"

_SHARED_BRACKETS = 200_000
_INDICES = re.compile(r"(?<=.)[-=][0-9]+(?=[-=]|$)")
_FEATURES = re.compile(r"(?<=.)##.*##")
_PARENTHESES = "Check the parentheses; as words they are written -LRB- and -RRB-."
UNCLOSED = ("the tree that begins here is never closed", _PARENTHESES)


class TreeError(Exception):
    """A cause and a remedy. The reader that knows the place makes it an `InputError`."""

    def at(self, file: str | None, line: int) -> InputError:
        cause, remedy = self.args
        return InputError(cause, remedy, file, line)


class Action(NamedTuple):
    """What a node needs beyond being copied into the tree."""

    kind: Literal["keep", "drop", "id", "marker", "childless"]
    notes: tuple[str, ...] = ()


Node = tuple[str, str | None, int, Action | None]
"""A label, the word of a leaf, how many phrases end right after it, and any action.

A leaf that holds further nodes, such as its lemma, stays open: it ends -1 phrases.
"""


class _SharedBrackets(dict[tuple[str, int, int], Bracket]):
    """Most brackets recur; one object for each saves time and memory."""

    def __missing__(self, key: tuple[str, int, int]) -> Bracket:
        bracket = Bracket(*key)
        if len(self) < _SHARED_BRACKETS:
            self[bracket] = bracket
        return bracket


class TreeBuilder:
    """Cleans nodes and joins them into the sentences of one file."""

    def __init__(
        self, settings: TreeSettings, tally: Tally, file: str | None, predictions: bool
    ) -> None:
        self.spaced_lemmas = settings.lemma_separator == " "
        if predictions:  # a parser's words and labels have been through these steps already
            settings = dataclasses.replace(
                settings,
                trace_words="",
                function_markers="",
                lemma_separator="",
                word_rewrites=(),
                tag_rewrites=(),
                phrase_rewrites=(),
            )
        self.settings = settings
        self.tally = tally
        self.file = file
        self.predictions = predictions
        self.trees = 0
        self._stem = file_stem(file) if file else ""
        self._roots = {"", ROOT, *settings.root_labels}
        self._brackets = _SharedBrackets()
        self._tags: dict[str, tuple[str, Action | None]] = {}

    def phrase(self, label: str, closes: int = 0) -> Node:
        """The opening of a phrase; if it `closes` at once, it has no children."""
        if closes:
            return label, None, closes, Action("childless")
        if label in self.settings.drop_labels:
            return label, None, 0, Action("drop", (f"{label} nodes removed",))
        cleaned, notes = self._label(label, self.settings.phrase_rewrites, "phrase labels")
        if self.settings.remove_indices and not cleaned.startswith("-"):
            cleaned, indices = _INDICES.subn("", cleaned)
            notes += ("indices removed",) * indices
        return cleaned, None, 0, Action("keep", notes) if notes else None

    def leaf(self, tag: str, word: str, closes: int) -> Node:
        settings = self.settings
        if tag not in self._tags:
            self._tags[tag] = self._tag(tag)
        tag, action = self._tags[tag]
        if action and action.kind != "keep":
            return tag, word, closes, action
        if settings.remove_traces:
            if settings.function_markers and re.fullmatch(
                settings.function_markers, f"{tag} {word}"
            ):
                return tag, word, closes, Action("marker", ("traces removed",))
            if settings.trace_words and re.fullmatch(settings.trace_words, word):
                return tag, word, closes, Action("drop", ("traces removed",))
        word = unescape_word(word)
        if settings.lemma_separator or settings.word_rewrites:
            word, notes = self._word(word)
            if notes:
                action = Action("keep", notes + (action.notes if action else ()))
        return tag, word, closes, action

    def _tag(self, tag: str) -> tuple[str, Action | None]:
        settings = self.settings
        if settings.id_label and tag == settings.id_label:
            return tag, Action("id")
        if tag in settings.drop_labels:
            return tag, Action("drop", (f"{tag} nodes removed",))
        if settings.remove_traces and tag in settings.trace_tags:
            return tag, Action("drop", ("traces removed",))
        tag, notes = self._label(tag, settings.tag_rewrites, "tags")
        return tag, Action("keep", notes) if notes else None

    def _label(
        self, label: str, rewrites: tuple[tuple[str, str], ...], kind: str
    ) -> tuple[str, tuple[str, ...]]:
        notes: tuple[str, ...] = ()
        label = unescape_label(label.strip() or label)
        if self.settings.remove_features:
            label, found = _FEATURES.subn("", label)
            notes += ("feature lists removed from labels",) * found
        rewritten = _rewrite(label, rewrites)
        return rewritten, notes if rewritten == label else (*notes, f"{kind} rewritten")

    def _word(self, leaf: str) -> tuple[str, tuple[str, ...]]:
        word, separator = leaf, self.settings.lemma_separator
        if separator and (found := leaf.count(separator)):
            # Word and lemma tend to hold the separator equally often, so the middle one parts them.
            word = separator.join(leaf.split(separator)[: (found + 1) // 2]) or leaf
        notes: tuple[str, ...] = () if word == leaf else ("lemmas removed from words",)
        rewritten = _rewrite(word, self.settings.word_rewrites)
        return rewritten, notes if rewritten == word else (*notes, "words rewritten")

    def unparsed(self, line: int) -> Sentence:
        self.trees += 1
        self.tally["unparsed sentences"] += 1
        attributes = {"sent_id": str(self.trees), "file": self._stem}
        return Sentence((), attributes=attributes, file=self.file, line=line)

    def build(
        self, nodes: Iterator[Node], line: int, given: dict[str, str] | None = None
    ) -> Sentence | None:
        """Takes one tree off `nodes`. None if it is left out for having no words."""
        attributes = {"sent_id": str(self.trees + 1), **(given or {}), "file": self._stem}
        words: list[str] = []
        tags: list[str] = []
        labels: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        open_phrases: list[int] = []
        length = 0
        removed = False
        childless = None
        last_closed = -1
        for label, word, closes, action in nodes:
            if action is not None:
                for note in action.notes:
                    self.tally[note] += 1
            if action is None or action.kind == "keep":
                if word is None:
                    if len(open_phrases) == MAX_DEPTH:
                        cause = f"the tree is over {MAX_DEPTH:,} phrases deep"
                        raise TreeError(cause, _PARENTHESES)
                    open_phrases.append(len(labels))
                    labels.append(label)
                    starts.append(length)
                    ends.append(length)
                    continue
                words.append(word)
                tags.append(label)
                length += 1
            elif action.kind == "childless":
                childless = label
                closes -= 1
            else:
                removed = True
                if word is None or (closes < 0 and action.kind == "drop"):
                    closes = _skip_phrase(nodes)
                elif action.kind == "id":
                    attributes["sent_id"] = word
                elif action.kind == "marker" and open_phrases:
                    sister = last_closed > open_phrases[-1] and ends[last_closed] == length
                    if sister and starts[last_closed] < length:
                        labels[last_closed] = self._with_functions(labels[last_closed], label)
            while closes:
                if closes < 0:
                    closes = self._end_leaf(nodes, label, word)
                    continue
                if not open_phrases:
                    raise TreeError("the tree has too many closing parentheses", _PARENTHESES)
                last_closed = open_phrases.pop()
                ends[last_closed] = length
                closes -= 1
            if not open_phrases:
                break
        else:
            raise TreeError(*UNCLOSED)

        if not words and not removed and self.predictions:
            return self.unparsed(line)
        self.trees += 1
        if not words:
            self.tally["trees left out: no words"] += 1
            return None
        if childless is not None:
            raise TreeError(f"'({childless[:40]})' lacks a tag or a word", _PARENTHESES)
        if length > MAX_WORDS:
            cause = f"the tree has {length:,} words, and the limit is {MAX_WORDS:,}"
            raise TreeError(cause, "Split it into sentences.")
        brackets = list(map(self._brackets.__getitem__, zip(labels, starts, ends, strict=True)))
        if removed:
            brackets = [bracket for bracket in brackets if bracket.start < bracket.end]
            if len(brackets) < len(labels):
                self.tally["phrases removed: no words left"] += len(labels) - len(brackets)
        self._set_root(brackets, length)
        if "" in labels[1:] and any(not bracket.label for bracket in brackets):
            raise TreeError("a bracket inside the tree has no label", _PARENTHESES)
        return Sentence(
            tuple(words),
            tuple(tags),
            brackets=self._collapsed(brackets),
            attributes=attributes,
            file=self.file,
            line=line,
        )

    def _end_leaf(self, nodes: Iterator[Node], tag: str, word: str | None) -> int:
        """Drops the nodes inside an open leaf; gives how many phrases end with the leaf."""
        for label, inner_word, closes, action in nodes:
            if action is None or action.kind != "drop":
                cause = (
                    f"'({tag[:30]} {str(word)[:30]}' is neither a phrase nor a tag with one word"
                )
                remedy = (
                    f"Check the parentheses. If the '({label[:30]}' inside it is no part of the "
                    "text, add it to the trees' `drop_labels`."
                )
                raise TreeError(cause, remedy)
            self.tally.update(action.notes)
            if inner_word is None or closes < 0:
                closes = _skip_phrase(nodes)
            if closes:
                return closes - 1
        raise TreeError(*UNCLOSED)

    def _with_functions(self, label: str, marker: str) -> str:
        separator = self.settings.function_separator
        own = split_label(label, separator)[1]
        new = [function for function in split_label(marker, separator)[1] if function not in own]
        if new:
            self.tally["functions moved from an empty node to the phrase before"] += 1
        return separator.join((label, *new))

    def _set_root(self, brackets: list[Bracket], length: int) -> None:
        roots = 0
        for label, start, end in brackets:
            if label not in self._roots or end - start < length:
                break
            roots += 1
        if roots > 1:
            self.tally["repeated roots removed"] += roots - 1
        elif not roots and brackets and self.settings.virtual_root == "rename":
            self.tally["outermost brackets renamed as the root"] += 1
            roots = 1
        elif not roots:
            self.tally[ROOT_ADDED] += 1
        brackets[:roots] = [self._brackets[ROOT, 0, length]]

    def _collapsed(self, brackets: list[Bracket]) -> tuple[Bracket, ...]:
        if self.settings.collapse_unaries == "none":
            return tuple(brackets)
        collapsed = collapse_unaries(brackets, self.settings)
        if len(collapsed) < len(brackets):
            self.tally["unary phrases collapsed"] += len(brackets) - len(collapsed)
        return collapsed


def _skip_phrase(nodes: Iterator[Node]) -> int:
    """Passes over a phrase just opened; gives how many phrases above it end with it."""
    depth = 1
    for _, word, closes, _ in nodes:
        depth += (word is None) - closes
        if depth <= 0:
            return -depth
    return 0


def _rewrite(text: str, rewrites: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in rewrites:
        rewritten = re.sub(pattern, replacement, text)
        if text and not rewritten:
            raise TreeError(f"the rewrite '{pattern}' leaves nothing of '{text}'", "Narrow it.")
        text = rewritten
    return text
