"""Pretrained word vectors, from fastText's text (.vec) and binary (.bin) files."""

import hashlib
import json
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..infra.errors import InputError
from .sentence import Tally
from .text import open_bytes, read_lines

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_FETCH_AGAIN = "Download or copy the file again."


@dataclass(frozen=True, eq=False)
class WordVectors:
    words: tuple[str, ...]
    matrix: np.ndarray
    """float32 [words, width]."""

    def digest(self) -> str:
        """A hash of which word has which vector, whatever their order."""
        order = sorted(range(len(self.words)), key=self.words.__getitem__)
        head = json.dumps([self.matrix.shape[1], [self.words[row] for row in order]]).encode()
        return hashlib.sha256(head + self.matrix[order].astype("<f4").tobytes()).hexdigest()

    def subset(self, words: Iterable[str]) -> "WordVectors":
        """Those of `words` that have a vector, sorted."""
        rows = {word: row for row, word in enumerate(self.words)}
        kept = tuple(sorted(rows.keys() & set(words)))
        return WordVectors(kept, self.matrix[[rows[word] for word in kept]])


def read_vectors(path: str | Path, words: Iterable[str], tally: Tally | None = None) -> WordVectors:
    """The vectors of those of `words` that the file can serve, sorted by word."""
    wanted, tally = set(words), Tally() if tally is None else tally
    with open_bytes(path) as stream:
        binary = stream.read(len(_FASTTEXT_MAGIC)) == _FASTTEXT_MAGIC
    read = _read_binary if binary or Path(path).suffix.lower() == ".bin" else _read_text
    rows, width = read(path, wanted, tally)
    if missing := len(wanted) - len(rows):
        tally["word types without a pretrained vector"] += missing
    kept = tuple(sorted(rows))
    matrix = np.array([rows[word] for word in kept], np.float32).reshape(len(kept), width)
    return WordVectors(kept, matrix)


def _read_text(
    path: str | Path, wanted: set[str], tally: Tally
) -> tuple[dict[str, np.ndarray], int]:
    """Only ASCII spaces and tabs separate fields: any other space is, or is part of, a word."""
    rows: dict[str, np.ndarray] = {}
    promised, width, count, number = None, 0, 0, 0
    for number, raw in enumerate(read_lines(path), 1):
        line = raw.replace("\t", " ").strip(" ")
        if not line:
            continue
        if "  " in line:
            line = " ".join(filter(None, line.split(" ")))
        word, _, numbers = line.partition(" ")
        if not width:
            if word.isdecimal() and numbers.isdecimal() and int(numbers):
                promised, width = int(word), int(numbers)
                continue
            width = len(_numbers(numbers, path, number))
        if (found := line.count(" ")) != width:
            cause = f"the row of '{word[:40]}' has {found} numbers, not {width}"
            raise InputError(cause, f"The file may be cut short. {_FETCH_AGAIN}", path, number)
        count += 1
        if word in rows:
            tally["word vectors left out: a second row for one word"] += 1
        elif word in wanted:
            rows[word] = _numbers(numbers, path, number)
    if promised is not None and count != promised:
        cause = f"the header promises {promised:,} vectors, but the file has {count:,}"
        remedy = f"{_FETCH_AGAIN} If it was changed on purpose, correct or delete the header."
        raise InputError(cause, remedy, path, number)
    if not count:
        raise InputError("the file holds no word vectors", _FETCH_AGAIN, path)
    return rows, width


def _numbers(text: str, path: str | Path, line: int) -> np.ndarray:
    try:
        values = np.array(text.split(" "), np.float64)
    except ValueError:
        values = np.array([np.nan])
    if not (np.abs(values) <= np.finfo(np.float32).max).all():
        cause = f"expected finite numbers after the word, found '{text[:40]}'"
        remedy = "A row is a word and its numbers, separated by spaces, with decimal points."
        raise InputError(cause, remedy, path, line)
    return values.astype(np.float32)


def _read_binary(
    path: str | Path, wanted: set[str], tally: Tally
) -> tuple[dict[str, np.ndarray], int]:
    """gensim holds the whole model while it is read. Subwords serve the words that it lacks."""
    try:
        from gensim.models.fasttext import load_facebook_vectors
    except ImportError:
        remedy = "Run `pip install 'parsesweep[fasttext]'`, or give the .vec file."
        raise InputError("reading a fastText .bin file needs gensim", remedy, path) from None
    try:
        model = load_facebook_vectors(str(Path(path).resolve()))
    except Exception as error:  # gensim's failures on a damaged file are of many kinds
        cause = f"not a whole fastText model ({str(error) or type(error).__name__})"
        raise InputError(cause, f"{_FETCH_AGAIN} A .vec file also works.", path) from None
    rows = {}
    for word in wanted:
        known = word in model.key_to_index
        if known or (model.bucket and model.max_n and len(word) + 2 >= model.min_n):
            rows[word] = np.array(model.get_vector(word), np.float32)
            if not known:
                tally["word vectors built from subwords"] += 1
    return rows, int(model.vector_size)
