"""Finds which column of a table matches which attribute of the sentences."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ....datasets.corpus.attributes import Attributes, Join, value_counts
from ....datasets.corpus.spec import TableSpec, label_form
from ....datasets.corpus.tables import check_code_page, first_full_rows, read_tables, table_files
from ....datasets.sentence import Tally
from ....infra.errors import InputError
from .design import GENDER

_WORDS = ("text", "sentence")
"""Comments that hold the sentence itself."""


class GivenTables(NamedTuple):
    """What `init` was given with --table."""

    patterns: Sequence[Path]
    encoding: str | None

    @property
    def files(self) -> list[Path]:
        return [path for pattern in self.patterns for path in table_files(pattern)]


def find_joins(tables: GivenTables, attributes: Attributes, tally: Tally) -> list[Join]:
    """One for each table or glob."""
    joins: list[Join] = []
    for number, pattern in enumerate(tables.patterns, 1):
        files = table_files(pattern)
        spec = _find_spec(files, TableSpec(str(pattern), "", encoding=tables.encoding), attributes)
        setting = f"tables.table{number}" if tables.patterns[1:] else "table"
        joins.append(Join(setting, spec, read_tables(files, spec, tally)))
    return joins


def _find_spec(files: Sequence[Path], given: TableSpec, attributes: Attributes) -> TableSpec:
    """Of the pairs that reach most sentences, the one that tells most of them apart."""
    ids, path, specs = _possible_ids(attributes), files[0], []
    for first in first_full_rows(path, given.encoding):
        numbered = tuple(f"column{number}" for number in range(1, len(first) + 1))
        has_header = not any(label_form(cell) in found for cell in first for found in ids.values())
        specs += [
            dataclasses.replace(given, key=key, columns=() if has_header else numbered)
            for key in filter(None, first if has_header else numbered)
        ]
    pairs, examples, errors = [], [], []
    for spec in specs:
        try:
            table = read_tables(files, spec, Tally())
        except InputError as error:  # of a column that may not be the key
            errors.append(error)
            continue
        theirs = table[label_form(spec.key)]
        examples += [f"'{spec.key}' like '{name}'" for name in list(theirs)[:1]]
        forms = set(map(label_form, theirs))
        for on, ours in ids.items():
            matched = [ours[form] for form in forms & ours.keys()]
            if len(matched) > 1 - (len(theirs) == 1):
                pairs.append((sum(matched), len(matched), dataclasses.replace(spec, on=on)))
            try:
                check_code_page(table.guessed, ours, theirs)
            except InputError as error:
                errors.append(error)
    if errors and not pairs:
        raise errors[0]
    if not pairs:
        ours_like = ", ".join(f"'{on}' like '{next(iter(found))}'" for on, found in ids.items())
        cause = (
            f"no column matches the sentences: the table has {', '.join(examples) or 'no rows'}, "
            f"and the sentences have {ours_like or 'no ids'}"
        )
        raise InputError(cause, "Add a column of ids as the corpus writes them.", path)
    most = max(reached for reached, _, _ in pairs)
    _, _, spec = max(
        (pair for pair in pairs if 2 * pair[0] >= most), key=lambda pair: (pair[1], pair[0])
    )
    return spec


def _possible_ids(attributes: Attributes) -> dict[str, Counter[str]]:
    """For each attribute, the sentences of each value in `label_form`."""
    ids = {}
    for name in attributes.names():
        counts = value_counts(attributes.values(name))
        # Trees without an id are numbered anew in each file, which identifies nothing.
        renumbered = name == "sent_id" and 2 * len(counts) <= counts.total()
        if len(counts) > 1 and not (renumbered or name in _WORDS or GENDER.fullmatch(name)):
            ids[name] = Counter({label_form(value): n for value, n in counts.items()})
    return ids
