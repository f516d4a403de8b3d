"""What is known about each sentence, from its comments and from joined tables."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ...infra.errors import InputError
from ...infra.settings import suggestion
from ..sentence import Sentence, Tally
from ..spelling import composed
from .ranges import number
from .spec import TableSpec, TreebankSpec, is_label, label_form
from .tables import RowsByKey, check_code_page, stacked

CONFLICT = "\0conflict"
"""The value of a sentence for which a table gives two."""

Values = list[str | None]
"""One for each sentence; None where it has none."""


class Join(NamedTuple):
    setting: str
    """Where the study names the table: `table` or `tables.NAME`."""
    spec: TableSpec
    table: RowsByKey


class Attributes:
    """Looks a key up for all sentences: in the last table with that column and a row for the
    sentence. A key that no table has is looked up in comments."""

    def __init__(
        self, sentences: Sequence[Sentence], spec: TreebankSpec, joins: Sequence[Join] = ()
    ) -> None:
        joins = _stacked(joins)
        self._sentences = sentences
        self._aliases = {"sentence": "sent_id", "document": spec.document, "author": spec.author}
        self._differences = spec.differences
        self._joins = joins
        self._join = joins[-1] if joins else None
        self._earlier = Attributes(sentences, spec, joins[:-1]) if joins else None
        self._keys = {} if joins else dict.fromkeys(k for s in sentences for k in s.attributes)

    def names(self) -> list[str]:
        if self._join is None or self._earlier is None:
            return list(self._keys | self._differences)
        earlier = [n for n in self._earlier.names() if label_form(n) not in self._join.table]
        return earlier + [column for column in self._join.table if column]

    def has(self, key: str) -> bool:
        if self._join is None or self._earlier is None:
            return key in self._keys or key in self._differences
        return label_form(key) in self._join.table or self._earlier.has(key)

    def values(self, key: str) -> Values:
        if not self.has(key):
            raise InputError(
                f"no sentence has the attribute '{key}'", suggestion(key, self.names())
            )
        if key in self._differences:
            return list(map(_difference, *map(self.values, self._differences[key])))
        join, earlier = self._join, self._earlier
        if join is None or earlier is None:
            return self._comments(key)
        column = join.table.get(label_form(key))
        is_key = label_form(key) == label_form(join.spec.key)
        if column is None or (is_key and earlier.has(key)):
            return earlier.values(key)
        ids = earlier.values(self._aliases.get(join.spec.on) or join.spec.on)
        guessed = next(filter(None, (one.table.guessed for one in reversed(self._joins))), None)
        rows = _rows(join, ids, guessed)
        if is_key:
            return ids
        agreed: dict[str | None, str | None] = {None: None, CONFLICT: CONFLICT}
        for name, own in rows.items():
            agreed[name] = _agreed([cell for row in own for cell in column.get(row, [])])
        found = [agreed[name] for name in ids]
        if any(label_form(key) in one.table for one in self._joins[:-1]):
            in_turn = zip(ids, found, earlier.values(key), strict=True)
            found = [value if rows.get(name or "") else before for name, value, before in in_turn]
        # One spelling for each value, or an author could stand in both train and test.
        spellings: dict[str, str] = {}
        spelt = {v: v and spellings.setdefault(label_form(v), v) for v in dict.fromkeys(found)}
        return [spelt[value] for value in found]

    def _comments(self, key: str) -> Values:
        """A key that stands only on the first sentences of documents holds for all of each."""
        own = [sentence.attributes.get(key) for sentence in self._sentences]
        documents = [(s.file, s.attributes.get("document")) for s in self._sentences]
        first: dict[object, int] = {}
        openers = [first.setdefault(document, place) for place, document in enumerate(documents)]
        if all(value is None or openers[place] == place for place, value in enumerate(own)):
            own = [own[opener] for opener in openers]
        agreed = {value: None if value is None else _agreed([value]) for value in set(own)}
        return [agreed[value] for value in own]


def with_derived(sentences: Sequence[Sentence], spec: TreebankSpec, tally: Tally) -> list[Sentence]:
    """The sentences with the attributes of `derive`; a rule may draw on those before it.

    A difference may draw on tables too, so `Attributes` works it out.
    """
    for name, rule in spec.derive.items():
        if name in spec.differences:
            continue
        sources = Attributes(sentences, spec).values(rule["from"])
        pattern = re.compile(rule["pattern"])
        matches = (pattern.search(source) if source else None for source in sources)
        values = [(match and match[pattern.groups]) or "" for match in matches]
        if not any(values):
            example = next(filter(None, sources), "")
            cause = f"`derive.{name}` matches no sentence: '{rule['from']}' looks like '{example}'"
            raise InputError(cause, "Correct its `pattern`.")
        tally[f"sentences without '{name}': its pattern does not match"] += values.count("")
        sentences = [
            dataclasses.replace(sentence, attributes={**sentence.attributes, name: value})
            for sentence, value in zip(sentences, values, strict=True)
        ]
    return list(sentences)


def _difference(first: str | None, second: str | None) -> str | None:
    """Where one is no number, the label shows both, so that the tally can."""
    if first is None or second is None:
        return None
    if CONFLICT in (first, second):
        return CONFLICT
    a, b = number(first), number(second)
    return f"{first} minus {second}" if a is None or b is None else f"{(a - b).normalize():f}"


def value_counts(values: Iterable[str | None]) -> Counter[str]:
    """The sentences of each value, which is spelt as it most often is."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for value, count in Counter(values).most_common():
        if value is not None and value != CONFLICT:
            counts[spellings.setdefault(label_form(value), value)] += count
    return counts


def _stacked(joins: Sequence[Join]) -> list[Join]:
    """Tables that follow each other and say the same of the same ids, as one a sitting does, are
    one table."""
    whole = list(joins[:1])
    for join in joins[1:]:
        last, key = whole[-1], label_form(join.spec.key)
        first_key = label_form(last.spec.key)
        if join.spec.on == last.spec.on and (join.table.keys() & last.table.keys()) - {
            key,
            first_key,
            "",
        }:
            rows = RowsByKey(join.table | {first_key: join.table[key]})
            rows.guessed = join.table.guessed
            whole[-1] = last._replace(table=stacked([last.table, rows]))
        else:
            whole.append(join)
    return whole


def _rows(join: Join, ids: Values, guessed: Path | None) -> dict[str, list[str]]:
    """The table's ids for each of ours: the same one, and unclaimed ones in `label_form`."""
    theirs = join.table[label_form(join.spec.key)]
    if not theirs:
        raise InputError("the table has no rows", "Export or copy it again.", join.spec.file)
    ours = dict.fromkeys(name for name in ids if name is not None and name != CONFLICT)
    unclaimed: dict[str, list[str]] = {}
    for name in theirs:
        if name not in ours:
            unclaimed.setdefault(label_form(name), []).append(name)
    rows = {
        name: ([name] if name in theirs else []) + unclaimed.get(label_form(name), [])
        for name in ours
    }
    claimed = {row for own in rows.values() for row in own}
    lost = (name for name, own in rows.items() if not own)
    check_code_page(guessed, lost, [name for name in theirs if name not in claimed])
    if not any(rows.values()):
        cause = (
            f"the table matches no sentence: its '{join.spec.key}' looks like "
            f"'{next(iter(theirs))}', and the sentences' '{join.spec.on}' like "
            f"'{next(iter(ours), '')}'"
        )
        remedy = (
            f"Correct `{join.setting}.key` or `{join.setting}.on`: "
            "they must name a column and an attribute that hold the same ids."
        )
        raise InputError(cause, remedy, join.spec.file)
    return rows


def _agreed(values: Sequence[str]) -> str | None:
    forms = {label_form(value): value for value in values if is_label(value)}
    return CONFLICT if len(forms) > 1 else next(map(composed, forms.values()), None)
