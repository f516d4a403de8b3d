"""One encoder's vectors in a folder of shards, found by the words of their sentence.

The shards are mapped into memory, so all trials on a machine read the same copy. Each is
named by the digest of its content, which shows any damage.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from ....infra.digests import digest

Words = tuple[str, ...]

SUFFIX = ".safetensors"
SHARD_WORDS = 8000
"""About 20 seconds on one core for a base-sized encoder: the most that a killed run loses."""
_NAME_BYTES = 16


class Shards:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._places: dict[bytes, tuple[Any, int]] = {}
        self.damaged: list[Path] = []
        """They are passed over, so their sentences are encoded again."""
        for path in sorted(folder.glob(f"*{SUFFIX}")):
            self.add(path)

    def add(self, path: Path) -> None:
        if not is_intact(path):
            self.damaged.append(path)
            return
        file = safe_open(path, "numpy")
        vectors, starts = file.get_slice("vectors"), file.get_tensor("starts").tolist()
        for name, start in zip(file.get_tensor("sentences"), starts, strict=True):
            self._places.setdefault(name.tobytes(), (vectors, start))

    def __getitem__(self, words: Words) -> np.ndarray:
        """[words, width] in half precision."""
        vectors, start = self._places[_name(words)]
        return vectors[start : start + len(words)]

    def lacking(self, sentences: Iterable[Words]) -> list[Words]:
        return [w for w in dict.fromkeys(sentences) if w and _name(w) not in self._places]


def portions(sentences: Iterable[Words], words: int = SHARD_WORDS) -> Iterator[list[Words]]:
    """A shard's sentences at a time. They are of like length, which fills the batches."""
    portion: list[Words] = []
    size = 0
    for sentence in sorted(sentences, key=lambda s: (len(s), s)):
        portion.append(sentence)
        size += len(sentence)
        if size >= words:
            yield portion
            portion, size = [], 0
    if portion:
        yield portion


def pack_shard(sentences: Sequence[Words], vectors: np.ndarray) -> tuple[str, bytes]:
    """The name and content of the file for these sentences' `vectors` [words, width]."""
    names = b"".join(map(_name, sentences))
    tensors: dict[str, np.ndarray] = {
        "sentences": np.frombuffer(names, np.uint8).reshape(-1, _NAME_BYTES),
        "starts": np.cumsum([0, *map(len, sentences)][:-1], dtype=np.int64),
        "vectors": vectors,
    }
    content = safetensors.numpy.save(tensors)
    return digest(content) + SUFFIX, content


def is_intact(path: Path) -> bool:
    content = path.read_bytes()
    if digest(content) == path.stem:
        return True
    # Version 0.1 named a shard by its sentences, so there only damage that shows is noticed:
    # numbers that are not finite, as one in 32 random ones is, and blocks of zeros.
    try:
        tensors = safetensors.numpy.load(content)
        names, starts, vectors = (tensors[name] for name in ("sentences", "starts", "vectors"))
    except (SafetensorError, KeyError):
        return False
    return bool(
        digest(names.tobytes()) == path.stem
        and (np.diff([-1, *starts, len(vectors)]) > 0).all()
        and np.isfinite(vectors).all()
        and bytes(16) not in vectors.tobytes()
    )


def _name(words: Words) -> bytes:
    return hashlib.sha256(json.dumps(words).encode()).digest()[:_NAME_BYTES]
