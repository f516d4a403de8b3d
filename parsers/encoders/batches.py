"""Sentences as padded arrays."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...datasets.sentence import Sentence
from .vocabulary import Vocabulary


@dataclass(frozen=True)
class Batch:
    """Position 0 of each sentence is its root; padding follows its last word."""

    sentences: list[Sentence]
    lengths: np.ndarray
    """[sentences]: words."""
    spellings: np.ndarray
    """[sentences, positions, columns]"""
    tags: np.ndarray
    """[sentences, positions]; -1 where there is none."""

    @property
    def is_word(self) -> np.ndarray:
        positions = np.arange(self.tags.shape[1])
        return (positions > 0) & (positions <= self.lengths[:, None])


class Corpus:
    """Sentences, each with a word, looked up in the vocabulary once."""

    def __init__(self, sentences: Sequence[Sentence], vocabulary: Vocabulary) -> None:
        self.sentences = sentences
        self.lengths = np.array([len(sentence) for sentence in sentences], np.int64)
        self.spellings = vocabulary.spellings(sentences)
        self._tags = vocabulary.tag_numbers(sentences)
        self._roots = np.cumsum(self.lengths + 1) - self.lengths - 1

    def batch(self, numbers: np.ndarray) -> Batch:
        lengths = self.lengths[numbers]
        positions = np.arange(lengths.max() + 1)
        tokens = self._roots[numbers, None] + positions * (positions <= lengths[:, None])
        sentences = [self.sentences[number] for number in numbers]
        return Batch(
            sentences, lengths, self.spellings[tokens].astype(np.int64), self._tags[tokens]
        )

    def by_length(self, words: int, random: np.random.Generator | None = None) -> list[np.ndarray]:
        """The numbers of the sentences in batches of about `words`, each of like lengths. With
        `random`, sentences of one length are shuffled, and so are the batches."""
        order = np.arange(len(self.lengths))
        order = order if random is None else random.permutation(order)
        order = order[np.argsort(self.lengths[order], kind="stable")]
        cuts = [0]
        for place, length in enumerate(self.lengths[order].tolist()):
            if place > cuts[-1] and (place - cuts[-1] + 0.5) * length > words:
                cuts.append(place)
        batches = [order[a:b] for a, b in itertools.pairwise([*cuts, len(order)]) if a < b]
        return batches if random is None else [batches[n] for n in random.permutation(len(batches))]
