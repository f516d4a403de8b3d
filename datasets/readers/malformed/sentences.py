"""Which of a system's sentences stands for which gold sentence, by their words and their order.

Comparing every two would take quadratic time. So each is compared with the few gold sentences
that share its rarest words, and with those near the place where its neighbours were found.
"""

import bisect
import itertools
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from .words import folded

_Texts = Sequence[tuple[str, ...]]

_CLUES = 4
_HOLDERS = 2
"""Of each clue, which is a feature of a written sentence, so many gold sentences are tried."""
_NEARBY = 4
_ALIKE = 0.5
"""From this likeness on, two sentences can be partners wherever they stand."""
_PLACE_ALONE = 1e-6


class _Pair(NamedTuple):
    gold: int
    written: int
    likeness: float
    """Dice's coefficient of their features: from 0, to 1 for the same words."""

    @property
    def weight(self) -> float:
        """Squared, so that several chance likenesses do not outweigh one true pair."""
        return self.likeness**2 + _PLACE_ALONE


class _Likeness:
    def __init__(self, gold: _Texts, written: _Texts) -> None:
        self._numbers: defaultdict[Hashable, int] = defaultdict(itertools.count().__next__)
        self._gold, self._written = (list(map(self._features, side)) for side in (gold, written))
        self._holders: defaultdict[int, list[int]] = defaultdict(list)
        for place, features in enumerate(self._gold):
            for feature in features:
                self._holders[feature].append(place)

    def _features(self, words: tuple[str, ...]) -> frozenset[int]:
        """The sentence as a whole, its words, and each two that are neighbours."""
        plain = folded(words)
        features = [(None, words), *plain, *itertools.pairwise(["", *plain, ""])]
        return frozenset(map(self._numbers.__getitem__, features))

    def of(self, gold: int, written: int) -> _Pair:
        ours, theirs = self._gold[gold], self._written[written]
        return _Pair(gold, written, 2 * len(ours & theirs) / (len(ours) + len(theirs)))

    def by_clues(self, written: int) -> list[_Pair]:
        """With the gold sentences that have its rarest features; of many, those least far off."""
        holders = filter(None, map(self._holders.get, sorted(self._written[written])))
        expected, found = written * len(self._gold) // len(self._written), set()
        for places in sorted(holders, key=len)[:_CLUES]:
            start = min(bisect.bisect(places, expected) - _HOLDERS // 2, len(places) - _HOLDERS)
            found.update(places[max(0, start) : max(0, start) + _HOLDERS])
        return [self.of(gold, written) for gold in sorted(found)]


def match_sentences(gold: _Texts, written: _Texts) -> dict[int, int]:
    """From the place of each gold sentence that has a partner, to that partner's place."""
    if gold == written:
        return {place: place for place in range(len(gold))}
    likeness = _Likeness(gold, written)
    clued = [pair for place in range(len(written)) for pair in likeness.by_clues(place)]
    alike = [pair for pair in clued if pair.likeness >= _ALIKE]
    anchors = _heaviest_chain(alike)
    nearby = itertools.starmap(likeness.of, _nearby(anchors, len(gold), len(written)))
    pairs = sorted({*clued, *nearby})
    chain = _heaviest_chain(pairs)

    partners: dict[int, int] = {}
    taken: set[int] = set()

    def take(offered: Iterable[_Pair]) -> None:
        for ours, theirs, _ in offered:
            if ours not in partners and theirs not in taken:
                partners[ours] = theirs
                taken.add(theirs)

    ranked = sorted(pairs, key=lambda pair: pair.likeness)
    best = {pair.written: pair for pair in ranked}.values()
    possible = (best, {pair.gold: pair for pair in ranked}.values())
    # Output in any order, as batch services return it, has a chain only by chance.
    if 2 * _weight(chain) >= min(map(_weight, possible)):
        take(pair for pair in chain if pair.likeness >= _ALIKE)
    waiting: defaultdict[tuple[str, ...], deque[int]] = defaultdict(deque)
    for place, words in enumerate(gold):
        if place not in partners:
            waiting[words].append(place)
    take(
        _Pair(waiting[words].popleft(), place, 1.0)
        for place, words in enumerate(written)
        if place not in taken and waiting.get(words)
    )
    take(pair for pair in sorted(best, key=lambda pair: -pair.likeness) if pair.likeness >= _ALIKE)
    take(chain)
    return partners


def _weight(pairs: Iterable[_Pair]) -> float:
    return sum(pair.weight for pair in pairs)


def _nearby(anchors: Sequence[_Pair], golds: int, written: int) -> Iterator[tuple[int, int]]:
    """Around the places that follow from the anchor before, from the next, and from both."""
    ends = [(-1, -1), *(anchor[:2] for anchor in anchors), (golds, written)]
    for (low, first), (high, last) in itertools.pairwise(ends):
        for place in range(max(first, 0), last):
            between = low + (place - first) * (high - low) // (last - first)
            centres = {low + place - first, high + place - last, between}
            near = {centre + step for centre in centres for step in range(-_NEARBY, _NEARBY + 1)}
            yield from ((gold, place) for gold in near if 0 <= gold < golds)


def _heaviest_chain(pairs: Iterable[_Pair]) -> list[_Pair]:
    """The pairs of greatest total weight that follow each other on both sides.

    For each gold place at which the best chain so far gets heavier, that chain is kept.
    """
    places, weights, ends = [-1], [0.0], [-1]
    ordered = sorted(pairs, key=lambda pair: (pair.written, -pair.gold))
    before = []
    for number, pair in enumerate(ordered):
        at = bisect.bisect_left(places, pair.gold)
        before.append(ends[at - 1])
        total = weights[at - 1] + pair.weight
        if at < len(places) and places[at] == pair.gold and weights[at] >= total:
            continue
        beaten = slice(at, bisect.bisect_right(weights, total, at))
        places[beaten], weights[beaten], ends[beaten] = [pair.gold], [total], [number]
    chain, number = [], ends[-1]
    while number >= 0:
        chain.append(ordered[number])
        number = before[number]
    return chain[::-1]
