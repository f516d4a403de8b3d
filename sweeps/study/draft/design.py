"""Groups, and a unit to split by, with which a corpus can be run."""

import dataclasses
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ....datasets.corpus.attributes import Attributes, Join, value_counts
from ....datasets.corpus.authors import with_author
from ....datasets.corpus.groups import MAX_GROUPS
from ....datasets.corpus.spec import ALL, GENERIC, PARTS, TreebankSpec, label_form
from ....datasets.corpus.treebank import Read, Treebank, labelled_treebank
from ....datasets.sampling.balance import Balance
from ....datasets.sampling.splits import Split, make_splits
from ....datasets.sentence import Sentence, Tally
from ....datasets.units import SplitBy
from ....infra.errors import InputError
from ....stats.inference.units import units_of

GENDER = re.compile(r"(?i)(.*[ _.:-])?(gender|sex)")
_SEXES = {
    "female": {"f", "fem", "female", "woman", "women"},
    "male": {"m", "masc", "male", "man", "men"},
}
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_MOST_CODES = 10
"""Up to so many numbers may be codes for categories, so each keeps a group of its own."""
_LEAST_SHARE = 0.1
"""Balancing cuts all groups to the smallest, so a smaller share of the largest makes no group."""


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


def with_units(spec: TreebankSpec, attributes: Attributes) -> TreebankSpec:
    """Names the attributes that seem to identify authors and documents."""
    spec = with_author(spec, attributes)
    if not attributes.has("document") and len(set(attributes.values("file"))) > len(PARTS):
        spec = dataclasses.replace(spec, document="file")
    return spec


def find_split(
    name: str,
    spec: TreebankSpec,
    pairs: Read,
    joins: Sequence[Join],
    attributes: Attributes,
    tally: Tally,
    finer: bool,
) -> Draft:
    """By the widest unit, with the most groups that allow it. They are described, not tested.

    With `finer`, a corpus whose authors or documents cannot fill three parts is split all the same.
    """
    notes: list[str] = []
    failure = InputError(
        "no two values have enough sentences to be groups", "Choose another --group."
    )
    for unit, units in itertools.islice(_units(spec, pairs, attributes), None if finer else 1):
        for groups, left_out in _groupings(spec, attributes, units):
            trying = dataclasses.replace(spec, groups=groups, split_by=unit)
            try:
                treebank = labelled_treebank(name, trying, pairs, joins, tally.copy())
                (split,) = make_splits(treebank, "none", 1)
            except InputError as error:
                failure = error
                continue
            return Draft(treebank, "none", split, notes + left_out, tests_groups=not spec.group)
        notes.append(f"Too few {unit}s to split by, so one may be in both train and test.")
    raise InputError(failure.cause, f"Add data{', or choose another --group' * bool(spec.group)}.")


def tested_units(sentences: Sequence[Sentence]) -> int:
    return len(units_of([sentences])[0].distinct[0])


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
        note = f"Too few sentences, authors or documents, so in no group: {rest}."
        yield {name: groups[name] for name in sorted(kept)}, [note] if rest else []
        kept.pop()


def large_enough(sizes: Mapping[str, int]) -> list[str]:
    """Largest first: the first two groups, and those that are not dwarfed by the largest."""
    names = [name for name, _ in Counter(sizes).most_common()]
    return [n for n in names if n in names[:2] or sizes[n] >= _LEAST_SHARE * sizes[names[0]]]


def named_groups(attribute: str, counts: Counter[str]) -> dict[str, tuple[str, ...]]:
    """One per value, except that the usual spellings of two sexes become `female` and `male`,
    and that many numbers, such as ages, make a lower and an upper group."""
    numbers = {value: float(value) for value in counts if _NUMBER.fullmatch(value)}
    if len(set(numbers.values())) > _MOST_CODES and 2 * len(numbers) > len(counts):
        return _cut_in_two(numbers, counts)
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


def _cut_in_two(numbers: Mapping[str, float], counts: Counter[str]) -> dict[str, tuple[str, ...]]:
    """Where the two groups come nearest to having equally many sentences."""
    ordered = sorted(numbers, key=numbers.__getitem__)
    below = list(itertools.accumulate(counts[value] for value in ordered))
    cuts = (n for n in range(1, len(ordered)) if numbers[ordered[n - 1]] < numbers[ordered[n]])
    cut = min(cuts, key=lambda n: abs(2 * below[n - 1] - below[-1]))
    first = ordered[cut]
    return {f"under {first}": tuple(ordered[:cut]), f"{first} or more": tuple(ordered[cut:])}
