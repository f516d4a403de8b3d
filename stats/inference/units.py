"""What a test set is a sample of: its authors, else its documents, else its sentences."""

import functools
import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...datasets.sentence import Sentence
from ...datasets.units import unit_of, widest_unit


@dataclass(frozen=True)
class Units:
    kind: str
    """Author, document or sentence."""
    numbers: NDArray[np.int64]
    """Per sentence. They come from names, so an author has one number in every set and split."""
    texts: NDArray[np.int64] | None = None
    """Per sentence, a hash of its words, by which treebanks that share text are found."""

    @functools.cached_property
    def distinct(self) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
        """The units in order, and each sentence's position among them."""
        return np.unique(self.numbers, return_inverse=True)


def units_of(sentences: Sequence[Sentence]) -> Units:
    numbers = _hashes(map(_owner, sentences))
    return Units(widest_unit(sentences), numbers, _hashes(s.words for s in sentences))


def joined_units(parts: Sequence[Units]) -> Units:
    texts = [part.texts for part in parts if part.texts is not None]
    numbers = np.concatenate([part.numbers for part in parts])
    return Units(parts[0].kind, numbers, np.concatenate(texts) if texts else None)


def _hashes(values: Iterable[object]) -> NDArray[np.int64]:
    hashes = (hashlib.blake2b(repr(value).encode(), digest_size=8).digest() for value in values)
    return np.frombuffer(b"".join(hashes), "<i8")


def _owner(sentence: Sentence) -> tuple[str, object]:
    kind, name = unit_of(sentence)
    return f"{kind}s", name or sentence.words
