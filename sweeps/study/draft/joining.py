"""Finds which column of a table matches which attribute of the sentences."""

import dataclasses
from collections import Counter
from pathlib import Path

from ....datasets.corpus.attributes import Attributes, Join, value_counts
from ....datasets.corpus.spec import TableSpec, label_form
from ....datasets.corpus.tables import first_full_row, read_table
from ....datasets.sentence import Tally
from ....infra.errors import InputError
from .design import GENDER

_WORDS = ("text", "sentence")
"""Comments that hold the sentence itself."""


def find_join(path: Path, attributes: Attributes, tally: Tally) -> Join:
    """Of the pairs that reach most sentences, the one that tells most of them apart."""
    ids = _possible_ids(attributes)
    first = first_full_row(path)
    numbered = tuple(f"column{number}" for number in range(1, len(first) + 1))
    has_header = not any(label_form(cell) in found for cell in first for found in ids.values())
    specs = [
        TableSpec(str(path), key, columns=() if has_header else numbered)
        for key in filter(None, first if has_header else numbered)
    ]
    pairs, examples = [], []
    for spec in specs:
        theirs = read_table(path, spec, Tally())[label_form(spec.key)]
        examples += [f"'{spec.key}' like '{name}'" for name in list(theirs)[:1]]
        forms = set(map(label_form, theirs))
        for on, ours in ids.items():
            matched = [ours[form] for form in forms & ours.keys()]
            if len(matched) > 1:
                pairs.append((sum(matched), len(matched), dataclasses.replace(spec, on=on)))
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
    return Join("table", spec, read_table(path, spec, tally))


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
