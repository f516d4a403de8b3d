"""Tables of authors, documents or sentences, as spreadsheets save them."""

import csv
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from ...infra.errors import InputError
from ...infra.settings import suggestion
from ..sentence import Tally
from ..text import read_lines, spreadsheet_encoding
from .spec import TableSpec, label_form
from .workbooks import WORKBOOK_SUFFIXES, sheet_lines

RowsByKey = dict[str, dict[str, list[str]]]
"""Column, then id, then the values that the id's rows give."""

_DELIMITERS = "\t;,|"
_HEADER_LINES = 50


def read_table(path: Path, spec: TableSpec, tally: Tally) -> RowsByKey:
    """Every cell stays text; column names are in `label_form`."""
    lines = _lines(path, spec.encoding, tally, spec.sheet)
    start, delimiter, header = _header(lines, spec, path)
    key = header.index(label_form(spec.key))
    table: RowsByKey = {column: defaultdict(list) for column in header}
    rows = (line + "\n" for line in lines[start:])
    reader = csv.reader(rows, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for raw in reader:
            row = [cell.strip() for cell in raw] + [""] * (len(header) - len(raw))
            extra: list[tuple[str, str]] = []
            if spec.by_value:
                row, extra = _sorted_by_value(row, header, spec)
            if any(row[len(header) :]):
                cause = f"found {len(row)} columns, but {len(header)} are named"
                remedy = f"Put cells that hold {delimiter!r} in double quotes."
                raise InputError(cause, remedy, path, start + reader.line_num)
            if row[key]:
                for column, cell in (*zip(header, row, strict=False), *extra):
                    table[column][row[key]].append(cell)
            elif any(row):
                tally["table rows left out: no id"] += 1
    except csv.Error as error:
        remedy = "Check the double quotes on or above this line."
        raise InputError(f"not a table ({error})", remedy, path, start + reader.line_num) from None
    return table


def first_full_row(path: Path) -> list[str]:
    """The header or else the first row, of a table of which nothing is known."""
    lines = _lines(path, None, Tally())[:_HEADER_LINES]

    def rows(delimiter: str) -> list[list[str]]:
        split = ([cell.strip() for cell in _cells(line, delimiter)] for line in lines)
        return [cells for cells in split if sum(map(bool, cells)) > 1]

    found = max(map(rows, _DELIMITERS), key=len)
    if not found:
        remedy = "Save it as CSV, with a column of ids and at least one other."
        raise InputError("no row has two columns", remedy, path)
    ((usual, _),) = Counter(sum(map(bool, cells)) for cells in found).most_common(1)
    return next(cells for cells in found if sum(map(bool, cells)) >= usual)


def _lines(path: Path, encoding: str | None, tally: Tally, sheet: str | None = None) -> list[str]:
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        lines = sheet_lines(path, sheet, tally)
    else:
        found = encoding or spreadsheet_encoding(path)
        lines = list(read_lines(path, found))
        if found == "cp1252" != encoding:
            tally["tables read as Windows-1252, not being UTF-8"] += 1
    if not any(map(str.strip, lines)):
        raise InputError("the table is empty", "Export or copy it again.", path)
    return lines


def _sorted_by_value(
    cells: Sequence[str], header: Sequence[str], spec: TableSpec
) -> tuple[list[str], list[tuple[str, str]]]:
    """A row of the header's width, and apart from it the cells that are known by their value.

    The other cells fill the other columns in order, and the last takes all that remain.
    """
    column_of = {
        label_form(value): label_form(column)
        for column, values in spec.by_value.items()
        for value in values
    }
    known = [(column_of[label_form(cell)], cell) for cell in cells if label_form(cell) in column_of]
    others = [cell for cell in cells if label_form(cell) not in column_of]
    *first, last = (column for column in header if column not in column_of.values())
    placed = dict(zip(first, others, strict=False))
    placed[last] = ", ".join(filter(None, others[len(first) :]))
    return [placed.get(column, "") for column in header], known


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def _header(lines: Sequence[str], spec: TableSpec, path: Path) -> tuple[int, str, list[str]]:
    """Where the rows begin, their delimiter, and the column names."""
    key = label_form(spec.key)
    if spec.columns:
        names = [label_form(name) for name in spec.columns]
        first = next((line for line in lines if line.strip()), "")
        lacking = {d: len(names) - len(_cells(first, d)) for d in _DELIMITERS}
        delimiter = min(lacking, key=lambda d: max(lacking[d], 0 if spec.by_value else -lacking[d]))
        candidates = [(0, delimiter, names)]
    else:
        candidates = [
            (number, delimiter, [label_form(cell) for cell in _cells(line, delimiter)])
            for number, line in enumerate(lines[:_HEADER_LINES], 1)
            for delimiter in _DELIMITERS
        ]
    for start, delimiter, names in candidates:
        if key in names and sum(map(bool, names)) > 1:
            repeated = [name for name in names if name and names.count(name) > 1]
            if repeated:
                cause = f"two columns are named '{repeated[0]}'"
                raise InputError(cause, "Rename one.", path, start or None)
            return start, delimiter, names
    widest = max((names for _, _, names in candidates), key=len, default=[])
    remedy = f"{suggestion(key, widest)} A table without a header needs `columns`."
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        remedy += " `sheet` chooses another sheet."
    raise InputError(f"no header has the column '{spec.key}'", remedy, path)
