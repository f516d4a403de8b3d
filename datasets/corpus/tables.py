"""Tables of authors, documents or sentences, as spreadsheets save them."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from ...infra.errors import InputError
from ...infra.settings import suggestion
from ..sentence import Tally
from ..text import find_files, read_lines, spreadsheet_encoding
from .pattern_tables import matched_columns
from .spec import TableSpec, is_label, label_form
from .table_rows import cells_of, table_rows
from .workbooks import WORKBOOK_SUFFIXES, shown_sheets

_DELIMITERS = "\t;,|"
_HEADER_LINES = 50
_GUESS = "cp1252"
_NAME_THE_ENCODING = (
    "Name it with `encoding` in the table's settings, or with --table-encoding for `init`: "
    '"cp1250" for Central European, "cp1251" for Cyrillic, "cp1252" if the guess is right. '
    "Or save it as UTF-8."
)


class RowsByKey(dict[str, dict[str, list[str]]]):
    """Column, then id, then the values that the id's rows give."""

    guessed: Path | None = None
    """A file of it that is not Unicode, and whose code page nobody has named."""


def table_files(pattern: str | Path, base: Path = Path()) -> list[Path]:
    """Without the lock file that Excel keeps beside an open workbook."""
    found = find_files([pattern], base)
    return [path for path in found if not path.name.startswith("~$")] or found


def read_tables(paths: Sequence[Path], spec: TableSpec, tally: Tally) -> RowsByKey:
    """Several files, each with its own header, as one table."""
    if spec.pattern:
        return RowsByKey(matched_columns(paths, spec, tally))
    return stacked([read_table(path, spec, tally) for path in paths])


def number_values(tables: Sequence[tuple[TableSpec, RowsByKey]]) -> None:
    """Replaces each value of the `numbered` columns by the column's name and a number: `author-7`.

    Values count up as they first occur, so that a number tells nothing of a name. A column is
    numbered in all tables that have it, and one person has one number in them all.
    """
    numbers: dict[str, dict[str, str]] = {}
    for spec, table in tables:
        for column in map(label_form, spec.numbered):
            if column not in table:
                cause = f"`numbered` names '{column}', which is no column"
                raise InputError(cause, suggestion(column, table), spec.file)
            numbers[column] = {}
    for (_, table), (column, given) in itertools.product(tables, numbers.items()):
        for cells in table.get(column, {}).values():
            cells[:] = [
                given.setdefault(label_form(cell), f"{column}-{len(given) + 1}")
                for cell in cells
                if is_label(cell)
            ]


def stacked(tables: Sequence[RowsByKey]) -> RowsByKey:
    whole = RowsByKey()
    for table in tables:
        whole.guessed = whole.guessed or table.guessed
        for column, rows in table.items():
            known = whole.setdefault(column, defaultdict(list))
            for name, cells in rows.items():
                known[name] += cells
    return whole


def read_table(path: Path, spec: TableSpec, tally: Tally) -> RowsByKey:
    """Every cell stays text; column names are in `label_form`."""
    sheets, guessed = _sheets(path, spec.encoding, spec.sheet)
    fitting = {name: lines for name, lines in sheets.items() if _fits(lines, spec)}
    (name, lines), *others = fitting.items() or [max(sheets.items(), key=lambda s: len(s[1]))]
    table = _table(lines, spec, path, tally)
    if differing := [other for other, rows in others if _table(rows, spec, path, Tally()) != table]:
        named = ", ".join(f"'{one}'" for one in (name, *differing))
        remedy = (
            "Choose one with `sheet`, or hide the others. To use all, name each under `tables`."
        )
        raise InputError(f"the sheets {named} each have '{spec.key}', and differ", remedy, path)
    if len(sheets) > 1:
        tally[f"sheets passed over: the table is '{name}' (see `sheet`)"] += len(sheets) - 1
    if guessed:
        tally["tables read as Windows-1252, not being UTF-8"] += 1
        table.guessed = path
    return table


def check_code_page(guessed: Path | None, ours: Iterable[str], theirs: Collection[str]) -> None:
    """Refuses a guess that may be why the ids `ours` and a table's `theirs` found no partner."""
    outlines = {_outline(name): name for name in theirs if not name.isascii()}
    for name in ours if guessed and outlines else ():
        is_foreign = name.encode(_GUESS, "replace").decode(_GUESS) != name
        if not name.isascii() and (is_foreign or _outline(name) in outlines):
            like = outlines.get(_outline(name), next(iter(outlines.values())))
            cause = f"not UTF-8, and read as Windows-1252 it has '{like}' but not '{name}'"
            raise InputError(f"{cause}, so its encoding is in doubt", _NAME_THE_ENCODING, guessed)


def _outline(name: str) -> str:
    """What a wrong code page leaves of it."""
    return re.sub(r"[^\x00-\x7f]+", "?", label_form(name))


def _table(lines: Sequence[str], spec: TableSpec, path: Path, tally: Tally) -> RowsByKey:
    start, delimiter, header = _header(lines, spec, path)
    key = header.index(label_form(spec.key))
    table = RowsByKey({column: defaultdict(list) for column in header})
    for line, raw in table_rows(lines, start, delimiter, len(header), path, tally):
        row = [cell.strip() for cell in raw] + [""] * (len(header) - len(raw))
        extra: list[tuple[str, str]] = []
        if spec.by_value:
            row, extra = _sorted_by_value(row, header, spec)
        if any(row[len(header) :]):
            cause = f"found {len(row)} columns, but {len(header)} are named"
            remedy = f"Put cells that hold {delimiter!r} in double quotes."
            raise InputError(cause, remedy, path, line)
        if row[key]:
            for column, cell in (*zip(header, row, strict=False), *extra):
                table[column][row[key]].append(cell)
        elif any(row):
            tally["table rows left out: no id"] += 1
    return table


def _fits(lines: Sequence[str], spec: TableSpec) -> bool:
    """Whether a sheet has the key; without a header, a cell for each of the `columns`."""
    if spec.columns:
        return any(len(cells_of(line, "\t")) >= len(spec.columns) for line in lines)
    named = (list(map(label_form, cells_of(line, "\t"))) for line in lines[:_HEADER_LINES])
    return any(label_form(spec.key) in names and sum(map(bool, names)) > 1 for names in named)


def first_full_rows(path: Path, encoding: str | None) -> list[list[str]]:
    """For each sheet, the header or else the first row, of a table of which nothing is known."""
    found = [
        _first_full_row(lines[:_HEADER_LINES]) for lines in _sheets(path, encoding)[0].values()
    ]
    if not any(found):
        remedy = "Save it as CSV, with a column of ids and at least one other."
        raise InputError("no row has two columns", remedy, path)
    return list(filter(None, found))


def _first_full_row(lines: Sequence[str]) -> list[str]:
    def rows(delimiter: str) -> list[list[str]]:
        split = ([cell.strip() for cell in cells_of(line, delimiter)] for line in lines)
        return [cells for cells in split if sum(map(bool, cells)) > 1]

    if not (found := max(map(rows, _DELIMITERS), key=len)):
        return []
    ((usual, _),) = Counter(sum(map(bool, cells)) for cells in found).most_common(1)
    return next(cells for cells in found if sum(map(bool, cells)) >= usual)


def _sheets(
    path: Path, encoding: str | None, sheet: str | None = None
) -> tuple[dict[str, list[str]], bool]:
    """The lines of each sheet that is not empty, and whether their code page is a guess."""
    guessed = False
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        sheets = shown_sheets(path, sheet)
    else:
        found = encoding or spreadsheet_encoding(path)
        sheets, guessed = {"": list(read_lines(path, found))}, not encoding and found == _GUESS
    filled = {name: lines for name, lines in sheets.items() if any(map(str.strip, lines))}
    if not filled:
        raise InputError("the table is empty", "Export or copy it again.", path)
    return filled, guessed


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


def _header(lines: Sequence[str], spec: TableSpec, path: Path) -> tuple[int, str, list[str]]:
    """Where the rows begin, their delimiter, and the column names."""
    key = label_form(spec.key)
    if spec.columns:
        names = [label_form(name) for name in spec.columns]
        first = next((line for line in lines if line.strip()), "")
        lacking = {d: len(names) - len(cells_of(first, d)) for d in _DELIMITERS}
        delimiter = min(lacking, key=lambda d: max(lacking[d], 0 if spec.by_value else -lacking[d]))
        candidates = [(0, delimiter, names)]
    else:
        candidates = [
            (number, delimiter, [label_form(cell) for cell in cells_of(line, delimiter)])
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
    if key in widest:
        cause = f"the table has no column besides '{spec.key}'"
        raise InputError(cause, "Separate its columns by tabs, semicolons or commas.", path)
    remedy = f"{suggestion(key, widest)} A table without a header needs `columns`."
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        remedy += " `sheet` chooses another sheet."
    raise InputError(f"no header has the column '{spec.key}'", remedy, path)
