"""What a test set is a sample of: its authors, else its documents, else its sentences."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..datasets.sentence import Sentence


@dataclass(frozen=True)
class Units:
    name: str
    numbers: NDArray[np.int64]
    """Per sentence. They come from names, so an author has one number in every set and split."""


def units_of(sentences: Sequence[Sentence]) -> Units:
    owners = [_owner(sentence) for sentence in sentences]
    hashes = (hashlib.blake2b(repr(owner).encode(), digest_size=8).digest() for owner in owners)
    name = min((kind for kind, _ in owners), default="sentences")  # the widest sorts first
    return Units(name, np.frombuffer(b"".join(hashes), "<i8"))


def _owner(sentence: Sentence) -> tuple[str, object]:
    if sentence.author:
        return "authors", sentence.author
    return ("documents", sentence.document) if sentence.document else ("sentences", sentence.words)
