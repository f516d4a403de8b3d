"""Sentences from a file of any supported format, told apart by its first lines."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, cast, get_args

from ...infra.errors import InputError
from ...infra.settings import suggestion
from ..sentence import Sentence, Tally, TreeKind
from ..text import first_lines, read_lines
from ..tree_settings import TreeSettings
from .conll import BadTrees, conll_sentences
from .conll_rows import MAX_WORDS, names_columns, row_width
from .layouts import LAYOUTS, check_columns, least_width
from .trees import TreeFormat, tree_format, trees_from_lines

Format = Literal["conll", "trees", "text"]
"""The family of formats that a file belongs to."""
FileFormat = Literal[
    "conll", "conllu", "conllx", "conll2009", "corenlp",
    "brackets", "discbracket", "tiger-xml", "negra",
    "text",
]  # fmt: skip
"""The values of the `format` setting. `conll` leaves the layout to the guess."""
KNOWN_FORMATS = "Give CoNLL, Penn brackets, TIGER-XML or NEGRA export."

_SNIFFED_LINES = 200
# A first row, also one typed with spaces, so that the CoNLL reader can say what is wrong with it.
_CONLL_ROW = re.compile(r"\s*\d[\d_.-]* *\t|1(-\d+)? .* _ .*_\s*$")
_CONLL_COMMENT = re.compile(r"\s*$|#(\s|$)|#\S+\s*=")


@dataclass(frozen=True)
class FileLayout:
    """The settings that override the guess of a file's format."""

    format: FileFormat | None = None
    columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_columns(self.columns)


def take_layout(values: dict[str, Any], settings: Any = None) -> dict[str, Any]:
    """Takes `format` and `columns` out of `values`, unless the class `settings` has them too."""
    own = getattr(settings, "__dataclass_fields__", ())
    return {k: values.pop(k) for k in ("format", "columns") if k in values and k not in own}


def sniff(lines: Iterable[str]) -> tuple[Format, Iterator[str]]:
    """The format, and the lines again from the start."""
    first, again = _peek(lines)
    return _format(first), again


def _peek(lines: Iterable[str]) -> tuple[list[str], Iterator[str]]:
    rest = iter(lines)
    first: list[str] = []
    content = 0
    for line in rest:
        first.append(line)
        content += bool(line.strip()) and not line.startswith("#")
        if content >= _SNIFFED_LINES:
            break
    return first, itertools.chain(first, rest)


def _format(lines: Sequence[str], text: bool = False) -> Format:
    """Where `text` is welcome, lines that all begin with a hashtag are that, and no comments."""
    if names_columns(lines):
        return "conll"
    if tree_format(lines) is not None:
        return "trees"
    row = next((line for line in lines if line.strip() and not line.startswith("#")), None)
    if row is None:
        return "text" if text and not all(map(_CONLL_COMMENT.match, lines)) else "conll"
    return "conll" if _CONLL_ROW.match(row) else "text"


def family_of(format: FileFormat | None, columns: Sequence[str] = ()) -> Format | None:
    """What the settings `format` and `columns` say that a file is; None if they are not given."""
    if format is not None and format not in get_args(FileFormat):
        raise InputError(f"unknown format '{format}'", suggestion(format, get_args(FileFormat)))
    if format in (None, "conll", *LAYOUTS):
        return "conll" if format or columns else None
    if columns:
        raise InputError(f"the format {format} has no `columns`", "Leave one of the two out.")
    return "text" if format == "text" else "trees"


def tree_kind_of(
    path: str | Path,
    encoding: str | None = None,
    format: FileFormat | None = None,
    columns: Sequence[str] = (),
) -> TreeKind:
    """The kind of tree that a file holds, if it holds any."""
    family = family_of(format, columns) or sniff(first_lines(path, encoding))[0]
    return "constituency" if family == "trees" else "dependency"


def fits_layout(
    path: str | Path, encoding: str | None, format: FileFormat | None, columns: Sequence[str]
) -> bool:
    """Whether the settings name a layout that the file's first row could be in."""
    if not columns and format not in LAYOUTS:
        return False
    lines = (line for line in first_lines(path, encoding) if line.strip() and line[0] != "#")
    width = row_width(next(lines, ""))
    if columns:
        return width == len(check_columns(columns))
    known = LAYOUTS[str(format)]
    return width == len(known) if format == "corenlp" else width >= least_width(known)


def read_sentences(
    path: str | Path,
    trees: TreeSettings,
    tally: Tally,
    *,
    encoding: str | None = None,
    bad_trees: BadTrees = "error",
    format: FileFormat | None = None,
    columns: Sequence[str] = (),
) -> Iterator[Sentence]:
    """`format` overrides the guess, and `columns` names the columns of CoNLL rows."""
    lines = read_lines(path, encoding)
    return sentences_from_lines(lines, str(path), trees, tally, bad_trees, format, columns)


def sentences_from_lines(
    lines: Iterable[str],
    file: str,
    trees: TreeSettings,
    tally: Tally,
    bad_trees: BadTrees,
    format: FileFormat | None = None,
    columns: Sequence[str] = (),
) -> Iterator[Sentence]:
    """Tokenised text has no trees, so it is read only where they are ignored."""
    found = family_of(format, columns)
    if found is None:
        first, lines = _peek(lines)
        found = _format(first, text=bad_trees == "ignore")
    if found == "conll":
        return conll_sentences(
            lines, file, tally, bad_trees=bad_trees, format=format, columns=columns
        )
    if found == "trees":
        return trees_from_lines(lines, trees, tally, file=file, format=cast(TreeFormat, format))
    if bad_trees == "ignore":
        return text_sentences(lines, file, tally)
    if format == "text":
        raise InputError("tokenised text has no trees", "Choose another `format`.", file)
    number = next(n for n, line in enumerate(lines, 1) if line.strip() and line[0] != "#")
    remedy = f"{KNOWN_FORMATS} Rows in another layout need the `columns` setting."
    raise InputError("the file does not begin like any known treebank format", remedy, file, number)


def without_untagged(sentences: Sequence[Sentence], tally: Tally) -> list[Sentence | None]:
    """None in the place of each sentence that lacks a column of tags which most of them have."""
    kept: list[Sentence | None] = list(sentences)
    for column, name in (("upos", "tags"), ("xpos", "xpos")):
        lacking = [place for place, s in enumerate(sentences) if getattr(s, name) is None]
        for place in lacking if 2 * len(lacking) <= len(sentences) else ():
            if kept[place] is not None:
                tally[f"sentences left out: no {column}"] += 1
                kept[place] = None
    return kept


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
