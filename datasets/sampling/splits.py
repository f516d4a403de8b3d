"""From a treebank to the sets that models are trained and tested on."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...infra.errors import InputError
from ..corpus.spec import ALL, GENERIC, PARTS, Parts
from ..corpus.treebank import Treebank
from ..sentence import Sentence, Tally
from ..units import Links
from .balance import Balance, Groups, equal_sized, garimella, length_matched, mixed, shuffled
from .partition import partition

LEFT_APART = "authors dealt apart from others of their document, as too many are linked"


@dataclass(frozen=True)
class Split:
    """Each part maps the groups, `generic` and `all` (without groups, only `all`) to sentences."""

    train: Groups
    dev: Groups
    test: Groups
    tally: Tally


def make_splits(treebank: Treebank, balance: Balance, data_seed: int) -> list[Split]:
    """One split, or one per fold. All balance methods but `garimella` share their partition."""

    def rng(step: str) -> np.random.Generator:
        return np.random.default_rng([data_seed, zlib.crc32(step.encode())])

    spec = treebank.spec
    kept = treebank.sentences
    order = {id(sentence): place for place, sentence in enumerate(kept)}
    common = Tally()
    if balance == "garimella":
        if len(treebank.groups) != 2:
            cause = f"garimella needs exactly two groups, not {len(treebank.groups)}"
            raise InputError(cause, "Name two in `groups`, or balance with length-matched.")
        groups = _by_group(kept, treebank.groups)
        matched = garimella(groups, rng("garimella"))
        _count_losses(common, "no match under garimella", groups, matched)
        ids = {id(sentence) for sentences in matched.values() for sentence in sentences}
        kept = [sentence for sentence in kept if id(sentence) in ids]
        if not kept:
            raise InputError("garimella matched no sentences", "Use another balance method.")

    if treebank.given is None:
        if treebank.split_by == "author":
            common[LEFT_APART] += Links(kept).left_apart
        partitions = partition(
            kept, treebank.split_by, rng("partition"), spec.folds, spec.min_test_sentences
        )
    else:
        ids = set(map(id, kept))
        partitions = [{p: [s for s in treebank.given[p] if id(s) in ids] for p in PARTS}]

    splits = []
    for fold, parts in enumerate(partitions):
        tally = common.copy()
        sets = [
            _sets(treebank, parts, part, balance, rng(f"{part} {fold}"), tally) for part in PARTS
        ]
        train, dev, test = (
            {name: sorted(found, key=lambda s: order[id(s)]) for name, found in groups.items()}
            for groups in sets
        )
        splits.append(Split(train, dev, test, +tally))
    return splits


def _sets(
    treebank: Treebank,
    parts: Parts,
    part: str,
    balance: Balance,
    rng: np.random.Generator,
    tally: Tally,
) -> Groups:
    sets: Groups = {ALL: shuffled(parts[part], rng)}
    if treebank.groups:
        groups = _by_group(sets[ALL], treebank.groups)
        sets = dict(groups)
        if balance != "none":
            # Whole authors fall into unequal parts, so `garimella` too is evened out here.
            sets = (length_matched if balance == "length-matched" else equal_sized)(groups, rng)
        if not all(sets.values()):
            sizes = ", ".join(f"{name} {len(found)}" for name, found in groups.items())
            cause = f"balancing by {balance} leaves an empty {part} set (before it: {sizes})"
            raise InputError(cause, "Add data, merge groups, or use another balance method.")
        _count_losses(tally, f"balancing the {part} part", groups, sets)
        everything = [sentence for sentences in sets.values() for sentence in sentences]
        sets |= {GENERIC: mixed(sets), ALL: shuffled(everything, rng)}
    limit = treebank.spec.train_sentences
    if part == "train" and limit is not None:
        sampled = {name: sentences[:limit] for name, sentences in sets.items()}
        _count_losses(tally, f"sampling {limit:,} for training", sets, sampled)
        return sampled
    return sets


def _by_group(sentences: Sequence[Sentence], names: Sequence[str]) -> Groups:
    return {name: [sentence for sentence in sentences if sentence.group == name] for name in names}


def _count_losses(tally: Tally, reason: str, before: Groups, after: Groups) -> None:
    for name, sentences in before.items():
        tally[f"sentences left out: {reason} ({name})"] += len(sentences) - len(after[name])
