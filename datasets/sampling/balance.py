"""Ways to give groups of sentences the same size."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from ..sentence import Sentence

Balance = Literal["length-matched", "garimella", "random", "none"]
Groups = dict[str, list[Sentence]]

TOLERANCE_PERCENT = 15
FALLBACK_LENGTHS = (5, 30)


def shuffled(sentences: Sequence[Sentence], rng: np.random.Generator) -> list[Sentence]:
    return [sentences[index] for index in rng.permutation(len(sentences))]


def _by_length(
    sentences: Sequence[Sentence], rng: np.random.Generator
) -> defaultdict[int, list[Sentence]]:
    found = defaultdict(list)
    for sentence in shuffled(sentences, rng):
        found[len(sentence)].append(sentence)
    return found


def garimella(groups: Mapping[str, Sequence[Sentence]], rng: np.random.Generator) -> Groups:
    """Garimella et al. (2019), as Go and Falenska (2024, section 3.2) describe it.

    Each sentence of the smaller of two groups, longest first, takes the longest unused sentence
    of the other within 15% of its length; failing that, the longest unused one of 5 to 30 words;
    failing that, it is left out. Taking the longest is what makes the larger group's longer.
    """
    smaller, larger = sorted(groups, key=lambda name: len(groups[name]))
    unused = _by_length(groups[larger], rng)

    def take(shortest: int, longest: int) -> Sentence | None:
        lengths = range(longest, shortest - 1, -1)
        return next((unused[length].pop() for length in lengths if unused[length]), None)

    matched: Groups = {name: [] for name in groups}
    for sentence in sorted(shuffled(groups[smaller], rng), key=len, reverse=True):
        slack = len(sentence) * TOLERANCE_PERCENT // 100
        partner = take(len(sentence) - slack, len(sentence) + slack) or take(*FALLBACK_LENGTHS)
        if partner is not None:
            matched[smaller].append(sentence)
            matched[larger].append(partner)
    return matched


def length_matched(groups: Mapping[str, Sequence[Sentence]], rng: np.random.Generator) -> Groups:
    """Of each length, as many sentences as every group has; place i has one length in all."""
    pools = {name: _by_length(sentences, rng) for name, sentences in groups.items()}
    lengths = sorted(set.intersection(*(set(pool) for pool in pools.values())))
    rows = [
        row
        for length in lengths
        for row in zip(*(pool[length] for pool in pools.values()), strict=False)
    ]
    order = rng.permutation(len(rows))
    return {name: [rows[row][place] for row in order] for place, name in enumerate(groups)}


def equal_sized(groups: Mapping[str, Sequence[Sentence]], rng: np.random.Generator) -> Groups:
    """A random sample of each group, as large as the smallest."""
    size = min(map(len, groups.values()))
    return {name: shuffled(sentences, rng)[:size] for name, sentences in groups.items()}


def mixed(groups: Mapping[str, Sequence[Sentence]]) -> list[Sentence]:
    """The generic set: equal shares of groups in random order, as large as the smallest group.

    Taking each place from one group in turn keeps the lengths of length-matched groups.
    """
    rows = zip(*groups.values(), strict=False)
    return [row[place % len(row)] for place, row in enumerate(rows)]
