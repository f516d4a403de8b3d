"""What a test set is a sample of: its authors, else its documents, else blocks of its sentences."""

import functools
import hashlib
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...datasets.sentence import Sentence
from ...datasets.units import Links, widest_unit

BLOCK = "block"
MOST_BLOCKS, FEWEST_IN_A_BLOCK = 20, 10
"""Neighbours in a file tend to share an author and a topic, so a block holds most of that."""
_MOST_UNNAMED = 0.1


@dataclass(frozen=True)
class Units:
    kind: str
    """Author, document or block."""
    numbers: NDArray[np.int64]
    """Per sentence. They come from names, so an author has one number in every set and split."""
    texts: NDArray[np.int64] | None = None
    """Per sentence, a hash of its words, by which treebanks that share text are found."""
    named: bool = True
    """Whether nearly all its words have an author or a document."""

    @functools.cached_property
    def distinct(self) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
        """The units in order, and each sentence's position among them."""
        return np.unique(self.numbers, return_inverse=True)


def units_of(tests: Iterable[Sequence[Sentence]]) -> list[Units]:
    """For the test sets of one treebank, each in the order of its files."""
    # Sets overlap, and can be many: each sentence is kept once, and without its tree.
    seen: dict[tuple[object, ...], Sentence] = {}

    def bare(s: Sentence) -> Sentence:
        if (key := (s.words, s.author, s.document)) not in seen:
            seen[key] = Sentence(s.words, group=s.group, author=s.author, document=s.document)
        return seen[key]

    sets = [list(map(bare, own)) for own in tests]
    links, widest = Links(list(seen.values())), widest_unit(seen.values())
    return [_units(own, links, BLOCK if widest == "sentence" else widest) for own in sets]


def joined_units(parts: Sequence[Units]) -> Units:
    texts = [part.texts for part in parts if part.texts is not None]
    numbers, named = np.concatenate([part.numbers for part in parts]), [p.named for p in parts]
    return Units(parts[0].kind, numbers, np.concatenate(texts) if texts else None, all(named))


def _units(sentences: Sequence[Sentence], links: Links, kind: str) -> Units:
    """The sets of one treebank share their blocks: the first of each comes from its beginning."""
    owners: list[Hashable] = list(map(links.unit, sentences))
    alone = [place for place, owner in enumerate(owners) if owner is None]
    blocks = max(1, min(MOST_BLOCKS, len(alone) // FEWEST_IN_A_BLOCK))
    for rank, place in enumerate(alone):
        owners[place] = BLOCK, rank * blocks // len(alone)
    named = sum(len(sentences[n]) for n in alone) <= _MOST_UNNAMED * sum(map(len, sentences))
    return Units(kind, _hashes(owners), _hashes(s.words for s in sentences), named)


def _hashes(values: Iterable[object]) -> NDArray[np.int64]:
    hashes = (hashlib.blake2b(repr(value).encode(), digest_size=8).digest() for value in values)
    return np.frombuffer(b"".join(hashes), "<i8")
