"""Groups, a unit to split by and a balance method with which a corpus can be run."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ....datasets.corpus.attributes import Attributes, Join, value_counts
from ....datasets.corpus.groups import MAX_GROUPS
from ....datasets.corpus.spec import ALL, GENERIC, PARTS, TreebankSpec, label_form
from ....datasets.corpus.treebank import Read, Treebank, labelled_treebank
from ....datasets.sampling.balance import Balance
from ....datasets.sampling.splits import Split, make_splits
from ....datasets.sentence import Tally
from ....datasets.units import SplitBy
from ....infra.errors import InputError

_AUTHOR = re.compile(r"(?i)(.*::)?((author|speaker|writer)([ _.-]?(id|name))?|name)")
GENDER = re.compile(r"(?i)(.*[ _.:-])?(gender|sex)")
_SEXES = {
    "female": {"f", "fem", "female", "woman", "women"},
    "male": {"m", "masc", "male", "man", "men"},
}
_LEAST_SHARE = 0.1
"""Balancing cuts all groups to the smallest, so a smaller share of the largest makes no group."""
_LEAST_MATCHED = 0.25
"""Length matching must keep this share of the training sentences that sampling keeps."""


@dataclass(frozen=True)
class Draft:
    treebank: Treebank
    balance: Balance
    split: Split
    notes: list[str]


def groupable(spec: TreebankSpec, attributes: Attributes) -> dict[str, Counter[str]]:
    """The attributes with few values that recur, and the sentences of each value."""
    units = {"sent_id", "newdoc id", spec.document, spec.author, "file" if spec.train else None}
    names = [name for name in attributes.names() if name not in units]
    counts = {name: value_counts(attributes.values(name)) for name in names}
    return {
        name: found
        for name, found in counts.items()
        if 2 <= len(found) <= min(MAX_GROUPS, found.total() // len(PARTS))
    }


def gender_attribute(candidates: Mapping[str, Counter[str]]) -> str | None:
    return next(filter(GENDER.fullmatch, candidates), None)


def with_units(spec: TreebankSpec, attributes: Attributes) -> TreebankSpec:
    """Names the attributes that seem to identify authors and documents."""
    named = [name for name in attributes.names() if _AUTHOR.fullmatch(name)]
    reach = {name: value_counts(attributes.values(name)).total() for name in named}
    files = attributes.values("file")
    author = max(reach, key=reach.__getitem__, default=None)
    if spec.table and spec.table.on == "author":  # which means whatever `author` names
        spec = dataclasses.replace(spec, author="author")
    elif author is not None and 2 * reach[author] > len(files):
        spec = dataclasses.replace(spec, author=author)
    if not attributes.has("document") and len(set(files)) > len(PARTS):
        spec = dataclasses.replace(spec, document="file")
    return spec


def find_design(
    name: str,
    spec: TreebankSpec,
    pairs: Read,
    joins: Sequence[Join],
    attributes: Attributes,
    tally: Tally,
) -> Draft:
    """The first that can be split and balanced: the widest unit, then the most groups."""
    notes: list[str] = []
    failure = InputError("no two values have enough sentences to be groups", "Choose another.")
    for unit, units in _units(spec, pairs, attributes):
        before = failure
        for groups, left_out in _groupings(spec, attributes, units):
            trying = dataclasses.replace(spec, groups=groups, split_by=unit)
            try:
                treebank = labelled_treebank(name, trying, pairs, joins, tally.copy())
                balance, split = _balanced(treebank)
            except InputError as error:
                failure = error
                continue
            if balance == "random":
                left_out.append("Few sentence lengths occur in all groups, so balance is random.")
            return Draft(treebank, balance, split, notes + left_out)
        cause = f"too few {unit}s in each group" if failure is before else failure.cause
        notes.append(f"Not split by {unit}: {cause}. One {unit} may be in both train and test.")
    raise InputError(failure.cause, "Add data, or choose another --group.")


def _units(
    spec: TreebankSpec, pairs: Read, attributes: Attributes
) -> Iterator[tuple[SplitBy | None, Sequence[object]]]:
    """Each way to split, widest first, with the unit of every sentence."""
    if spec.train:
        yield None, [part for part, _ in pairs]
        return
    if spec.author:
        yield "author", attributes.values(spec.author)
    if attributes.has(spec.document):
        documents = attributes.values(spec.document)
        if 2 * value_counts(documents).total() > len(pairs):
            yield "document", documents
    yield "sentence", range(len(pairs))


def _groupings(
    spec: TreebankSpec, attributes: Attributes, units: Sequence[object]
) -> Iterator[tuple[dict[str, tuple[str, ...]], list[str]]]:
    """The groups that could fill three parts, then ever fewer, with a note on the rest."""
    if spec.group is None:
        yield {}, []
        return
    labels = attributes.values(spec.group)
    counts = value_counts(labels)
    if not 2 <= len(counts) <= MAX_GROUPS:
        cause = f"'{spec.group}' has {len(counts):,} value(s), and groups need 2 to {MAX_GROUPS}"
        raise InputError(cause, "Choose another --group; without one, init lists those that fit.")
    groups = _named_groups(counts)
    group_of = {label_form(value): name for name, values in groups.items() for value in values}
    members: dict[str | None, set[object]] = {}
    for label, unit in set(zip(labels, units, strict=True)):
        members.setdefault(group_of.get(label_form(label or "")), set()).add(unit)
    sizes = Counter({name: sum(counts[v] for v in values) for name, values in groups.items()})
    kept = [name for name, _ in sizes.most_common() if len(members[name] - {None}) >= len(PARTS)]
    kept = [
        name for name in kept if name in kept[:2] or sizes[name] >= _LEAST_SHARE * sizes[kept[0]]
    ]
    while len(kept) >= 2:
        rest = ", ".join(f"'{name}'" for name in groups if name not in kept)
        note = f"Too small or too narrow to split and balance, so in no group: {rest}."
        yield {name: groups[name] for name in sorted(kept)}, [note] if rest else []
        kept.pop()


def _named_groups(counts: Counter[str]) -> dict[str, tuple[str, ...]]:
    """One per value, except that the usual spellings of two sexes become `female` and `male`."""
    groups = {
        sex: tuple(v for v in counts if label_form(v) in known) for sex, known in _SEXES.items()
    }
    if not all(groups.values()):
        groups = {}
    taken = {value for values in groups.values() for value in values}
    for value in counts:
        if value not in taken:
            groups[f"{value} (group)" if label_form(value) in (ALL, GENERIC) else value] = (value,)
    return groups


def _balanced(treebank: Treebank) -> tuple[Balance, Split]:
    if not treebank.groups:
        return "none", make_splits(treebank, "none", 1)[0]
    (sampled,) = make_splits(treebank, "random", 1)
    try:
        (matched,) = make_splits(treebank, "length-matched", 1)
    except InputError:
        return "random", sampled
    if len(matched.train[ALL]) < _LEAST_MATCHED * len(sampled.train[ALL]):
        return "random", sampled
    return "length-matched", matched
