"""CoNLL-U, CoNLL-X and CoNLL-2009.

`conllu` reads comments and ids and writes sentences. Rows are split here, at tabs alone, because
`conllu` also splits at two spaces and accepts any number of columns.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from conllu import Metadata, Token, TokenList
from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_comment_line, parse_id_value

from ...infra.errors import InputError
from ..sentence import Sentence, Tally
from ..text import file_stem, read_lines

BadTrees = Literal["error", "skip", "ignore"]
"""`skip` leaves out and counts sentences whose tree is none; `ignore` reads no trees at all."""
MAX_WORDS = 5_000


class _Columns(NamedTuple):
    tag: int
    xpos: int
    head: int
    relation: int


_CONLL_U = _Columns(3, 4, 6, 7)
_CONLL_2009 = _Columns(4, 4, 8, 10)
_id_value = functools.lru_cache(maxsize=4096)(parse_id_value)
_NUMBERS = {str(number): number for number in range(MAX_WORDS + 1)}


def _columns(width: int) -> _Columns | None:
    return _CONLL_U if width == 10 else _CONLL_2009 if width >= 14 else None


def read_conll(
    path: str | Path,
    tally: Tally | None = None,
    *,
    encoding: str | None = None,
    bad_trees: BadTrees = "error",
) -> Iterator[Sentence]:
    return conll_sentences(read_lines(path, encoding), str(path), tally, bad_trees=bad_trees)


def conll_sentences(
    lines: Iterable[str], file: str, tally: Tally | None = None, *, bad_trees: BadTrees = "error"
) -> Iterator[Sentence]:
    tally = Tally() if tally is None else tally
    inherited = {"file": file_stem(file)}
    for block in _blocks(lines, tally):
        comments = {
            key: value or ""
            for _, line in block
            if line[0] == "#"
            for key, value in parse_comment_line(line)
        }
        if "newdoc id" in comments or "newdoc" in comments:
            name = comments.get("newdoc id") or comments.get("newdoc")
            inherited["document"] = name or f"{inherited['file']}:{block[0][0]}"
        try:
            sentence = _sentence(block, inherited | comments, file, bad_trees != "ignore")
        except _BadTree:
            if bad_trees != "skip":
                raise
            tally["sentences left out: not a tree"] += 1
            continue
        if sentence.heads is not None and sentence.heads.count(0) > 1:
            tally["trees with several roots"] += 1
        yield sentence


class _BadTree(InputError):
    pass


def _blocks(lines: Iterable[str], tally: Tally) -> Iterator[list[tuple[int, str]]]:
    """Each sentence's numbered lines; comments that stand alone go with the next sentence."""
    block: list[tuple[int, str]] = []
    has_rows = False
    for number, line in enumerate(lines, 1):
        if line and not line.isspace():
            block.append((number, line))
            has_rows = has_rows or line[0] != "#"
        elif has_rows:
            yield block
            block, has_rows = [], False
    if has_rows:
        yield block
    elif block:
        tally["comment lines left out: no sentence follows"] += len(block)


def _word_rows(block: list[tuple[int, str]], file: str) -> tuple[list[list[str]], list[int]]:
    """The rows of words with their line numbers, without ranges and empty nodes."""
    rows: list[list[str]] = []
    numbers = []
    width = words = 0
    for number, line in block:
        if line[0] == "#":
            continue
        row = line.rstrip().split("\t")
        if len(row) != width:
            if words or not _columns(len(row)):
                cause = f"found {len(row)} tab-separated columns, not {width if words else 10}"
                raise InputError(cause, "Separate all columns with one tab each.", file, number)
            width = len(row)
        position = _NUMBERS.get(row[0]) or _position(row[0], file, number)
        if position is None:
            continue
        if position != words + 1:
            remedy = "Put a blank line between sentences, and number words from 1."
            raise InputError(f"word {position} follows word {words}", remedy, file, number)
        if position > MAX_WORDS:
            raise InputError(f"a sentence of over {MAX_WORDS:,} words", "Split it.", file, number)
        if not row[1]:
            raise InputError("the form is empty", "Write _ for a missing form.", file, number)
        rows.append(row)
        numbers.append(number)
        words = position
    if not rows:
        raise InputError("a sentence without words", "Remove it.", file, block[0][0])
    return rows, numbers


def _position(name: str, file: str = "", line: int | None = None) -> int | None:
    """A word's position (CoNLL-2009 writes `12_3`); None for a range or an empty node."""
    try:
        position = _id_value(name.strip().rpartition("_")[2])
    except (ParseException, ValueError):
        position = None
    if position is None:
        raise InputError(f"'{name[:40]}' is no word id", "Number words from 1.", file, line)
    return position if isinstance(position, int) else None


def _sentence(
    block: list[tuple[int, str]], attributes: dict[str, str], file: str, with_tree: bool
) -> Sentence:
    rows, numbers = _word_rows(block, file)
    table = list(zip(*rows, strict=True))
    columns = _columns(len(table))
    assert columns is not None
    if "_" in rows[0][0]:
        attributes.setdefault("sent_id", rows[0][0].rpartition("_")[0])
    heads = _heads(table[columns.head], numbers, file) if with_tree else None
    return Sentence(
        words=table[1],
        tags=_unless_blank(table[columns.tag]),
        xpos=_unless_blank(table[columns.xpos]),
        heads=heads,
        relations=table[columns.relation] if with_tree else None,
        attributes=attributes,
        source="\n".join([line for _, line in block]),
        file=file,
        line=block[0][0],
    )


def _unless_blank(column: tuple[str, ...]) -> tuple[str, ...] | None:
    return None if column.count("_") == len(column) else column


def _heads(column: Sequence[str], numbers: list[int], file: str) -> tuple[int, ...]:
    remedy = 'Mend the tree, or leave such trees out with `bad_trees = "skip"`.'
    heads = tuple(map(_NUMBERS.get, column, itertools.repeat(MAX_WORDS + 1)))
    if max(heads) > len(heads):
        word = next(index for index, head in enumerate(heads) if head > len(heads))
        cause = f"the head '{column[word][:40]}' is not a number from 0 to {len(heads)}"
        raise _BadTree(cause, remedy, file, numbers[word])
    reached_from = [-1] + [0] * len(heads)
    for start in range(1, len(heads) + 1):
        word = start
        while not reached_from[word]:
            reached_from[word] = start
            word = heads[word - 1]
        if reached_from[word] == start:
            fault = "heads itself" if heads[word - 1] == word else "is part of a cycle"
            raise _BadTree(f"word {word} {fault}", remedy, file, numbers[word - 1])
    return heads


def format_conll(sentence: Sentence) -> str:
    """The sentence as it was read, with its present heads and relations and a blank line."""
    blank = ("_",) * len(sentence)
    arcs = zip(sentence.heads or blank, sentence.relations or blank, strict=True)
    if sentence.source is None:
        words = zip(sentence.words, sentence.tags or blank, sentence.xpos or blank, strict=True)
        rows = [
            (position, word, "_", tag, xpos, "_", *arc, "_", "_")
            for position, ((word, tag, xpos), arc) in enumerate(zip(words, arcs, strict=True), 1)
        ]
        tokens = [Token(zip(DEFAULT_FIELDS, row, strict=True)) for row in rows]
        return TokenList(tokens, Metadata(sentence.attributes)).serialize()
    # Written by line, since `conllu` would drop free comments and merge repeated ones.
    lines = sentence.source.split("\n")
    for index, line in enumerate(lines):
        row = line.rstrip().split("\t")
        if line[0] != "#" and (row[0] in _NUMBERS or _position(row[0]) is not None):
            columns = _columns(len(row))
            assert columns is not None
            row = line.rstrip(" \t").split("\t")  # MISC may end in a no-break space
            row[columns.head], row[columns.relation] = map(str, next(arcs))
            lines[index] = "\t".join(row)
    return "\n".join(lines) + "\n\n"
