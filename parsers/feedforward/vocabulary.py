"""Words, tags and relations as integers."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np

from ...datasets.sentence import Sentence
from ...infra.errors import InputError
from ..rooting import UNSPECIFIED
from .settings import NeuralSettings

NULL, UNKNOWN, ROOT = range(3)
"""The ids of an empty position, of a word or tag that has no id, and of the root."""
RESERVED = 3


@dataclass(frozen=True)
class Tokens:
    """Sentences end to end, each led by its root. One empty token follows, at position -1."""

    words: np.ndarray
    tags: np.ndarray
    starts: np.ndarray
    """[sentences + 1]: the position of each root, then that of the empty token."""

    @property
    def lengths(self) -> np.ndarray:
        """Words per sentence."""
        return np.diff(self.starts) - 1


@dataclass(frozen=True)
class Arcs:
    """By token position: the head within its sentence, and the relation. Roots have neither."""

    heads: np.ndarray
    relations: np.ndarray


@dataclass(frozen=True)
class Vocabulary:
    words: tuple[str, ...]
    tags: tuple[str, ...]
    root_relations: tuple[str, ...]
    """Those that may label an arc from the root."""
    word_relations: tuple[str, ...]
    """Those that may label an arc between two words."""

    @classmethod
    def of(cls, trees: Sequence[Sentence], settings: NeuralSettings) -> "Vocabulary":
        counts = Counter(chain.from_iterable(tree.words for tree in trees))
        tags = set(chain.from_iterable(tags_of(tree, settings.tag_column) for tree in trees))
        arcs: set[tuple[int, str]] = set()
        for tree in trees:
            arcs.update(zip(tree.heads or (), tree.relations or (), strict=True))
        return cls(
            tuple(word for word, count in counts.most_common() if count > settings.rare_threshold),
            tuple(sorted(tags)),
            tuple(sorted({relation for head, relation in arcs if head == 0})),
            tuple(sorted({relation for head, relation in arcs if head != 0})) or (UNSPECIFIED,),
        )

    @functools.cached_property
    def relations(self) -> tuple[str, ...]:
        return tuple(sorted({*self.root_relations, *self.word_relations}))

    @functools.cached_property
    def allowed(self) -> np.ndarray:
        """[2, relations]: which relations may label an arc from the root (0) or a word (1)."""
        kinds = self.root_relations, self.word_relations
        return np.array([[relation in kind for relation in self.relations] for kind in kinds])

    @functools.cached_property
    def word_ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, RESERVED)}

    @functools.cached_property
    def tag_ids(self) -> dict[str, int]:
        return {tag: number for number, tag in enumerate(self.tags, RESERVED)}

    def tokens(self, sentences: Sequence[Sentence], tag_column: str) -> Tokens:
        return Tokens(
            _ids([sentence.words for sentence in sentences], self.word_ids),
            _ids([tags_of(sentence, tag_column) for sentence in sentences], self.tag_ids),
            np.cumsum([0, *(len(sentence) + 1 for sentence in sentences)], dtype=np.int64),
        )

    def arcs(self, trees: Sequence[Sentence]) -> Arcs:
        ids = {relation: number for number, relation in enumerate(self.relations)}
        heads = chain.from_iterable((-1, *(tree.heads or ())) for tree in trees)
        relations = _ids([tree.relations or () for tree in trees], ids, root=-1)[:-1]
        return Arcs(np.fromiter(heads, np.int64), relations)


def tags_of(sentence: Sentence, column: str) -> tuple[str, ...]:
    tags = sentence.tags if column == "upos" else sentence.xpos
    if not sentence.words:
        return ()
    if tags is None or len(tags) != len(sentence):
        cause = f"the parser reads {column.upper()} tags, and a sentence lacks them"
        remedy = "Give tagged CoNLL-U, or train with another `tag_column`."
        raise InputError(cause, remedy, sentence.file, sentence.line)
    return tags


def _ids(sentences: Sequence[Sequence[str]], ids: dict[str, int], root: int = ROOT) -> np.ndarray:
    rows = (chain((root,), map(ids.get, items, repeat(UNKNOWN))) for items in sentences)
    return np.fromiter(chain(chain.from_iterable(rows), (NULL,)), np.int64)


def drop_words(words: np.ndarray, alpha: float, random: np.random.Generator) -> np.ndarray:
    """The word dropout of Kiperwasser and Goldberg (2016) on the ids of a whole training set."""
    counts = np.bincount(words)[words]
    dropped = (random.random(len(words)) < alpha / (alpha + counts)) & (words >= RESERVED)
    return np.where(dropped, UNKNOWN, words)


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(start, start + length)` for each pair, end to end."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def batches(work: Sequence[int], enough: int) -> Iterator[slice]:
    """Consecutive runs, each ending with the item that brings its work to `enough`."""
    start = total = 0
    for end, amount in enumerate(work, 1):
        total += amount
        if total >= enough or end == len(work):
            yield slice(start, end)
            start, total = end, 0
