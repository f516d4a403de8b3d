"""What a test set is a sample of: its authors, else its documents, else its sentences."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...datasets.sentence import Sentence
from ...datasets.units import unit_of, widest_unit


@dataclass(frozen=True)
class Units:
    name: str
    numbers: NDArray[np.int64]
    """Per sentence. They come from names, so an author has one number in every set and split."""


def units_of(sentences: Sequence[Sentence]) -> Units:
    owners = [_owner(sentence) for sentence in sentences]
    hashes = (hashlib.blake2b(repr(owner).encode(), digest_size=8).digest() for owner in owners)
    return Units(f"{widest_unit(sentences)}s", np.frombuffer(b"".join(hashes), "<i8"))


def _owner(sentence: Sentence) -> tuple[str, object]:
    kind, name = unit_of(sentence)
    return f"{kind}s", name or sentence.words
