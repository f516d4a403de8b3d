"""The score of any word under each substate of each tag."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from .binarise import TAG
from .kernels.grammar import FIRST_TAG
from .model import LearntGrammar
from .word_classes import classes_of

CLASS_MINIMUM = 2
"""Rare words that it takes to make a class."""
WELL_KNOWN, WELL_KNOWN_PRIOR = 100, 1e-4
"""For a word seen more often than this, `word_prior` gives way to this."""
ANY_TAG = 1e-6
"""The share of rare words' mass kept for all tags, so that a gold tag never scores 0."""


class Lexicon:
    """Vectors here go by the states of tags alone, counted from the first of them."""

    def __init__(self, model: LearntGrammar) -> None:
        self._settings = settings = model.settings
        substates = model.grammar.substates
        tags = [symbol.label for symbol in model.symbols if symbol.kind == TAG]
        self.tags = {label: number for number, label in enumerate(tags)}
        self.states = slice(FIRST_TAG, int(substates.first[FIRST_TAG + len(tags)]))
        self.tag_of_state = substates.symbols[self.states] - FIRST_TAG
        frequencies = model.frequencies[self.states]
        self.shares = frequencies / frequencies.sum()
        """P(tag substate)."""

        symbols = slice(FIRST_TAG, FIRST_TAG + len(tags))
        first = substates.first[symbols] - FIRST_TAG
        second = first + substates.first_side[symbols]
        self._sides = np.union1d(first, second[second < len(frequencies)])
        self._side_sizes = np.diff(self._sides, append=len(frequencies))
        others = np.repeat(self._side_sizes - 1, self._side_sizes)
        self._of_side = np.where(others > 0, settings.lexicon_smoothing / np.maximum(others, 1), 0)
        self._of_own = 1 - self._of_side * (others + 1)

        word, tag, initial, tokens = model.entries.T
        self._word_ids = {form: number for number, form in enumerate(model.words)}
        self._word_entries = np.searchsorted(word, np.arange(len(model.words) + 1))
        self._word_counts = np.bincount(word, tokens)
        # Columns beyond a tag's substates hold 0, so it does not matter where they are added.
        columns = first[tag - FIRST_TAG, None] + np.arange(model.entry_counts.shape[1])
        self._columns = np.minimum(columns, len(frequencies) - 1)
        counts = model.entry_counts.astype(np.float64)
        seen = self._word_counts[word]
        self._counts = _tied(counts, tag, seen <= settings.rare_threshold)
        self._counts_by_type = counts / seen[:, None]

        members = defaultdict(list)
        for entry in np.flatnonzero(seen <= max(settings.rare_threshold, seen.min())).tolist():
            form = model.words[word[entry]]
            for key in classes_of(form, bool(initial[entry]), settings.suffix_length):
                members[key].append(entry)
        rare = self._gather(self._counts_by_type, members[()])
        self._classes: dict[tuple[str, ...], np.ndarray] = {
            (): (1 - ANY_TAG) * rare / rare.sum() + ANY_TAG * self.shares
        }
        word_of = word.tolist()
        self._members = {
            key: entries
            for key, entries in members.items()
            if len({word_of[entry] for entry in entries}) >= CLASS_MINIMUM
        }

    def scores(self, words: Sequence[str]) -> np.ndarray:
        """(words, tag states) P(word | state) / P(word), smoothed; all above 0."""
        rows = [self.distribution(word, position == 0) for position, word in enumerate(words)]
        scores = np.array(rows) / self.shares
        sides = np.repeat(np.add.reduceat(scores, self._sides, axis=1), self._side_sizes, axis=1)
        return np.maximum(self._of_own * scores + self._of_side * sides, 1e-30)

    def distribution(self, word: str, initial: bool) -> np.ndarray:
        """P(tag substate | word)."""
        prior = self._class_distribution(word, initial)
        if initial and word != word.lower() and word.lower() in self._word_ids:
            prior = (prior + self.distribution(word.lower(), False)) / 2
        number = self._word_ids.get(word)
        if number is None:
            return prior
        count = self._word_counts[number]
        weight = self._settings.word_prior if count <= WELL_KNOWN else WELL_KNOWN_PRIOR
        entries = slice(self._word_entries[number], self._word_entries[number + 1])
        return (self._gather(self._counts, entries) + weight * prior) / (count + weight)

    def _class_distribution(self, word: str, initial: bool) -> np.ndarray:
        """That of the word's narrowest class, each class leaning on the next wider one."""
        wider = self._classes[()]
        for key in classes_of(word, initial, self._settings.suffix_length)[1:]:
            if key not in self._members:
                break
            if key not in self._classes:
                counts = self._gather(self._counts_by_type, self._members[key])
                weight = self._settings.class_prior
                self._classes[key] = (counts + weight * wider) / (counts.sum() + weight)
            wider = self._classes[key]
        return wider

    def _gather(self, counts: np.ndarray, entries: slice | list[int]) -> np.ndarray:
        columns = self._columns[entries].ravel()
        return np.bincount(columns, counts[entries].ravel(), len(self.shares))


def _tied(counts: np.ndarray, tags: np.ndarray, rare: np.ndarray) -> np.ndarray:
    """A rare word keeps its count for a tag, divided among substates as all rare words' is."""
    pooled = np.zeros((tags.max() + 1, counts.shape[1]))
    np.add.at(pooled, tags[rare], counts[rare])
    division = pooled[tags[rare]]
    tied = counts.copy()
    tied[rare] = division * (counts[rare].sum(axis=1) / division.sum(axis=1))[:, None]
    return tied
