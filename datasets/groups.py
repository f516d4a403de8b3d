"""Group, author and document of each sentence, from comments or a joined table."""

import dataclasses
from collections import Counter
from collections.abc import Sequence

from ..infra.errors import InputError
from ..infra.settings import suggestion
from .sentence import Sentence, Tally
from .tables import Table
from .treebank_spec import ALL, GENERIC, TreebankSpec, label_form

MAX_GROUPS = 50
_UNLABELLED = frozenset({"", "-", "_", "na", "n/a"})
_CONFLICT = "\0conflict"


def label_sentences(
    sentences: Sequence[Sentence], spec: TreebankSpec, table: Table | None, tally: Tally
) -> tuple[list[Sentence | None], tuple[str, ...]]:
    """The sentences with their labels (None for one left out), and the names of the groups."""
    attributes = _Attributes(sentences, spec, table)
    nothing: list[str | None] = [None] * len(sentences)
    documents = nothing
    if spec.document != "document" or attributes.has("document"):
        documents = attributes.values(spec.document)
    authors = attributes.values(spec.author) if spec.author else nothing
    labels = attributes.values(spec.group) if spec.group else nothing
    group_of = _group_names(spec, labels) if spec.group else {}

    labelled: list[Sentence | None] = []
    for sentence, label, author, document in zip(
        sentences, labels, authors, documents, strict=True
    ):
        fault = None
        if _CONFLICT in (label, author, document):
            fault = "the table gives two different labels"
        elif spec.group and label is None:
            fault = "no group label"
        elif label is not None and label_form(label) not in group_of:
            fault = f"the label '{label}' is not in `groups`"
        if fault:
            tally[f"sentences left out: {fault}"] += 1
            labelled.append(None)
            continue
        group = None if label is None else group_of[label_form(label)]
        labelled.append(
            dataclasses.replace(sentence, group=group, author=author, document=document)
        )
    return labelled, tuple(dict.fromkeys(group_of.values()))


def _group_names(spec: TreebankSpec, labels: Sequence[str | None]) -> dict[str, str]:
    """From each label, in `label_form`, to its group."""
    spellings = Counter(label for label in labels if label not in (None, _CONFLICT))
    found: dict[str, str] = {}
    for label, _ in spellings.most_common():
        found.setdefault(label_form(str(label)), str(label))
    listed = ", ".join(f"'{label}'" for label in list(found.values())[:10]) or "none"
    if spec.groups:
        for name, values in spec.groups.items():
            if not any(label_form(value) in found for value in values):
                cause = f"no sentence belongs to group '{name}'"
                raise InputError(cause, f"The values of '{spec.group}' are: {listed}.")
        return {label_form(v): name for name, values in spec.groups.items() for v in values}
    if not 2 <= len(found) <= MAX_GROUPS or {ALL, GENERIC} & set(found):
        cause = f"'{spec.group}' has {len(found)} value(s) ({listed}), which make no groups"
        remedy = f"Name 2 to {MAX_GROUPS} groups in `groups`, other than {ALL} and {GENERIC}."
        raise InputError(cause, remedy)
    return dict(sorted(found.items()))


class _Attributes:
    """Looks a key up for all sentences: in the table if it has that column, else in comments."""

    def __init__(
        self, sentences: Sequence[Sentence], spec: TreebankSpec, table: Table | None
    ) -> None:
        self._sentences = sentences
        self._spec = spec
        self._table = table or {}
        self._keys = dict.fromkeys(key for sentence in sentences for key in sentence.attributes)

    def has(self, key: str) -> bool:
        return key in self._keys or label_form(key) in self._table

    def values(self, key: str) -> list[str | None]:
        column = self._table.get(label_form(key))
        join = self._spec.table
        if column is None or join is None or label_form(key) == label_form(join.key):
            return self._comments(key) if column is None or key in self._keys else self._ids()
        # One spelling for each value, or an author could stand in both train and test.
        spellings: dict[str, str] = {}
        agreed: dict[str | None, str | None] = {None: None}
        ids = self._ids()
        for name, rows in self._rows(ids).items():
            value = _agreed([cell for row in rows for cell in column.get(row, [])])
            agreed[name] = value and spellings.setdefault(label_form(value), value)
        return [agreed[name] for name in ids]

    def _rows(self, ids: Sequence[str | None]) -> dict[str, list[str]]:
        """The table's ids for each of ours: the same one, and unclaimed ones in `label_form`."""
        assert self._spec.table is not None
        theirs = self._table[label_form(self._spec.table.key)]
        rows = {name: [name] if name in theirs else [] for name in ids if name is not None}
        unclaimed: dict[str, list[str]] = {}
        for name in theirs:
            if name not in rows:
                unclaimed.setdefault(label_form(name), []).append(name)
        return {name: own + unclaimed.get(label_form(name), []) for name, own in rows.items()}

    def _ids(self) -> list[str | None]:
        spec, join = self._spec, self._spec.table
        assert join is not None
        aliases = {"sentence": "sent_id", "document": spec.document, "author": spec.author}
        ids = self._comments(aliases.get(join.on) or join.on)
        rows = self._table[label_form(join.key)]
        if not rows:
            raise InputError("the table has no rows", "Export or copy it again.", join.file)
        if not any(self._rows(ids).values()):
            ours, theirs = next(filter(None, ids), ""), next(iter(rows), "")
            cause = (
                f"the table matches no sentence: its '{join.key}' looks like '{theirs}', "
                f"and the sentences' '{join.on}' like '{ours}'"
            )
            raise InputError(cause, "Correct `table.key` or `table.on`.", join.file)
        return ids

    def _comments(self, key: str) -> list[str | None]:
        """A key that stands only on the first sentences of documents holds for all of each."""
        if key not in self._keys:
            known = [*self._keys, *self._table]
            raise InputError(f"no sentence has the attribute '{key}'", suggestion(key, known))
        own = [sentence.attributes.get(key) for sentence in self._sentences]
        documents = [(s.file, s.attributes.get("document")) for s in self._sentences]
        first: dict[object, int] = {}
        openers = [first.setdefault(document, place) for place, document in enumerate(documents)]
        if all(value is None or openers[place] == place for place, value in enumerate(own)):
            own = [own[opener] for opener in openers]
        return [None if value is None else _agreed([value]) for value in own]


def _agreed(values: Sequence[str]) -> str | None:
    forms = {label_form(value): value for value in values if label_form(value) not in _UNLABELLED}
    return _CONFLICT if len(forms) > 1 else next(iter(forms.values()), None)
