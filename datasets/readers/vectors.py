"""Pretrained word vectors, from fastText's text (.vec) and binary (.bin) files."""

import hashlib
import io
import json
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from ...infra.errors import InputError
from ..sentence import Tally
from ..spelling import composed
from ..text import is_packed, open_bytes, read_utf8_lines

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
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
    """The vectors of those of `words` that the file can serve, composed and sorted by word."""
    wanted, tally = set(map(composed, words)), Tally() if tally is None else tally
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
    decomposed: set[str] = set()
    promised, width, count, number = None, 0, 0, 0
    for number, raw in enumerate(read_utf8_lines(path, any_size=True), 1):
        line = raw.replace("\t", " ").strip(" ")
        if not line:
            continue
        if "  " in line:
            line = " ".join(filter(None, line.split(" ")))
        word, _, numbers = line.partition(" ")
        if not width:
            if len(line) < 40 and word.isdecimal() and numbers.isdecimal() and int(numbers):
                promised, width = int(word), int(numbers)
                continue
            width = len(_numbers(numbers, path, number))
        found = line.count(" ")
        if found == width - 1 and raw[0] in " \t":  # its word was a space or a byte-order mark
            tally["word vectors left out: a row without a word"] += 1
            count += 1
            continue
        if found > width and not _NUMBER.fullmatch(line.split(" ")[-width - 1]):
            word = line.rsplit(" ", width)[0]
            numbers = line[len(word) + 1 :]
            tally["word vectors whose word holds a space"] += 1
        elif found != width:
            cause = f"the row of '{word[:40]}' has {found} numbers, not {width}"
            remedy = f"The file may be cut short. {_FETCH_AGAIN}"
            if found > width:
                remedy = "If its word holds a space before a number, join them or remove the row."
            raise InputError(cause, remedy, path, number)
        count += 1
        spelt, word = word, composed(word)
        if word in rows:
            tally["word vectors left out: a second row for one word"] += 1
        # Of two spellings, the composed one counts: large files have both, the other being rare.
        if word in wanted and (word not in rows or (word in decomposed and word == spelt)):
            rows[word] = _numbers(numbers, path, number)
            (decomposed.discard if word == spelt else decomposed.add)(word)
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
    with open_bytes(path) as stream:
        if is_packed(stream):  # gensim takes packed bytes for the numbers
            raise InputError("a packed fastText model cannot be read", "Unpack it.", path)
        try:
            _check_layout(stream)
            model = load_facebook_vectors(str(Path(path).absolute()))
        except Exception as error:  # gensim's failures on a damaged file are of many kinds
            cause = f"not a whole fastText model ({str(error) or type(error).__name__})"
            raise InputError(cause, f"{_FETCH_AGAIN} A .vec file also works.", path) from None
    rows = {}
    spellings = {composed(word): word for word in reversed(model.index_to_key)}
    for word in wanted:
        spelt = word if word in model.key_to_index else spellings.get(word, word)
        known = spelt in model.key_to_index
        if known or (model.bucket and model.max_n and len(word) + 2 >= model.min_n):
            rows[word] = np.array(model.get_vector(spelt), np.float32)
            if known and word == "</s>":  # fastText gives it no subwords, but gensim adds them
                rows[word] = np.array(model.vectors_vocab[model.key_to_index[word]], np.float32)
            if not np.isfinite(rows[word]).all():
                raise InputError(f"the vector of '{word[:40]}' is not finite", _FETCH_AGAIN, path)
            if not known:
                tally["word vectors built from subwords"] += 1
    return rows, int(model.vector_size)


def _check_layout(stream: IO[bytes]) -> None:
    """Raises ValueError unless a model's header, vocabulary and word matrix are there and agree.

    gensim never returns from a file that ends inside its vocabulary, and allocates whatever sizes
    a file states. Early fastText wrote no magic number, pruned index or quantisation flag.
    """

    def take(layout: str) -> tuple[int, ...]:
        content = stream.read(struct.calcsize(layout))
        if len(content) < struct.calcsize(layout):
            raise ValueError("it ends before its vectors")
        return struct.unpack(layout, content)

    recent = stream.read(len(_FASTTEXT_MAGIC)) == _FASTTEXT_MAGIC
    stream.seek(8 if recent else 0)
    width, buckets, entries, words, labels = take("<i28xi20x3i8x")
    if labels > 0 and entries == words + labels:
        raise ValueError("it is a classifier, not word vectors")
    if width < 1 or buckets < 0 or words < 1 or entries != words:
        raise ValueError("its header is not fastText's")
    pruned = take("<q")[0] if recent else 0
    for _ in range(entries):
        while (character := stream.read(1)) != b"\0":
            if not character:
                raise ValueError("it ends inside its vocabulary")
        take("<qb")
    if pruned > 0 or (recent and take("<?")[0]):
        raise ValueError("it is quantised")
    if take("<2q") != (words + buckets, width):
        raise ValueError("its vectors do not fit its header")
    start = stream.tell()
    if stream.seek(0, io.SEEK_END) < start + 4 * (words + buckets) * width:
        raise ValueError("it ends inside its vectors")
