"""Constituency trees from Penn brackets, discbracket, TIGER-XML and NEGRA export."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from ...infra.errors import InputError
from ..sentence import Sentence, Tally
from ..text import read_lines
from ..tree_settings import TreeSettings
from .constituency.builder import TreeBuilder
from .constituency.discbracket import has_indices, read_discbracket
from .constituency.negra import read_negra
from .constituency.penn import COMMENT_MARKS, format_tree, read_penn
from .constituency.tiger import read_tiger

__all__ = ["TreeFormat", "format_tree", "read_trees", "tree_format", "trees_from_lines"]

TreeFormat = Literal["brackets", "discbracket", "tiger-xml", "negra"]

_DEFAULTS = TreeSettings()
_SNIFFED_LINES = 200
_NEGRA = re.compile(r"#(BOS|BOT|FORMAT)[ \t]")
_TIGER = re.compile(r"<(\?xml|!DOCTYPE|corpus\b|subcorpus\b)")
_BRACKETS = re.compile(r"\([^\s()]*\s*\(|\(\)|\([^\s()]+ [^ ()]+\)\s*(\(|$)")


def tree_format(first_lines: Sequence[str]) -> TreeFormat | None:
    """The format of a file that begins with these lines; None if it holds no such trees."""
    lines = [stripped for line in first_lines if (stripped := line.strip())]
    for index, line in enumerate(lines):
        if _NEGRA.match(line):
            return "negra"
        if _TIGER.match(line):
            return "tiger-xml"
        if not line.startswith(COMMENT_MARKS):
            if not _BRACKETS.match("\n".join(lines[index : index + 3])):
                return None
            return "discbracket" if has_indices(lines[index:]) else "brackets"
    return None


def read_trees(
    path: str | Path,
    settings: TreeSettings = _DEFAULTS,
    tally: Tally | None = None,
    *,
    encoding: str | None = None,
    format: TreeFormat | None = None,
    predictions: bool = False,
    expected: int | None = None,
) -> Iterator[Sentence]:
    """The trees of a file, each under a `ROOT` bracket and with its function labels.

    With `predictions`, an unparsed sentence is kept, without words or brackets, and the settings
    that rewrite a treebank's leaves and labels are not applied again. An empty line is then an
    unparsed sentence, unless trees span several lines or the `expected` number is met without it.
    """
    lines = read_lines(path, encoding)
    return trees_from_lines(
        lines, settings, tally, file=path, format=format, predictions=predictions, expected=expected
    )


def trees_from_lines(
    lines: Iterable[str],
    settings: TreeSettings = _DEFAULTS,
    tally: Tally | None = None,
    *,
    file: str | Path | None = None,
    format: TreeFormat | None = None,
    predictions: bool = False,
    expected: int | None = None,
) -> Iterator[Sentence]:
    """As `read_trees`, for lines that are already being read; `file` names them in errors."""
    name = None if file is None else str(file)
    builder = TreeBuilder(settings, Tally() if tally is None else tally, name, predictions)
    lines = (line.rstrip("\r\n") for line in lines)
    if format is None:
        first = list(itertools.islice(lines, _SNIFFED_LINES))
        # The bracket reader says best what is wrong with a file of no known format.
        format = tree_format(first) or "brackets"
        lines = itertools.chain(first, lines)
    if format == "brackets":
        yield from read_penn(lines, builder, expected)
    elif format == "discbracket":
        yield from read_discbracket(lines, builder, expected)
    elif format == "negra":
        yield from read_negra(lines, builder)
    elif format == "tiger-xml":
        yield from read_tiger(lines, builder)
        if not builder.trees:
            raise InputError("the XML has no <s> element", "Check that it is TIGER-XML.", name, 1)
    else:
        remedy = "Use brackets, discbracket, tiger-xml or negra."
        raise InputError(f"unknown tree format '{format}'", remedy)
