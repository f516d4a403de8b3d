"""Reading CoNLL for scoring: whole columns at once, with NumPy.

This way takes only regular ten-column files in UTF-8. Any other, and any with a fault, goes to the
reader of rows, which gives the same words or says what is wrong.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ..sentence import Tally
from ..text import MAX_LINE_CHARACTERS, encoding_of, read_bytes
from .conll import NO_TEXT, NO_TREE, SEVERAL_ROOTS, read_conll
from .conll_rows import MAX_WORDS
from .layouts import CONLL_U
from .words import Integers, Multiword, Words

_PIECE_BYTES = 1 << 21
_TAB, _NEWLINE = 9, 10
_RANGE_OR_EMPTY_NODE = re.compile(r"([1-9][0-9]{0,3})-([1-9][0-9]{0,3})|[0-9]{1,4}\.[1-9][0-9]?")
_USUAL_HEADER = f"# global.columns = {' '.join(CONLL_U)}\n".encode()


class _Irregular(Exception):
    pass


def _require(holds: object) -> None:
    if not holds:
        raise _Irregular


def read_words(
    path: str | Path,
    tally: Tally,
    *,
    encoding: str | None = None,
    format: str | None = None,
    columns: Sequence[str] = (),
    predictions: bool = False,
    details: bool = False,
) -> Words:
    """What `Words.of` makes of the sentences of `read_conll`."""
    if not columns and format in (None, "conll", "conllu") and Path(path).is_file():
        try:
            words, notes = _regular_file(path, encoding, predictions, details)
        except (_Irregular, UnicodeDecodeError):
            pass
        else:
            tally.update(+notes)
            return words
    sentences = read_conll(
        path, tally, encoding=encoding, format=format, columns=columns, predictions=predictions
    )
    return Words.of(sentences, details)


def _regular_file(
    path: str | Path, encoding: str | None, predictions: bool, details: bool
) -> tuple[Words, Tally]:
    content = read_bytes(path)
    _require(encoding_of(content, encoding) == "utf-8")
    content = content.removeprefix("\ufeff".encode())
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n")
        _require(b"\r" not in content)
    _require(content.find(b"global.columns", content.startswith(_USUAL_HEADER) * 9) < 0)
    parts, notes, line = [], Tally(), 1
    for piece in _pieces(content):
        cells = _Cells(piece)
        words = _words(cells, str(path), line, details)
        line += cells.lines
        notes[NO_TREE] += int(np.count_nonzero(words.per_sentence(words.depths == 0)))
        _require(predictions or not notes[NO_TREE])
        notes[SEVERAL_ROOTS] += int(np.count_nonzero(words.per_sentence(words.heads == 0) > 1))
        if "_" in words.forms:
            blank = words.per_sentence(np.array([form == "_" for form in words.forms]))
            notes[NO_TEXT] += int(np.count_nonzero((blank == words.lengths) & (blank > 1)))
        parts.append(words)
    return Words.joined(parts), notes


def _pieces(content: bytes) -> Iterator[bytes]:
    """Runs of whole sentences, small enough for the processor's cache."""
    start = 0
    while start < len(content):
        end = content.find(b"\n\n", start + _PIECE_BYTES) + 2
        piece = content[start:end] if end > 1 else content[start:] + b"\n"
        piece.decode()  # only to check it
        yield piece
        start += len(piece)


class _Cells:
    """Where the cells of a piece's rows are."""

    def __init__(self, piece: bytes) -> None:
        self.bytes = np.frombuffer(piece, np.uint8)
        self.marks = np.flatnonzero(self.bytes <= _NEWLINE)
        kinds = self.bytes[self.marks]
        line_ends = np.flatnonzero(kinds == _NEWLINE)
        starts = np.append(0, self.marks[line_ends] + 1)
        _require(kinds.min() >= _TAB and np.diff(starts).max() <= MAX_LINE_CHARACTERS)
        first = self.bytes[starts[:-1]]
        blank = first == _NEWLINE
        rows = np.flatnonzero(~blank & (first != ord("#")))
        _require((np.diff(line_ends, prepend=-1)[rows] == len(CONLL_U)).all())
        opens = ~blank & np.append(True, blank[:-1])
        self.lines = len(line_ends)
        self.first_lines = np.flatnonzero(opens)
        self.sentences = np.cumsum(opens)[rows] - 1
        self.row_starts = starts[rows]
        self.first_marks = line_ends[rows] - (len(CONLL_U) - 1)

    def _bounds(self, name: str, rows: Integers) -> tuple[Integers, Integers]:
        """Each cell's start, and the place of the tab after it."""
        marks = self.first_marks[rows] + CONLL_U.index(name)
        starts = self.row_starts[rows] if name == "ID" else self.marks[marks - 1] + 1
        return starts, self.marks[marks]

    def texts(self, name: str, rows: Integers) -> list[str]:
        starts, ends = self._bounds(name, rows)
        sizes = ends - starts + 1
        _require((sizes > 1).all())
        places = np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        cells = self.bytes[places].tobytes().decode().split("\t")[:-1]
        # One object for each label saves memory. For forms, which are many, it costs too much time.
        return cells if name == "FORM" else list(map(sys.intern, cells))

    def numbers(self, name: str, rows: Integers) -> Integers:
        """-1 for a cell that is not up to four digits without a leading zero."""
        starts, ends = self._bounds(name, rows)
        sizes, values = ends - starts, np.zeros(len(rows), np.int64)
        valid = (sizes >= 1) & (sizes <= 4) & ((sizes == 1) | (self.bytes[starts] != ord("0")))
        for place in range(4):
            longer = np.flatnonzero(sizes > place)
            digits = self.bytes[starts[longer] + place].astype(np.int64) - ord("0")
            valid[longer] &= (digits >= 0) & (digits <= 9)
            values[longer] = 10 * values[longer] + digits
        return np.where(valid, values, -1)


def _words(cells: _Cells, file: str, first_line: int, details: bool) -> Words:
    ids = cells.numbers("ID", np.arange(len(cells.sentences)))
    rows, others = np.flatnonzero(ids >= 0), np.flatnonzero(ids < 0)
    lengths = np.bincount(cells.sentences[rows], minlength=len(cells.first_lines))
    _require(((lengths >= 1) & (lengths <= MAX_WORDS)).all())
    words = Words(
        lengths,
        [(file, line) for line in (cells.first_lines + first_line).tolist()],
        cells.texts("FORM", rows),
        cells.numbers("HEAD", rows),
        cells.texts("DEPREL", rows),
    )
    _require((ids[rows] == np.arange(1, len(rows) + 1) - words.starts[words.sentence_of]).all())
    _require(((words.heads >= 0) & (words.heads <= lengths[words.sentence_of])).all())
    covered, sentences = 0, cells.sentences[others]
    for name, form, before, length in zip(
        cells.texts("ID", others),
        cells.texts("FORM", others),
        words.starts[sentences].tolist(),
        lengths[sentences].tolist(),
        strict=True,
    ):
        if (found := _RANGE_OR_EMPTY_NODE.fullmatch(name)) is None:
            raise _Irregular
        if found[1]:
            first, last = int(found[1]), int(found[2])
            _require(covered - before < first < last <= length)
            covered = before + last
            if details:
                words.multiwords.append(Multiword(before + first - 1, covered, form))
    if details:
        words.tags, words.lemmas = cells.texts("UPOS", rows), cells.texts("LEMMA", rows)
        words.features = cells.texts("FEATS", rows)
    return words
