"""The words of many dependency trees as whole columns, the form in which they are scored."""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...infra.errors import InputError
from ..sentence import Sentence

Integers = NDArray[np.int64]


class Labels(NamedTuple):
    """A column of few different texts: each cell is a place in `names`."""

    codes: Integers
    names: list[str]

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Labels":
        places = {name: place for place, name in enumerate(dict.fromkeys(cells))}
        return cls(np.fromiter(map(places.__getitem__, cells), np.int64, len(cells)), list(places))

    def changed(self, change: Callable[[str], str]) -> "Labels":
        new = Labels.of(list(map(change, self.names)))
        return Labels(new.codes[self.codes], new.names)

    def where(self, holds: Callable[[str], bool]) -> NDArray[np.bool_]:
        return np.array(list(map(holds, self.names)), bool)[self.codes]

    def coded_as(self, other: "Labels") -> Integers:
        """The cells as places in the names of `other`; -1 for a name that it lacks."""
        places = {name: place for place, name in enumerate(other.names)}
        return np.array([places.get(name, -1) for name in self.names], np.int64)[self.codes]


class Multiword(NamedTuple):
    """A token that stands for `words[start:end]`."""

    start: int
    end: int
    form: str


@dataclass(eq=False)
class Words:
    """Without `details`, the columns from `tags` to `multiwords` are empty."""

    lengths: Integers
    """Of each sentence."""
    places: list[tuple[str | None, int | None]]
    """Each sentence's file and line."""
    forms: list[str]
    heads: Integers
    """Counting from 1 within each sentence; 0 is the root."""
    relation_cells: list[str]
    tags: list[str] = field(default_factory=list)
    lemmas: list[str] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    multiwords: list[Multiword] = field(default_factory=list)
    malformed: list[int] = field(default_factory=list)
    """The places of the sentences that have `faults`."""

    @classmethod
    def of(cls, sentences: Iterable[Sentence], details: bool = False) -> "Words":
        words = cls(np.empty(0, np.int64), [], [], np.empty(0, np.int64), [])
        lengths: list[int] = []
        heads: list[int] = []
        for sentence in sentences:
            if sentence.heads is None or sentence.relations is None:
                cause = f"sentence {len(lengths) + 1} has no dependency tree"
                raise InputError(
                    cause,
                    "Check that its rows have heads and relations.",
                    sentence.file,
                    sentence.line,
                )
            if details:
                words._add_details(sentence)
            if sentence.faults:
                words.malformed.append(len(lengths))
            lengths.append(len(sentence))
            words.places.append((sentence.file, sentence.line))
            words.forms += sentence.words
            heads += sentence.heads
            words.relation_cells += sentence.relations
        words.lengths, words.heads = np.array(lengths, np.int64), np.array(heads, np.int64)
        return words

    def _add_details(self, sentence: Sentence) -> None:
        from .conll_source import SourceRows

        blank = ("_",) * len(sentence)
        self.tags += sentence.tags or blank
        source = SourceRows.of(sentence) if sentence.source else None
        self.lemmas += source.column("LEMMA") if source else blank
        self.features += source.column("FEATS") if source else blank
        covered = 0
        for first, last, form in source.ranges() if source else ():
            if not covered < first <= last <= len(sentence):
                cause = f"the multiword token {first}-{last} overlaps another, or lacks its words"
                raise InputError(cause, "Mend its range.", sentence.file, sentence.line)
            covered, before = last, len(self.forms)
            self.multiwords.append(Multiword(before + first - 1, before + last, form))

    @classmethod
    def joined(cls, parts: Sequence["Words"]) -> "Words":
        """Of files as the strict readers give them, with no sentence that is malformed."""
        if len(parts) <= 1:
            return parts[0] if parts else cls.of(())

        def lists(name: str) -> list:
            return list(itertools.chain.from_iterable(getattr(part, name) for part in parts))

        offsets = itertools.accumulate((len(part.forms) for part in parts), initial=0)
        return cls(
            np.concatenate([part.lengths for part in parts]),
            lists("places"),
            lists("forms"),
            np.concatenate([part.heads for part in parts]),
            lists("relation_cells"),
            lists("tags"),
            lists("lemmas"),
            lists("features"),
            [
                Multiword(start + offset, end + offset, form)
                for part, offset in zip(parts, offsets, strict=False)
                for start, end, form in part.multiwords
            ],
        )

    @functools.cached_property
    def relations(self) -> Labels:
        return Labels.of(self.relation_cells)

    @functools.cached_property
    def starts(self) -> Integers:
        """The place of each sentence's first word."""
        return np.cumsum(self.lengths) - self.lengths

    @functools.cached_property
    def sentence_of(self) -> Integers:
        """The place of each word's sentence."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @functools.cached_property
    def parents(self) -> Integers:
        """The place of each word's head among all the words; -1 for the root."""
        return np.where(self.heads > 0, self.heads + self.starts[self.sentence_of], 0) - 1

    @functools.cached_property
    def depths(self) -> Integers:
        """Each word's distance to the root; 0 if it does not reach it."""
        size = len(self.heads)
        above = np.append(np.where(self.heads > 0, self.parents, size), size)
        arcs = np.append(np.ones(size, np.int64), 0)
        for _ in range(int(self.lengths.max(initial=0)).bit_length()):  # each step doubles the path
            arcs, above = arcs + arcs[above], above[above]
        return np.where(above == size, arcs, 0)[:-1]

    def per_sentence(self, chosen: NDArray[np.bool_] | Integers) -> Integers:
        """How many of the `chosen` words (a mask, or places) each sentence has."""
        return np.bincount(self.sentence_of[chosen], minlength=len(self.lengths))
