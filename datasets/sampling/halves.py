"""Repeated halves: each group's authors are dealt in two, and every model tests all the others."""

import dataclasses
import itertools
import zlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...infra.errors import InputError
from ..corpus.spec import ALL, GENERIC
from ..corpus.treebank import Treebank
from ..sentence import Sentence, Tally
from ..units import Links
from .balance import Balance, Groups, length_matched, mixed, shuffled
from .partition import HELD_OUT_SHARE
from .splits import LEFT_APART, Split

HALVES = (1, 2)
_Pools = dict[tuple[int, str], list[Sentence]]
"""Sentences by half and group."""


@dataclass(frozen=True)
class Half:
    repeat: int
    half: int
    split: Split
    """Its `test` is the other half, which no model of this half has seen."""
    unseen: dict[str, Groups]
    """By training set, then by group and `all`: the sentences whose unit has none in that set's
    part of the half. A group's model is thus also tested on other groups' authors of its half."""


def make_halves(treebank: Treebank, balance: Balance, data_seed: int, repeats: int) -> list[Half]:
    """Both halves of each repeat. Only training sets are balanced; no test sentence is dropped.

    Unless `balance` is `none`, all groups' training sets are cut to the same number of words.
    Linked authors all get the name of the first of them.
    """
    if balance == "garimella":
        cause = "garimella drops test sentences, which repeated halves never do"
        raise InputError(cause, 'Balance with length-matched, or set `design = "split"`.')

    def rng(step: str) -> np.random.Generator:
        return np.random.default_rng([data_seed, zlib.crc32(step.encode())])

    common, links = Tally(), Links(treebank.sentences)
    if treebank.split_by == "author":
        common[LEFT_APART] += links.left_apart
    corpus = _Corpus(treebank, links)
    deals, pools, devs, trains = [], [], [], []
    for repeat in range(1, repeats + 1):
        deals.append(corpus.deal(rng(f"deal {repeat}")))
        rest, held_out = _without_dev(corpus.pools(deals[-1]), rng(f"dev {repeat}"))
        pools.append(rest)
        devs.append(held_out)
        matching = balance == "length-matched"
        trains.append(_length_matched(rest, rng(f"balance {repeat}")) if matching else rest)
    if balance != "none":
        words = min(sum(map(len, found)) for sets in trains for found in sets.values())
        trains = [{key: _cut(found, words) for key, found in sets.items()} for sets in trains]

    halves = []
    for (repeat, deal), half in itertools.product(enumerate(deals), HALVES):
        tally = common.copy()
        pool, train, dev = (_of_half(sets[repeat], half) for sets in (pools, trains, devs))
        for name in train:
            unused = len(pool[name]) - len(train[name])
            tally[f"sentences not trained on: balancing the halves ({name})"] += unused
        train = _with_mixtures(train, rng(f"mix {repeat} {half}"))
        if limit := treebank.spec.train_sentences:
            for name, found in train.items():
                unused = max(0, len(found) - limit)
                tally[f"sentences not trained on: sampling {limit:,} ({name})"] += unused
            train = {name: found[:limit] for name, found in train.items()}
        unseen = {name: corpus.unseen(deal, half, name) for name in train}
        dev = _with_mixtures(dev, rng(f"mix dev {repeat} {half}"))
        test = dict(unseen[ALL])
        if treebank.groups:
            test[GENERIC] = mixed({name: test[name] for name in treebank.groups})
        split = Split(corpus.in_order(train), corpus.in_order(dev), test, +tally)
        halves.append(Half(repeat + 1, half, split, unseen))
    return halves


class _Corpus:
    """The sentences with the number of each one's unit and group."""

    def __init__(self, treebank: Treebank, links: Links) -> None:
        # Sentences that stand alone are one unit if they have the same words.
        keys = [links.unit(s, treebank.split_by) or s.words for s in treebank.sentences]
        sentences = [dataclasses.replace(s, author=links.author(s)) for s in treebank.sentences]
        self._sentences, self._unit_name = sentences, treebank.split_by
        self._places = {id(sentence): place for place, sentence in enumerate(sentences)}
        self._names = treebank.groups or (ALL,)
        numbers: dict[Hashable, int] = {}
        self._units = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        self._groups = np.array([self._names.index(s.group or ALL) for s in sentences])
        self._words = np.zeros((len(numbers), len(self._names)), dtype=np.int64)
        np.add.at(self._words, (self._units, self._groups), list(map(len, sentences)))

    def deal(self, rng: np.random.Generator) -> NDArray[np.int64]:
        """Each unit's half: roughly the largest first, each to the half with less of its groups."""
        shares = self._words / self._words.sum(axis=0)
        lead = np.zeros(len(self._names))
        halves = np.zeros(len(shares), dtype=np.int64)
        for unit in np.argsort(-shares.sum(axis=1) * rng.uniform(0.3, 1.7, len(shares))):
            first_has_more = lead @ shares[unit] or rng.uniform(-1, 1)
            halves[unit] = 2 if first_has_more > 0 else 1
            lead += -shares[unit] if first_has_more > 0 else shares[unit]
        return halves

    def pools(self, deal: NDArray[np.int64]) -> _Pools:
        pools = {}
        for half, (group, name) in itertools.product(HALVES, enumerate(self._names)):
            pools[half, name] = self._where((deal[self._units] == half) & (self._groups == group))
            if len(pools[half, name]) < 2:
                owner = "the treebank" if name == ALL else f"group '{name}'"
                count = np.count_nonzero(self._words[:, group])
                cause = f"{owner} has {count} {self._unit_name}(s), too few to fill two halves"
                remedy = "Merge it with another group, or leave it out."
                raise InputError(
                    cause,
                    "Add text by more authors, or from more documents." if name == ALL else remedy,
                )
        return pools

    def unseen(self, deal: NDArray[np.int64], half: int, train_on: str) -> Groups:
        seen = deal == half
        if train_on in self._names:
            seen &= self._words[:, self._names.index(train_on)] > 0
        new = ~seen[self._units]
        groups = {n: self._where(new & (self._groups == g)) for g, n in enumerate(self._names)}
        return groups | {ALL: self._where(new)}

    def in_order(self, sets: Groups) -> Groups:
        return {n: sorted(found, key=lambda s: self._places[id(s)]) for n, found in sets.items()}

    def _where(self, chosen: NDArray[np.bool_]) -> list[Sentence]:
        return [self._sentences[place] for place in np.flatnonzero(chosen).tolist()]


def _without_dev(pools: _Pools, rng: np.random.Generator) -> tuple[_Pools, _Pools]:
    """Each pool in random order, less a tenth of its sentences; and those tenths."""
    rest, dev = {}, {}
    for key, sentences in pools.items():
        order, size = shuffled(sentences, rng), max(1, round(HELD_OUT_SHARE * len(sentences)))
        dev[key], rest[key] = order[:size], order[size:]
    return rest, dev


def _length_matched(pools: _Pools, rng: np.random.Generator) -> _Pools:
    matched = length_matched({repr(key): found for key, found in pools.items()}, rng)
    if not all(matched.values()):
        cause = "no sentence length occurs in both halves of every group"
        raise InputError(cause, 'Merge groups, or set `balance = "random"`.')
    return {key: matched[repr(key)] for key in pools}


def _cut(sentences: Sequence[Sentence], words: int) -> list[Sentence]:
    """In their order, those that still fit into so many words; at least one."""
    kept = []
    for sentence in sentences:
        if len(sentence) <= words:
            kept.append(sentence)
            words -= len(sentence)
    return kept or [min(sentences, key=len)]


def _of_half(pools: _Pools, half: int) -> Groups:
    return {name: found for (which, name), found in pools.items() if which == half}


def _with_mixtures(groups: Mapping[str, list[Sentence]], rng: np.random.Generator) -> Groups:
    """`generic` has as many words as the smallest group, in equal shares; `all` has them all."""
    if ALL in groups:
        return dict(groups)
    everything = [sentence for sentences in groups.values() for sentence in sentences]
    share = min(sum(map(len, sentences)) for sentences in groups.values()) // len(groups)
    generic = [sentence for sentences in groups.values() for sentence in _cut(sentences, share)]
    return {**groups, GENERIC: shuffled(generic, rng), ALL: shuffled(everything, rng)}
