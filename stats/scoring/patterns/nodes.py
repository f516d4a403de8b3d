"""A corpus as Grew sees it: before a sentence's words, an anchor node heads its roots."""

import functools
import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ....datasets.readers.words import Integers, Labels, Words
from .clauses import LABEL, LABEL_PARTS, Constraint, Fits, HasDependent, Structure
from .regexes import whole_matches

Mask = NDArray[np.bool_]
ABSENT = ""
_ANCHOR_FORM = "__0__"
_LABEL = re.compile(r"([^:@]*):?([^@]*)@?(.*)", re.S)


class Nodes:
    """Numbered through the corpus, in their order. Every array has one entry a node."""

    def __init__(self, words: Words, xpos: Sequence[str]) -> None:
        self._words, self._xpos = words, xpos
        self._columns: dict[str, Labels] = {}
        self._pairs: dict[tuple[str, str], tuple[Integers, Integers]] = {}
        self.count = len(words.forms) + len(words.lengths)
        self.of_words = np.arange(len(words.forms)) + words.sentence_of + 1
        """The node of each word."""

    @functools.cached_property
    def starts(self) -> Integers:
        """The anchor of the node's sentence."""
        sizes = self._words.lengths + 1
        return np.repeat(np.cumsum(sizes) - sizes, sizes)

    @functools.cached_property
    def ends(self) -> Integers:
        """The first node after its sentence."""
        sizes = self._words.lengths + 1
        return np.repeat(np.cumsum(sizes), sizes)

    @functools.cached_property
    def heads(self) -> Integers:
        """-1 for an anchor."""
        heads = np.full(self.count, -1)
        heads[self.of_words] = self.starts[self.of_words] + self._words.heads
        return heads

    def column(self, feature: str) -> Labels:
        if feature not in self._columns:
            self._columns[feature] = self._coded(feature)
        return self._columns[feature]

    def shared_codes(self, a: str, b: str) -> tuple[Integers, Integers]:
        """Two features' values in one numbering, with -1 where they are absent."""
        if (a, b) not in self._pairs:
            left, right = self.column(a), self.column(b)
            values = Labels.of([ABSENT, *left.names, *right.names]).codes[1:] - 1
            self._pairs[a, b] = values[left.codes], values[len(left.names) + right.codes]
        return self._pairs[a, b]

    def meeting(self, clause: Fits | HasDependent) -> Mask:
        if isinstance(clause, Fits):
            return functools.reduce(np.logical_or, map(self._fitting, clause.alternatives))
        found = np.zeros(self.count, bool)
        found[self.heads[self._fitting(clause.label)]] = True
        return found

    def _fitting(self, structure: Structure) -> Mask:
        found = np.ones(self.count, bool)
        for constraint in structure:
            column = self.column(constraint.feature)
            found &= _allowed(constraint, column.names)[column.codes]
        if any(c.feature in LABEL_PARTS.values() for c in structure):
            found &= self.heads >= 0  # `-[!2]->` still needs an edge
        return found

    def _coded(self, feature: str) -> Labels:
        words = self._words
        if feature == "form":
            return self._with_anchors(Labels.of(words.forms), _ANCHOR_FORM)
        if feature == LABEL:
            return self._with_anchors(words.relations)
        if feature in (parts := list(LABEL_PARTS.values())):
            group = parts.index(feature) + 1
            return self.column(LABEL).changed(
                lambda label: _LABEL.sub(rf"\{group}", label, count=1)
            )
        optional = {"upos": words.tags, "xpos": self._xpos, "lemma": words.lemmas}
        if feature in optional:
            return self._optional(optional[feature])
        name = re.sub(r"__(\w+)$", r"[\1]", feature)
        return self._feats.changed(lambda cell: _value_in(cell, name))

    @functools.cached_property
    def _feats(self) -> Labels:
        return self._optional(self._words.features)

    def _optional(self, cells: Sequence[str]) -> Labels:
        if not len(cells):
            return Labels(np.zeros(self.count, np.int64), [ABSENT])
        return self._with_anchors(Labels.of(cells).changed(lambda c: ABSENT if c == "_" else c))

    def _with_anchors(self, column: Labels, anchor: str = ABSENT) -> Labels:
        codes = np.full(self.count, len(column.names))
        codes[self.of_words] = column.codes
        composed = functools.partial(unicodedata.normalize, "NFC")
        return Labels(codes, [*column.names, anchor]).changed(composed)


def _value_in(feats: str, name: str) -> str:
    pairs = (pair.partition("=") for pair in feats.split("|"))
    return next((value for own, _, value in pairs if own == name), ABSENT)


def _allowed(constraint: Constraint, values: list[str]) -> Mask:
    present = np.array([value != ABSENT for value in values])
    if constraint.demand in ("present", "absent"):
        return present == (constraint.demand == "present")
    texts = set(constraint.texts)
    listed = np.array([value in texts for value in values])
    for regex in constraint.regexes:
        listed |= whole_matches(regex, values)
    return present & (listed == (constraint.demand == "is"))
