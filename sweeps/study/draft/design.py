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
from ....datasets.sampling.linking import unit_key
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
_LEAST_DESCRIBED = 0.9
"""Where groups are only described, a split by author must keep this share of their sentences."""


@dataclass(frozen=True)
class Draft:
    treebank: Treebank
    balance: Balance
    split: Split
    """Under halves, that of the first half."""
    notes: list[str]
    halves: bool = False
    tests_groups: bool = True
    """False where the groups have too few authors or documents for any test between them."""


def groupable(spec: TreebankSpec, attributes: Attributes) -> dict[str, Counter[str]]:
    """The attributes with few values that recur, and the sentences of each value."""
    units = {"sent_id", "newdoc id", spec.document, spec.author, "file" if spec.test else None}
    names = [name for name in attributes.names() if name not in units]
    counts = {name: value_counts(attributes.values(name)) for name in names}
    return {
        name: found
        for name, found in counts.items()
        if 2 <= len(found) <= min(MAX_GROUPS, found.total() // len(PARTS))
    }


def gender_attribute(candidates: Mapping[str, Counter[str]]) -> str | None:
    return next(filter(GENDER.fullmatch, candidates), None)


def author_attributes(attributes: Attributes) -> list[str]:
    return [name for name in attributes.names() if _AUTHOR.fullmatch(name)]


def with_units(spec: TreebankSpec, attributes: Attributes) -> TreebankSpec:
    """Names the attributes that seem to identify authors and documents."""
    named = author_attributes(attributes)
    counts = {name: value_counts(attributes.values(name)) for name in named}
    files = attributes.values("file")
    # Of two that as many sentences have, the coarser is likely to name roles, not people.
    author = max(counts, key=lambda name: (counts[name].total(), len(counts[name])), default=None)
    if spec.table and spec.table.on == "author":  # which means whatever `author` names
        spec = dataclasses.replace(spec, author="author")
    elif author is not None and 2 * counts[author].total() > len(files):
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
    least_tested: int = 0,
    balanced: bool = True,
) -> Draft:
    """The first that can be split and balanced: the widest unit, then the most groups.

    A split by author or document must leave `least_tested` of them to test on.
    """
    notes: list[str] = []
    failure = InputError("no two values have enough sentences to be groups", "Choose another.")
    for unit, units in _units(spec, pairs, attributes):
        before = failure
        for groups, left_out in _groupings(spec, attributes, units):
            trying = dataclasses.replace(spec, groups=groups, split_by=unit)
            try:
                treebank = labelled_treebank(name, trying, pairs, joins, tally.copy())
                balance, split = _split(treebank, balanced)
            except InputError as error:
                failure = error
                continue
            if unit in ("author", "document") and tested_units(split) < least_tested:
                failure = InputError(f"too few {unit}s to test on", "Add data.")
                break
            if unit == "author" and not balanced and _leaves_out_many(treebank, attributes):
                break
            if balance == "random":
                left_out.append("Few sentence lengths occur in all groups, so balance is random.")
            return Draft(treebank, balance, split, notes + left_out)
        cause = f"too few {unit}s in each group" if failure is before else failure.cause
        notes.append(f"Not split by {unit}: {cause}. One {unit} may be in both train and test.")
    raise InputError(failure.cause, f"Add data{', or choose another --group' * bool(spec.group)}.")


def _leaves_out_many(treebank: Treebank, attributes: Attributes) -> bool:
    labelled = value_counts(attributes.values(treebank.spec.group or "file")).total()
    return len(treebank.sentences) < _LEAST_DESCRIBED * labelled


def tested_units(split: Split) -> int:
    return len(set(map(unit_key, split.test[ALL])))


def _units(
    spec: TreebankSpec, pairs: Read, attributes: Attributes
) -> Iterator[tuple[SplitBy | None, Sequence[object]]]:
    """Each way to split, widest first, with the unit of every sentence."""
    if spec.test:
        yield None, [part for part, _ in pairs]
        return
    yield from known_units(spec, attributes)
    yield "sentence", range(len(pairs))


def known_units(
    spec: TreebankSpec, attributes: Attributes
) -> Iterator[tuple[SplitBy, Sequence[object]]]:
    """The author and the document of every sentence, where most sentences have them."""
    if spec.author:
        yield "author", attributes.values(spec.author)
    if attributes.has(spec.document):
        documents = attributes.values(spec.document)
        if 2 * value_counts(documents).total() > len(documents):
            yield "document", documents


def _groupings(
    spec: TreebankSpec, attributes: Attributes, units: Sequence[object]
) -> Iterator[tuple[dict[str, tuple[str, ...]], list[str]]]:
    """The groups that could fill three parts, then ever fewer, with a note on the rest."""
    if spec.group is None:
        yield {}, []
        return
    labels = attributes.values(spec.group)
    counts = value_counts(labels)
    groups = named_groups(spec.group, counts)
    group_of = {label_form(value): name for name, values in groups.items() for value in values}
    members: dict[str | None, set[object]] = {}
    for label, unit in set(zip(labels, units, strict=True)):
        members.setdefault(group_of.get(label_form(label or "")), set()).add(unit)
    sizes = Counter({name: sum(counts[v] for v in values) for name, values in groups.items()})
    least = sum(bool(getattr(spec, part)) for part in PARTS) or len(PARTS)
    kept = large_enough({n: size for n, size in sizes.items() if len(members[n] - {None}) >= least})
    while len(kept) >= 2:
        rest = ", ".join(f"'{name}'" for name in groups if name not in kept)
        note = f"Too small or too narrow to split and balance, so in no group: {rest}."
        yield {name: groups[name] for name in sorted(kept)}, [note] if rest else []
        kept.pop()


def large_enough(sizes: Mapping[str, int]) -> list[str]:
    """Largest first: the first two groups, and those that are not dwarfed by the largest."""
    names = [name for name, _ in Counter(sizes).most_common()]
    return [n for n in names if n in names[:2] or sizes[n] >= _LEAST_SHARE * sizes[names[0]]]


def named_groups(attribute: str, counts: Counter[str]) -> dict[str, tuple[str, ...]]:
    """One per value, except that the usual spellings of two sexes become `female` and `male`."""
    if not 2 <= len(counts) <= MAX_GROUPS:
        cause = f"'{attribute}' has {len(counts):,} value(s), and groups need 2 to {MAX_GROUPS}"
        raise InputError(cause, "Choose another --group; without one, init lists those that fit.")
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


def _split(treebank: Treebank, balanced: bool) -> tuple[Balance, Split]:
    if not (treebank.groups and balanced):
        return "none", make_splits(treebank, "none", 1)[0]
    (sampled,) = make_splits(treebank, "random", 1)
    try:
        (matched,) = make_splits(treebank, "length-matched", 1)
    except InputError:
        return "random", sampled
    if len(matched.train[ALL]) < _LEAST_MATCHED * len(sampled.train[ALL]):
        return "random", sampled
    return "length-matched", matched
