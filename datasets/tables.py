"""Tables of authors, documents or sentences, as spreadsheets save them."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..infra.errors import InputError
from ..infra.settings import suggestion
from .sentence import Tally
from .text import WrongEncoding, read_lines
from .treebank_spec import TableSpec, label_form

Table = dict[str, dict[str, list[str]]]
"""Column, then id, then the values that the id's rows give."""

_DELIMITERS = "\t;,|"
_HEADER_LINES = 50


def read_table(path: Path, spec: TableSpec, tally: Tally) -> Table:
    """Every cell stays text; column names are in `label_form`."""
    try:
        lines = list(read_lines(path, spec.encoding))
    except WrongEncoding:
        if spec.encoding is not None:
            raise
        lines = list(read_lines(path, "cp1252"))
        tally["tables read as Windows-1252, not being UTF-8"] += 1
    if not any(map(str.strip, lines)):
        raise InputError("the table is empty", "Export or copy it again.", path)
    start, delimiter, header = _header(lines, spec, path)
    key = header.index(label_form(spec.key))
    table: Table = {column: defaultdict(list) for column in header}
    rows = (line + "\n" for line in lines[start:])
    reader = csv.reader(rows, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for raw in reader:
            row = [cell.strip() for cell in raw] + [""] * (len(header) - len(raw))
            if any(row[len(header) :]):
                cause = f"found {len(row)} columns, but {len(header)} are named"
                remedy = f"Put cells that hold {delimiter!r} in double quotes."
                raise InputError(cause, remedy, path, start + reader.line_num)
            if row[key]:
                for column, cell in zip(header, row, strict=False):
                    table[column][row[key]].append(cell)
            elif any(row):
                tally["table rows left out: no id"] += 1
    except csv.Error as error:
        remedy = "Check the double quotes on or above this line."
        raise InputError(f"not a table ({error})", remedy, path, start + reader.line_num) from None
    return table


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
        delimiter = min(_DELIMITERS, key=lambda d: abs(len(_cells(first, d)) - len(names)))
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
    raise InputError(f"no header has the column '{spec.key}'", remedy, path)
