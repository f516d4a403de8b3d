"""From the lines of a CoNLL file to each sentence's rows, in whatever layout the file has.

Rows are split here, at tabs alone, because `conllu` also splits at two spaces and accepts any
number of columns.
"""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from ...infra.errors import InputError
from ..sentence import Tally
from . import layouts
from .layouts import Columns

MAX_WORDS = 5_000
NUMBERS = {str(number): number for number in range(MAX_WORDS + 1)}
COLUMNS_COMMENT = re.compile(r"#\s*global\.columns\s*=(.*)")

_id_value = functools.lru_cache(maxsize=4096)(parse_id_value)
_ONE_TAB = "Separate all columns with one tab each."
_Lines = list[tuple[int, str]]


class Block(NamedTuple):
    """One sentence as its file has it."""

    lines: _Lines
    """With their numbers."""
    comments: list[str]
    columns: Columns
    rows: list[list[str]]
    """Of the words: no multiword ranges and no empty nodes."""
    numbers: list[int]
    """The line of each row."""


def is_comment(line: str, columns: Columns | None) -> bool:
    """Where rows do not begin with an id, `#` may be a word."""
    if line[0] != "#":
        return False
    return not columns or columns[0] == "ID" or line.rstrip().count("\t") + 1 != len(columns)


def names_columns(lines: Iterable[str]) -> bool:
    """Whether `# global.columns` stands before the first row."""
    comments = itertools.takewhile(lambda line: not line.strip() or line[0] == "#", lines)
    return any(map(COLUMNS_COMMENT.match, comments))


def word_position(name: str, file: str = "", line: int | None = None) -> int | None:
    """A word's position (CoNLL-2009 writes `12_3`); None for a range or an empty node."""
    try:
        position = _id_value(name.strip().rpartition("_")[2])
    except (ParseException, ValueError):
        position = None
    if position is None:
        raise InputError(
            f"'{name[:40]}' is no word id",
            "Begin each row with the word's number, counted from 1.",
            file,
            line,
        )
    return position if isinstance(position, int) else None


def row_width(line: str) -> int:
    """Tabs at the end of a row count only as far as they make up CoNLL-U's ten columns."""
    filled, written = line.rstrip().count("\t") + 1, line.count("\t") + 1
    return 10 if filled < 10 <= written and (filled > 7 or written == 10) else filled


class RowReader:
    """The layout is `columns`, else that of `format`, else `# global.columns`, else a guess."""

    def __init__(self, file: str, tally: Tally, format: str | None, columns: Columns) -> None:
        self.file, self.tally = file, tally
        self.named = columns
        self.format = format if format in layouts.LAYOUTS and not columns else None
        self.follows_header = not columns and self.format in (None, "conllu")
        self.first_width = 0
        self.wide_layout: str | None = None

    def blocks(self, lines: Iterable[str]) -> Iterator[Block]:
        """Comments that stand alone go with the next sentence."""
        block: _Lines = []
        rows: _Lines = []
        comments: list[str] = []
        for number, line in enumerate(lines, 1):
            if line and not line.isspace():
                block.append(numbered := (number, line))
                if line[0] != "#" or not is_comment(line, self.named):
                    rows.append(numbered)
                    continue
                comments.append(line)
                if self.follows_header and (header := COLUMNS_COMMENT.match(line)):
                    self._take_header(header[1], number)
            elif rows:
                yield self._block(block, comments, rows)
                block, rows, comments = [], [], []
        if rows:
            yield self._block(block, comments, rows)
        elif block:
            self.tally["comment lines left out: no sentence follows"] += len(block)

    def _take_header(self, names: str, number: int) -> None:
        try:
            self.named = layouts.check_columns([names])
        except ValueError as error:
            raise InputError(f"global.{error}", "Mend this line.", self.file, number) from None

    def _layout(self, rows: _Lines) -> Columns:
        number, line = rows[0]
        width = row_width(line)
        if self.named:
            # Whoever cuts CoNLL-U Plus down to CoNLL-U tends to leave its first line.
            cut = self.follows_header and self.named[:width] == layouts.CONLL_U
            return layouts.CONLL_U if cut and line.count("\t") == 9 else self.named
        self.first_width = first = self.first_width or width
        # Files of ten and more columns may have been joined, but a narrower row was cut short.
        if width != first and min(width, first) < 10:
            raise self._wrong_width(width, first, number)
        name = self.format or (self.wide_layout if width > 10 else None)
        if name is None:
            name = self._guess([row.split("\t") for _, row in rows if width > 10], width, number)
        columns = layouts.LAYOUTS[name]
        if width < layouts.least_width(columns):
            raise self._wrong_width(width, len(columns), number)
        return layouts.as_wide_as(columns, width)

    def _guess(self, rows: list[list[str]], width: int, number: int) -> str:
        names = layouts.guess_layouts(rows, width)
        if not names:
            raise self._wrong_width(width, 10, number)
        if len(names) > 1:
            cause = (
                f"these {width} columns could be CoNLL-U with further columns (head in column 7) "
                "or CoNLL-2009 (head in column 9)"
            )
            raise InputError(cause, "Set `format` to conllu or conll2009.", self.file, number)
        if width > 10:
            self.wide_layout = names[0]
        return names[0]

    def _wrong_width(self, found: int, expected: int, number: int) -> InputError:
        cause, remedy = f"found {found} tab-separated columns, not {expected}", _ONE_TAB
        if found == 1:
            remedy = f"{_ONE_TAB} If the line is no word, remove it or start it with #."
        elif self.named:
            remedy = f"The columns are named {' '.join(self.named)}: give each a cell."
        elif 1 < found == self.first_width:
            remedy = "Name them with the `columns` setting, as in [ID, FORM, POS, HEAD, DEPREL]."
        return InputError(cause, remedy, self.file, number)

    def _block(self, block: _Lines, comments: list[str], lines: _Lines) -> Block:
        columns, file = self._layout(lines), self.file
        id_place, form_place = layouts.places_of(columns)[:2]
        rows: list[list[str]] = []
        numbers = []
        width = len(columns)
        position: int | None
        for number, line in lines:
            row = line.rstrip().split("\t")
            if len(row) != width:
                if not len(row) < width <= line.count("\t") + 1:
                    raise self._wrong_width(len(row), width, number)
                row += [""] * (width - len(row))
            if id_place is None:
                position = len(rows) + 1
            else:
                position = NUMBERS.get(row[id_place]) or word_position(row[id_place], file, number)
            if position is None:
                continue
            if position != len(rows) + 1:
                remedy = "Put a blank line between sentences, and number words from 1."
                raise InputError(f"word {position} follows word {len(rows)}", remedy, file, number)
            if position > MAX_WORDS:
                cause = f"a sentence of over {MAX_WORDS:,} words"
                raise InputError(cause, "Split it.", file, number)
            if not row[form_place]:
                raise InputError("the form is empty", "Write _ for a missing form.", file, number)
            rows.append(row)
            numbers.append(number)
        if not rows:
            raise InputError("a sentence without words", "Remove it.", file, block[0][0])
        return Block(block, comments, columns, rows, numbers)
