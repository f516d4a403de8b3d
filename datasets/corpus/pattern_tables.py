"""A table from text files of any kind, such as TEI headers, by regular expressions."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ...infra.errors import InputError
from ..sentence import Tally
from ..text import file_stem, read_lines
from .spec import FILE_COLUMN, TableSpec, label_form


def matched_columns(
    paths: Sequence[Path], spec: TableSpec, tally: Tally
) -> dict[str, dict[str, list[str]]]:
    """Column, then id, then values. Each match is a row: its named groups, and its file's name."""
    patterns = [re.compile(pattern, re.MULTILINE) for pattern in spec.pattern]
    names = [FILE_COLUMN, *(name for pattern in patterns for name in pattern.groupindex)]
    table: dict[str, dict[str, list[str]]] = {label_form(n): defaultdict(list) for n in names}
    unmatched = dict.fromkeys(patterns, 0)
    for path in paths:
        text = "\n".join(read_lines(path, spec.encoding))
        for pattern in patterns:
            matches = [match.groupdict("") for match in pattern.finditer(text)]
            unmatched[pattern] += not matches
            for match in matches:
                row = {label_form(name): " ".join(cell.split()) for name, cell in match.items()}
                row[FILE_COLUMN] = file_stem(path.name)
                if not (key := row[label_form(spec.key)]):
                    tally["table rows left out: no id"] += 1
                    continue
                for column, cell in row.items():
                    table[column][key].append(cell)
    for pattern, count in unmatched.items():
        columns = ", ".join(f"'{name}'" for name in pattern.groupindex)
        if count == len(paths):
            cause = f"the pattern for {columns} matches nothing in {count:,} file(s), such as this"
            raise InputError(cause, "Correct the table's `pattern` or `file`.", paths[0])
        tally[f"files in which the pattern for {columns} matches nothing"] += count
    return table
