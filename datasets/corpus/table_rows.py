"""The cells of a table's lines, whether or not the program that wrote it cared about quotes.

Spreadsheets put a cell in quotes if it holds a delimiter or several lines. Scripts write a quote
as any other letter, so one that opens a transcript may seem to close three speakers further on.
"""

import csv
import functools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...infra.errors import InputError
from ..sentence import Tally

_REMEDY = 'If the quote is text, write it twice, in a cell in quotes: """So we begin".'


def table_rows(
    lines: Sequence[str], start: int, delimiter: str, width: int, path: Path, tally: Tally
) -> Iterator[tuple[int, list[str]]]:
    """Each row from `lines[start]` on, with its line's number. The header has `width` cells."""
    place = start
    while place < len(lines):
        cells, unclosed = _split(lines[place], delimiter)
        size = 1
        if delimiter == "\t" and len(cells) != width == lines[place].count("\t") + 1:
            cells = lines[place].split("\t")  # quotes that open in one cell and close in another
            tally["table rows with a quote that was read as text"] += 1
        elif unclosed:
            try:
                cells, size = _from_open_quote(lines, place, delimiter, width)
            except ValueError as error:
                raise InputError(f"not a table ({error})", _REMEDY, path, place + 1) from None
            tally["table rows with a quote that was read as text"] += size == 1
        yield place + 1, cells
        place += size


def cells_of(line: str, delimiter: str) -> list[str]:
    return _split(line, delimiter)[0]


def _split(line: str, delimiter: str) -> tuple[list[str], bool]:
    """The cells of one line, and whether a quote opens one of them and does not close."""
    if '"' not in line:
        return line.split(delimiter), False
    cells, unclosed, place = [], False, 0
    while place <= len(line):
        found = _cell(delimiter).match(line, place)
        assert found
        quoted, plain = found.groups()
        cells.append(plain if quoted is None else quoted.replace('""', '"'))
        unclosed |= quoted is None and bool(_OPEN.fullmatch(line, place))
        place = found.end() + 1
    return cells, unclosed


_OPEN = re.compile(r' *"(?:[^"]|"")*+')


@functools.cache
def _cell(delimiter: str) -> re.Pattern[str]:
    mark = re.escape(delimiter)
    return re.compile(rf' *"((?:[^"]|"")*+)" *(?={mark}|$)|([^{mark}]*)')


def _from_open_quote(
    lines: Sequence[str], place: int, delimiter: str, width: int
) -> tuple[list[str], int]:
    """The row whose line leaves a quote open, and the number of lines that it takes."""
    alone = cells_of(lines[place], delimiter)
    following = (lines[number] + "\n" for number in range(place, len(lines)))
    reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        joined = next(reader)
    except csv.Error:
        cut_short = '"' in alone[-1] and not any(map(str.strip, lines[place + 1 :]))
        if len(alone) != width or (cut_short and delimiter != "\t"):
            raise ValueError("a double quote opens a cell and does not close it") from None
        return alone, 1

    def is_row(line: str) -> bool:
        """Prose has a space after its commas, where this table may have none."""
        is_prose = f"{delimiter} " in line and f"{delimiter} " not in lines[place - 1]
        return len(cells_of(line, delimiter)) == width and (delimiter == "\t" or not is_prose)

    rows = [is_row(line) for line in lines[place + 1 : place + reader.line_num] if line.strip()]
    if delimiter == "\t" and len(alone) == width and all(rows):  # nobody types tabs in a cell
        return alone, 1
    if (len(alone) == width and any(rows)) or (delimiter == "\t" and any(rows[:-1])):
        raise ValueError(
            f"a double quote opens a cell here and closes on line {place + reader.line_num}, "
            "but the lines up to there also read as rows of their own"
        )
    return joined, reader.line_num
