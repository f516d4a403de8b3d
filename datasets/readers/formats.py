"""Sentences from a file of any supported format, told apart by its first lines."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from ...infra.errors import InputError
from ..sentence import Sentence, Tally
from ..text import read_lines
from ..tree_settings import TreeSettings
from .conll import MAX_WORDS, BadTrees, conll_sentences
from .trees import declared_encoding, tree_format, trees_from_lines

Format = Literal["conll", "trees", "text"]

_SNIFFED_LINES = 200
# A first row, also one typed with spaces, so that the CoNLL reader can say what is wrong with it.
_CONLL_ROW = re.compile(r"\s*\d[\d_.-]* *\t|1(-\d+)? .* _ .*_\s*$")


def sniff(lines: Iterable[str]) -> tuple[Format, Iterator[str]]:
    """The format, and the lines again from the start."""
    rest = iter(lines)
    first: list[str] = []
    content = 0
    for line in rest:
        first.append(line)
        content += bool(line.strip()) and not line.startswith("#")
        if content >= _SNIFFED_LINES:
            break
    return _format(first), itertools.chain(first, rest)


def _format(lines: Sequence[str]) -> Format:
    if tree_format(lines) is not None:
        return "trees"
    row = next((line for line in lines if line.strip() and not line.startswith("#")), None)
    return "conll" if row is None or _CONLL_ROW.match(row) else "text"


def file_lines(path: str | Path, encoding: str | None = None) -> Iterator[str]:
    return read_lines(path, encoding or declared_encoding(path))


def read_sentences(
    path: str | Path,
    trees: TreeSettings,
    tally: Tally,
    *,
    encoding: str | None = None,
    bad_trees: BadTrees = "error",
) -> Iterator[Sentence]:
    return sentences_from_lines(file_lines(path, encoding), str(path), trees, tally, bad_trees)


def sentences_from_lines(
    lines: Iterable[str], file: str, trees: TreeSettings, tally: Tally, bad_trees: BadTrees
) -> Iterator[Sentence]:
    """Tokenised text has no trees, so it is read only where they are ignored."""
    found, lines = sniff(lines)
    if found == "conll":
        return conll_sentences(lines, file, tally, bad_trees=bad_trees)
    if found == "trees":
        return trees_from_lines(lines, trees, tally, file=file)
    if bad_trees != "ignore":
        number = next(n for n, line in enumerate(lines, 1) if line.strip() and line[0] != "#")
        remedy = "Give CoNLL, Penn brackets, TIGER-XML or NEGRA export."
        raise InputError("this is the start of no known treebank format", remedy, file, number)
    return text_sentences(lines, file, tally)


def text_sentences(lines: Iterable[str], file: str, tally: Tally) -> Iterator[Sentence]:
    """One sentence a line. Only spaces and tabs separate words: a no-break space does not."""
    for number, line in enumerate(lines, 1):
        words = tuple(re.findall(r"[^ \t]+", line))
        if len(words) > MAX_WORDS:
            remedy = "Put one sentence on each line."
            raise InputError(f"a sentence of over {MAX_WORDS:,} words", remedy, file, number)
        if joined := sum("\xa0" in word for word in words):
            tally["words kept whole that hold a no-break space"] += joined
        if words:
            yield Sentence(words, file=file, line=number)
        else:
            tally["empty lines left out"] += 1
